package conform

import (
	"encoding/binary"
	"slices"
	"strconv"

	"mcheck/spec"
)

// A state is where a run has come to, in the model and in the log. States share their parts.
type state struct {
	parts []*part
	// shared is the description without its nodes.
	shared spec.Description
	// turn is the rank at which the search begins to look for a process that can go on.
	turn int

	// These tell of the first run that was found to the state. quiet counts its steps since the last line.
	parent                 *state
	moves                  []spec.Move
	matched, quiet, faults int
}

// A part is one process in a state.
type part struct {
	spec.Node
	clock clock
	// stamps go with the messages in the queues, by link and then oldest first. backlogs is nil, or by port.
	stamps   []stamp
	backlogs []backlog
	// held keeps the process from moving until more mail comes.
	held bool

	// id is equal for parts that differ only in their clocks, or in the contents of their backlogs.
	id int
}

// position returns the number of lines of process p that have been matched.
func (s *state) position(p int) int { return int(s.parts[p].clock[p]) }

func (s *state) description() *spec.Description {
	d := s.shared
	d.Nodes = make([]spec.Node, len(s.parts))
	for p, part := range s.parts {
		d.Nodes[p] = part.Node
	}
	return &d
}

// run returns the moves that lead to the state.
func (s *state) run() []spec.Move {
	length := 0
	for at := s; at != nil; at = at.parent {
		length += len(at.moves)
	}
	moves := make([]spec.Move, length)
	for at := s; at != nil; at = at.parent {
		length -= len(at.moves)
		copy(moves[length:], at.moves)
	}
	return moves
}

func (s *state) appendKey(key []byte) []byte {
	for _, part := range s.parts {
		key = binary.AppendUvarint(key, uint64(part.id))
	}
	return append(key, s.shared.Key()...)
}

// covers reports whether a state with the same key leaves no run to another.
func (s *state) covers(other *state) bool {
	return slices.EqualFunc(s.parts, other.parts, (*part).covers)
}

// identify returns a part of process p with its id.
func (s *search) identify(p int, part part) *part {
	key := binary.AppendUvarint(s.key[:0], uint64(p))
	key = binary.AppendUvarint(key, uint64(part.clock[p]))
	key = binary.AppendUvarint(key, uint64(len(part.Queues)))
	for port := range part.Queues {
		key = binary.AppendUvarint(key, uint64(len(part.backlog(port))))
	}
	s.key = part.AppendKey(strconv.AppendBool(key, part.held))
	var known bool
	if part.id, known = s.ids[string(s.key)]; !known {
		part.id = len(s.ids)
		s.ids[string(s.key)] = part.id
	}
	return &part
}

// after returns the state that a step of process p leads to, and posts what the step has sent.
func (s *search) after(from *state, p int, taken step) *state {
	to := &state{
		parts: slices.Clone(from.parts), shared: taken.to, turn: s.turnAfter(from, p), parent: from,
		moves: make([]spec.Move, len(taken.moves)), matched: from.matched, quiet: from.quiet + 1,
		faults: from.faults + taken.faults,
	}
	to.shared.Nodes = nil
	own := *from.parts[p]
	own.Node = taken.to.Nodes[p]
	own.clock = slices.Clone(own.clock)
	if taken.received() {
		s.receive(&own, p, taken.receipt)
		// A process cannot empty its queues for ever, so that costs it no turn.
		if port := taken.receipt.port; !taken.told() && !own.Stopped() &&
			len(own.Queues[port]) < len(from.parts[p].Queues[port]) {
			to.turn = from.turn
		}
	}
	if taken.emitted && s.next(from, p) != nil {
		own.clock[p]++
		to.matched, to.quiet, to.turn = from.matched+1, 0, 0
	}

	s.postAll(p, taken, from.position(p), own.clock)

	changed := map[int]part{p: own}
	for i, m := range taken.moves {
		to.moves[i] = m.Move
		for _, queued := range m.event.Queued {
			q := s.system.Network.Links[queued.Link].Receiver
			receiver, known := changed[q]
			if !known {
				receiver = *from.parts[q]
			}
			receiver.Node, receiver.held = taken.to.Nodes[q], false
			s.deliver(&receiver, stamp{letter{queued.Link, m.event.Action.Message}, own.clock})
			changed[q] = receiver
		}
	}
	for q, part := range changed {
		s.slideWindows(&part)
		to.parts[q] = s.identify(q, part)
	}
	return to
}
