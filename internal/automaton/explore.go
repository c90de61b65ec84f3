package automaton

import (
	"slices"

	"mcheck/internal/automaton/intern"
	"mcheck/spec"
)

// A Step is the choice with the number N, of those that a state has with no message.
type Step[X any] struct {
	From *State[X]
	N    int
}

// A Course is what an [Explorer] does with the state that a step leads to.
type Course uint8

// The courses.
const (
	Enter Course = iota
	Skip
	Stop
)

// An Extent is how far an [Explorer] got.
type Extent uint8

// The extents.
const (
	// Complete means that it has taken every step of every state that it entered.
	Complete Extent = iota
	Stopped
	// TooLarge means that it passed its limit of states, or the bytes that so many may have.
	TooLarge
)

const bytesPerState = spec.MaxWaitBytes / spec.MaxWaitStates

// An Explorer goes breadth first along the steps that a process can take while nothing arrives.
// It is the only code that does. It serves one goroutine, and uses its memory again.
type Explorer[X any] struct {
	// Next is [Table.Next], or stands in for it.
	Next func(from *State[X], input Input) (*State[X], error)
	// TakesRules makes it take the rules that need no mail. Otherwise an upon has no step.
	TakesRules bool

	entered intern.Ordered[*State[X]]
	// edges has the step into each state entered. last is the step that was taken last.
	edges []edge
	last  edge
}

// An edge is choice n of the state at a position among those entered.
type edge struct{ from, n int }

// Explore enters at most limit states, beginning with start. Accurate time-outs fire if idle is true.
func (e *Explorer[X]) Explore(start *State[X], idle bool, limit int, steer func(*State[X]) Course) (Extent, error) {
	e.entered.Reset()
	e.entered.Add(start, uint64(start.ID))
	e.edges = append(e.edges[:0], edge{})
	bytes := len(start.Key)
	for i := 0; i < len(e.entered.Items); i++ {
		from := e.entered.Items[i]
		for n := range from.alternatives(idle, e.TakesRules) {
			if !from.needsNoMail(n) {
				continue
			}
			e.last = edge{i, n}
			to, err := e.Next(from, from.alternative(n))
			if err != nil {
				return Stopped, err
			}
			course := steer(to)
			if course == Stop {
				return Stopped, nil
			}
			if course == Skip {
				continue
			}
			if _, isNew := e.entered.Add(to, uint64(to.ID)); isNew {
				e.edges = append(e.edges, e.last)
				bytes += len(to.Key)
			}
			if len(e.entered.Items) > limit || (bytes-1)/bytesPerState >= max(limit, spec.MaxWaitStates) {
				return TooLarge, nil
			}
		}
	}
	return Complete, nil
}

// Entered lists the states that the last exploration has entered.
func (e *Explorer[X]) Entered() []*State[X] { return e.entered.Items }

// AppendPath appends a shortest way to where the last exploration has stopped.
func (e *Explorer[X]) AppendPath(path []Step[X]) []Step[X] {
	first := len(path)
	for at := e.last; ; at = e.edges[at.from] {
		path = append(path, Step[X]{e.entered.Items[at.from], at.n})
		if at.from == 0 {
			slices.Reverse(path[first:])
			return path
		}
	}
}

// Cycle returns a shortest way from a state back to itself, through allowed states only, or nil.
// A state that has no choice stays where it is, with a step that does nothing.
func (e *Explorer[X]) Cycle(start *State[X], idle bool, allowed func(*State[X]) bool) ([]Step[X], Extent, error) {
	switch {
	case !allowed(start):
		return nil, Complete, nil
	case start.Choices(idle) == 0:
		return []Step[X]{{From: start}}, Stopped, nil
	}
	extent, err := e.Explore(start, idle, spec.MaxWaitStates, func(to *State[X]) Course {
		switch {
		case to == start:
			return Stop
		case to.Choices(idle) > 0 && allowed(to):
			return Enter
		}
		return Skip
	})
	if extent != Stopped || err != nil {
		return nil, extent, err
	}
	return e.AppendPath(nil), extent, nil
}
