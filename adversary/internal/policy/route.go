package policy

// A step is silent if it neither sends nor receives: a local step, a choice, a rule that needs no
// mail, or a try that finds nothing. Left alone, a process moves within the graph of its
// silent steps. If a search of that graph closes without meeting a send, the
// process will never send until a message comes. That is how quiescence is
// decided, and the same search finds the way to a port.

import (
	"slices"

	"mcheck/internal/automaton"
	"mcheck/internal/run"
	"mcheck/spec"
)

// shortSpin bounds the look ahead once [spec.MaxWaitStates] was passed. A process that counts its
// empty polls has no end of states, and each such process would cost as much at every turn.
const shortSpin = 32

// route returns a shortest silent way from a state to a goal. The path is valid until the next call.
func (s *Policy) route(from *run.State, goal func(*run.State) bool) (path []automaton.Step[run.Notes], found bool) {
	if reached := goal(from); reached || from.Action.Kind == spec.Send {
		return nil, reached
	}
	limit := spec.MaxWaitStates
	if s.Spun || s.Impatient {
		limit = shortSpin
	}
	if s.explorer.Next == nil {
		s.explorer.Next = s.runner.Table.Next
		s.explorer.TakesRules = true
	}
	extent, err := s.explorer.Explore(from, false, limit, func(to *run.State) automaton.Course {
		s.thought++
		switch {
		case goal(to):
			return automaton.Stop
		case to.Action.Kind == spec.Send:
			return automaton.Skip
		}
		return automaton.Enter
	})
	s.Spun = s.Spun || extent == automaton.TooLarge
	if err != nil {
		s.runner.Err = err
	}
	if extent != automaton.Stopped || err != nil {
		return nil, false
	}
	s.path = s.explorer.AppendPath(s.path[:0])
	return s.path, true
}

func blocks(state *run.State) bool {
	action := &state.Action
	if action.Kind == spec.Upon {
		return !slices.ContainsFunc(action.Rules, func(rule spec.Rule) bool { return !rule.NeedsMail() })
	}
	return action.Blocks()
}

// walk takes p along a path and reports whether it got to the end. A delay bound
// can force a message on it first.
func (s *Policy) walk(p int, path []automaton.Step[run.Notes]) bool {
	for _, step := range path {
		if s.runner.Halted() {
			return false
		}
		if silent := s.pass(p, step.N); !silent {
			return false
		}
	}
	return !s.runner.Halted()
}

// approachSend takes p toward the nearest send, election or failure that it can reach
// unprompted, and reports whether there is one.
func (s *Policy) approachSend(p int) bool {
	table := s.runner.Table
	from := s.runner.Nodes[p].State
	if blocks(from) {
		return false
	}
	path, found := s.route(from, func(state *run.State) bool {
		if kind := state.Action.Kind; kind == spec.Send || kind == spec.Failed {
			return true
		}
		return state.View != from.View && table.View(state).EverElected != table.View(from).EverElected
	})
	s.walk(p, path)
	return found
}
