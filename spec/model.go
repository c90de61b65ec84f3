package spec

import (
	"context"
	"fmt"
	"slices"
)

// A Model is an algorithm, the setting that it runs in, and what it claims.
// To change a setting, copy the model.
type Model struct {
	Name string
	// Process returns the automaton for one place in the system.
	Process func(Self) Process
	// Size is the number of processes when no ids are given.
	Size int
	Settings
	// Roles, if any, divide the processes into groups; see [Self.Role].
	Roles []Role
	// Loopback gives each process of a Complete or Star topology a link to itself.
	Loopback bool
	// Connect gives the communication relation of the Custom topology.
	Connect func(size int) ([]Connection, error)
	// Detector makes a crashed process send [Crashed] on each port.
	Detector bool
	// Properties are the declared ones; see [Model.Claims].
	Properties []Property

	// Source is the text that the model came from, if any.
	Source Source
	// Digest identifies the code in the files of Source, whatever its comments, docstrings
	// and layout. It leaves out the parameters. It is empty if the model is not in Starlark.
	Digest string
	// Points lists the places in Source that a run may come to. It may be nil. See [State.Ran].
	Points func() []Point
	// Misspellings lists the strings in Source that look misspelt. It may be nil.
	Misspellings func() []Misspelling
	// Inspector shows states and messages to people. It may be nil.
	Inspector Inspector
	// Monitor tells what the model's code has done so far. It may be nil.
	Monitor Monitor
	// Hide returns a [State.Public] with only the named fields left. It may be nil.
	// A predicate that reads one of the others must fail with [ErrHidden].
	Hide func(public string, keep []string) string
	// LogFormat may be nil. It turns a line of a real system's log, which is JSON, into None or
	// a struct with the fields process, event and perhaps order. See package conform.
	LogFormat func(ctx context.Context, line string) (Value, error)
}

// Settings are the choices that a command line may override.
type Settings struct {
	Topology string `json:"topology"`
	Delay    Delay  `json:"delay"`
	// Capacity leaves out runs in which a queue holds more messages. 0 is no bound.
	Capacity int `json:"capacity,omitempty"`
	Faults
	// Lossy makes the links lose and repeat messages without limit, but for those from reliable roles.
	Lossy bool `json:"lossy,omitempty"`
	// NoBounds tells the processes to go beyond their bounds; see [BeyondBound].
	NoBounds bool `json:"no_bounds,omitempty"`
}

// Source is all that it takes to load a model again, anywhere.
type Source struct {
	// Main names the model's own file in Files.
	Main string `json:"main"`
	// Files holds the text of that file and of every file that it loads.
	Files map[string]string `json:"files"`
	// Params are the overridden parameters, as typed.
	Params map[string]string `json:"params,omitempty"`
	// Language is the version of the model language, so that a saved model runs as it ran.
	// Version 0 has Starlark's answers where Python's differ, and refuses fewer slips.
	Language int `json:"language,omitempty"`
}

// A Monitor watches every process and predicate of a model since it was loaded.
type Monitor interface {
	// Reads tells which constants have been read.
	Reads() Reads
}

// Reads is a set of the constants in [Self].
type Reads uint8

// The members of [Reads].
const (
	ReadsID Reads = 1 << iota
	ReadsIndex
	ReadsN
)

// Reads tells which constants the model may have read so far.
func (m *Model) Reads() Reads {
	if m.Monitor == nil {
		return ReadsID | ReadsIndex | ReadsN
	}
	return m.Monitor.Reads()
}

// Claims returns the declared properties followed by the built-in assertions.
func (m *Model) Claims() []Property {
	claims := append(slices.Clip(m.Properties), assertions)
	for i := range claims {
		if claims[i].Each && m.HasByzantine() {
			claims[i] = m.exceptByzantine(claims[i])
		}
	}
	return claims
}

// IsElection reports whether the model claims to solve the election problem.
func (m *Model) IsElection() bool {
	return slices.ContainsFunc(m.Properties, func(p Property) bool { return p.election })
}

// Network builds the model's topology for size processes.
func (m *Model) Network(size int) (*Network, error) {
	if size < 1 || size > MaxProcesses {
		return nil, fmt.Errorf("a system has 1 to %d processes, not %d", MaxProcesses, size)
	}
	if _, err := m.Groups(size); err != nil {
		return nil, err
	}
	if err := m.CheckLinks(); err != nil {
		return nil, err
	}
	switch {
	case m.Loopback && m.Topology != Complete && m.Topology != Star:
		return nil, fmt.Errorf("loopback needs the topology complete or star, not %s", m.Topology)
	case m.Topology == Ring:
		return NewRing(size), nil
	case m.Topology == Line:
		return NewLine(size), nil
	case m.Topology == Complete:
		return byIndex(size, size, m.Loopback)
	case m.Topology == Star:
		return byIndex(size, 1, m.Loopback)
	case m.Topology == Custom && m.Connect != nil:
		relation, err := m.Connect(size)
		if err != nil {
			return nil, err
		}
		return NewNetwork(size, relation)
	}
	return nil, fmt.Errorf("a topology is ring, line, complete or star, not %q", m.Topology)
}
