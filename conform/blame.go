package conform

// A wrong line stalls its own process, and soon those that wait for it. To tell them apart, each
// stalled line is excused in turn, and the one whose excuse lets a run go furthest is blamed. These
// searches are short and begin near the end of the longest run. They have no part in the verdict.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcheck/internal/narrate"
	"mcheck/spec"
)

// A Stall is the first line of a process that the longest run does not emit.
type Stall struct {
	Entry
	// Logged is the line's event, as a model would write it.
	Logged string `json:"logged"`
	// Could has events that the process could have emitted in its place, the most alike first.
	Could []string `json:"could_emit"`
	// State tells of the process at the end of the longest run: where it is, and then its values.
	State []string `json:"state"`

	// left is the number of lines that are still not matched if this one is excused.
	left int
}

const (
	// blameStates is shared among the searches for one kind of excuse.
	blameStates = 10_000
	// blameSteps is how far before the end of the longest run they may begin.
	blameSteps = 50
	mostCould  = 8
)

// goesOn reports whether a short search from the end of a run matches a further line.
func goesOn(problem problem, end *state) bool {
	s := newSearch(problem, end)
	// After an error the lines that were matched still count.
	_ = s.run(func() bool { return s.best.matched == end.matched && s.states < blameStates })
	return s.best.matched > end.matched
}

// stalls lists the stalled lines at the end of a run, the one to blame first.
func stalls(original problem, end *state) []Stall {
	var lines []*Entry
	for p := range original.lines {
		if line := original.next(end, p); line != nil && (!original.ordered || line.place == end.matched) {
			lines = append(lines, line)
		}
	}
	var roots []*state
	for at := end; at != nil && len(roots) < blameSteps; at = at.parent {
		roots = append(roots, at)
	}
	linesLeft := func(changed problem, states int) int {
		s := newSearch(changed, roots...)
		// After an error the lines that were matched still count.
		_ = s.run(func() bool { return s.states < len(roots)+states })
		return s.total - s.best.matched
	}

	could := map[*Entry]map[string]bool{}
	for _, line := range lines {
		could[line] = map[string]bool{}
	}
	narrator := narrate.New(original.system)
	watched := original
	watched.onCompare = func(line *Entry, event spec.Value) {
		if events := could[line]; events != nil && !matches(line.Event, event) {
			events[narrator.Value(event)] = true
		}
	}
	linesLeft(watched, blameStates)

	var stalls []Stall
	for _, line := range lines {
		p := line.Process
		stall := Stall{Entry: *line, Logged: narrator.Value(line.Event), State: describe(narrator, original.system, p, end)}
		stall.Could = mostAlike(stall.Logged, slices.Sorted(maps.Keys(could[line])))
		if len(lines) > 1 {
			left := func(with ...*Entry) int {
				return linesLeft(original.replacing(p, end.position(p), with), blameStates/len(lines))
			}
			// The line may be wrong, or be one too many, or come after one that is missing.
			anything := &Entry{excused: true}
			stall.left = min(left(anything), left(), left(anything, line))
		}
		stalls = append(stalls, stall)
	}
	// A process that could emit nothing at all is more likely to be waiting for another.
	slices.SortStableFunc(stalls, func(a, b Stall) int {
		return cmp.Or(a.left-b.left, min(len(b.Could), 1)-min(len(a.Could), 1), a.place-b.place)
	})
	return stalls
}

// replacing returns the problem with other lines in place of one of process p.
func (s problem) replacing(p, position int, with []*Entry) problem {
	s.lines = slices.Clone(s.lines)
	s.lines[p] = slices.Concat(s.lines[p][:position], with, s.lines[p][position+1:])
	return s
}

func mostAlike(logged string, events []string) []string {
	commonPrefix := func(event string) (n int) {
		for n < min(len(event), len(logged)) && event[n] == logged[n] {
			n++
		}
		return n
	}
	slices.SortStableFunc(events, func(a, b string) int { return commonPrefix(b) - commonPrefix(a) })
	return append([]string{}, events[:min(len(events), mostCould)]...)
}

func describe(narrator *narrate.Narrator, system *spec.System, p int, at *state) []string {
	node := at.parts[p].Node
	status, waitsFor := narrator.Status(p, node)
	where := strings.TrimSpace(string(status) + " " + waitsFor)
	if position := narrator.Position(p, node); position.File != "" {
		where += " at " + spec.Printable(position.String())
	}
	if failure := node.State.Failure; failure != nil {
		where += ": " + spec.Printable(failure.Error())
	}
	private, stack := narrator.Private(p, node)
	fields := slices.Concat(system.Model.Inspect().Public(node.State.Public), private)
	for _, frame := range stack {
		fields = append(fields, frame.Variables...)
	}
	state := []string{where}
	for _, field := range fields {
		state = append(state, narrator.Assignment(field))
	}
	return state
}
