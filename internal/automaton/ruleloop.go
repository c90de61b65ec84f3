package automaton

// A process with a true rule is not waiting, even if that rule does nothing:
//
//	while True:
//	    upon({"ping": heard(1, "ping")})
//
// Once it has heard the ping, the system is never at rest, so a deadlock goes unnoticed. This file
// finds such loops. It knows no queues, so it supposes that mail may make any rule true or leave it false.

import (
	"slices"

	"mcheck/spec"
)

// A silentWay is a silent step to or from a state. It is certain unless it takes a rule that needs mail.
type silentWay[X any] struct {
	state   *State[X]
	certain bool
}

// HasRuleLoop reports whether the table has a silent loop that takes a rule, and that the process cannot leave
// without mail. The table must be at rest, with the steps of a finished search.
func (g *Silence[X]) HasRuleLoop() bool {
	var upons []*State[X]
	for id := range g.Table.States() {
		if s := g.Table.State(uint32(id)); s.Action.Kind == spec.Upon {
			upons = append(upons, s)
		}
	}
	ways := map[*State[X]][]silentWay[X]{}
	waysIn := map[*State[X]][]silentWay[X]{}
	var ends []*State[X]
	for pending := slices.Clone(upons); len(pending) > 0; pending = pending[1:] {
		from := pending[0]
		if _, known := ways[from]; known {
			continue
		}
		ways[from] = g.silentWays(from)
		if ways[from] == nil {
			ends = append(ends, from)
		}
		for _, way := range ways[from] {
			waysIn[way.state] = append(waysIn[way.state], silentWay[X]{from, way.certain})
			pending = append(pending, way.state)
		}
	}
	// No loop passes an end, nor a state that is certain to lead to one or has no other way.
	for ; len(ends) > 0; ends = ends[1:] {
		for _, way := range waysIn[ends[0]] {
			from := way.state
			if len(ways[from]) == 0 {
				continue
			}
			ways[from] = slices.DeleteFunc(ways[from], func(out silentWay[X]) bool { return way.certain || out.state == ends[0] })
			if len(ways[from]) == 0 {
				ends = append(ends, from)
			}
		}
	}
	return slices.ContainsFunc(upons, func(s *State[X]) bool { return recurs(s, ways) })
}

// silentWays lists the silent steps that a search has taken from a state. It has none if a certain step is not one of them.
func (g *Silence[X]) silentWays(from *State[X]) (ways []silentWay[X]) {
	if from.Tag != 0 || from.Action.Kind.Outputs() {
		return nil
	}
	for n := range from.alternatives(false, true) {
		certain := from.needsNoMail(n)
		to := g.Table.knownOrGuessed(from, from.alternative(n))
		if to != nil && !to.Stopped && g.Alike(from, to) {
			ways = append(ways, silentWay[X]{to, certain})
		} else if certain {
			return nil
		}
	}
	return ways
}

// recurs reports whether some ways lead from a state back to it.
func recurs[X any](start *State[X], ways map[*State[X]][]silentWay[X]) bool {
	seen := map[*State[X]]bool{}
	for pending := []*State[X]{start}; len(pending) > 0 && !seen[start]; pending = pending[1:] {
		for _, way := range ways[pending[0]] {
			if !seen[way.state] {
				seen[way.state] = true
				pending = append(pending, way.state)
			}
		}
	}
	return seen[start]
}
