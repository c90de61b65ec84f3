package spec

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// A Point is a place in the source that a run comes to or not: a statement, or the call of an effect.
type Point struct {
	Position
	// Expected is true of the code of the processes and monitors. It is false of what the
	// parameters rule out, of what only leads to a failure, and of what the author has excused.
	Expected bool
}

// A Misspelling is a Word that a model tests for and never writes, though it does write the like word Meant.
type Misspelling struct {
	Position
	Word, Meant string
}

// Points is a set of positions in the list that [Model.Points] returns. Those positions do
// not depend on comments or layout, so a set stays valid for as long as [Model.Digest] does.
// Point i is bit i%8 of byte i/8, and the last byte is not 0.
type Points string

// Has reports whether the set holds a point.
func (s Points) Has(point int) bool { return point/8 < len(s) && s[point/8]&(1<<(point%8)) != 0 }

// Union returns the points of both sets. It is fastest if the other adds nothing.
func (s Points) Union(other Points) Points {
	if len(other) > len(s) {
		s, other = other, s
	}
	var both []byte
	for i := range len(other) {
		if other[i]&^s[i] != 0 && both == nil {
			both = []byte(s)
		}
		if both != nil {
			both[i] |= other[i]
		}
	}
	if both == nil {
		return s
	}
	return Points(both)
}

// MarshalText writes the bytes in hexadecimal.
func (s Points) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, []byte(s)), nil }

// UnmarshalText reads what MarshalText writes.
func (s *Points) UnmarshalText(text []byte) error {
	decoded, err := hex.AppendDecode(nil, text)
	*s = Points(decoded)
	return err
}

// A SourceLine is a line of source that ran, or was expected to.
type SourceLine struct {
	// Position is that of its first point, or of the first that was expected and did not run.
	Position
	// Reached tells that all of its expected points ran.
	Reached bool
}

// Lines tell which lines some runs reached. They are in the order of file and number.
type Lines []SourceLine

// Lines returns what a set of points says of the model's lines. It is nil if the model has no source.
func (m *Model) Lines(ran Points) Lines {
	if m.Points == nil {
		return nil
	}
	lines := Lines{}
	for i, point := range m.Points() {
		if point.Expected || ran.Has(i) {
			lines = append(lines, SourceLine{Position: point.Position, Reached: ran.Has(i)})
		}
	}
	missedFirst := func(line SourceLine) int {
		if line.Reached {
			return 1
		}
		return 0
	}
	slices.SortFunc(lines, func(a, b SourceLine) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, missedFirst(a)-missedFirst(b), a.Column-b.Column)
	})
	return slices.CompactFunc(lines, func(a, b SourceLine) bool { return a.File == b.File && a.Line == b.Line })
}

// Unreached lists the positions of the lines that were not reached.
func (lines Lines) Unreached() []string {
	var places []string
	for _, line := range lines {
		if !line.Reached {
			places = append(places, Printable(line.String()))
		}
	}
	return places
}

// Gaps lists the stretches of lines that were not reached, such as "vote.star:14" and "vote.star:20-23".
func (lines Lines) Gaps() []string {
	var gaps []string
	first := 0
	for i, line := range lines {
		continues := i > 0 && !lines[i-1].Reached && lines[i-1].File == line.File
		switch {
		case line.Reached:
		case continues:
			gaps[len(gaps)-1] = fmt.Sprintf("%s:%d-%d", Printable(line.File), first, line.Line)
		default:
			first = line.Line
			gaps = append(gaps, fmt.Sprintf("%s:%d", Printable(line.File), first))
		}
	}
	return gaps
}

// LCOV returns a tracefile, in which a line has a count of 1 or 0. path says where a file of the source is.
func (lines Lines) LCOV(path func(file string) string) string {
	var out strings.Builder
	found, hit := 0, 0
	for i, line := range lines {
		if found == 0 {
			fmt.Fprintf(&out, "SF:%s\n", Printable(path(line.File)))
		}
		count := 0
		if line.Reached {
			count = 1
		}
		fmt.Fprintf(&out, "DA:%d,%d\n", line.Line, count)
		found++
		hit += count
		if i+1 == len(lines) || lines[i+1].File != line.File {
			fmt.Fprintf(&out, "LF:%d\nLH:%d\nend_of_record\n", found, hit)
			found, hit = 0, 0
		}
	}
	return out.String()
}
