package automaton

// This file is the one list of what a process can do in a local state. The engine's rules and
// the runner each store queues in their own way, but all take their moves from here:
//
//   - A receive takes each letter that it can find on a port that it [State.Offers].
//   - An upon takes the option of each rule that is true; see [Tally].
//   - Any action takes each input that needs no message; see [State.Choices].
//   - [State.AppendMoves] gives the moves for one such input, with no fault and with each.
//   - [State.AppendInterruptions] gives the faults that take the place of the action.
//
// Say that a process is about to send, and may yet restart and lose a message. Its one input is
// Nothing, which has four moves: the send is kept or lost, and a restart follows or does not. A
// restart in place of the send is the fifth.
//
// A move that leads to a state with [State.Beyond] is left out.

import (
	"slices"

	"mcheck/spec"
)

// Threats is a set of the kinds of fault that may still strike a process.
type Threats uint8

// ThreatsOf returns the faults that a budget allows.
func ThreatsOf(budget *spec.Faults) (threats Threats) {
	for i := range spec.FaultKinds {
		if fault := spec.FaultKinds[i].Fault; *budget.Of(fault) > 0 {
			threats |= 1 << fault
		}
	}
	return threats
}

// Has reports whether a fault is one of the threats.
func (t Threats) Has(fault spec.Fault) bool { return t&(1<<fault) != 0 }

// Interrupting has the faults that take the place of a step. The others alter a send.
const Interrupting Threats = 1<<spec.Crash | 1<<spec.Restart

// interruptions has the input for each of [Interrupting].
var interruptions = [...]Input{spec.Crash: Crash, spec.Restart: Restart}

// A Move is one step of a process, without the delay factors of a send or the port of an empty try.
type Move struct {
	Input Input
	// Fault and Then are as in [spec.Step]. Each is paid for from its budget. If they divide a send,
	// the move stands for each of its [spec.Splits], since all lead to the same local state.
	Fault, Then spec.Fault
}

// Interruption returns the move in which a fault takes the place of a step.
func Interruption(fault spec.Fault) Move { return Move{Input: interruptions[fault], Fault: fault} }

// MoveOf returns the move that has an input, and no fault that the input does not tell of.
func MoveOf(input Input) Move {
	if fault := slices.Index(interruptions[:], input); fault > 0 {
		return Interruption(spec.Fault(fault))
	}
	return Move{Input: input}
}

// Acts reports whether the move takes the action of its state.
func (m Move) Acts() bool { return !Interrupting.Has(m.Fault) }

// Strikes returns the fault that befalls the process itself, and not its message.
func (m Move) Strikes() spec.Fault {
	if m.Acts() {
		return m.Then
	}
	return m.Fault
}

// Effect returns the input that leads to the next local state.
func (m Move) Effect() Input {
	if m.Then != spec.NoFault {
		return interruptions[m.Then]
	}
	return m.Input
}

// Offers reports whether a state can receive on an input port.
func (s *State[X]) Offers(port int) bool {
	ports := s.Action.Ports
	return s.Action.Kind == spec.Receive && (len(ports) == len(s.Owner.Ports.In) || slices.Contains(ports, port))
}

// Choices returns the number of inputs that lead on from a state with no message. An accurate
// time-out is one only if the system is idle.
func (s *State[X]) Choices(idle bool) int {
	switch action := &s.Action; {
	case action.Kind == spec.Choose:
		return action.Options
	case action.Kind.Stopped() || action.Kind == spec.Upon || action.NeedsMessage(idle):
		return 0
	}
	return 1
}

// Choice returns the input with a number below [State.Choices].
func (s *State[X]) Choice(n int) Input {
	if s.Action.Kind == spec.Choose {
		return Option | Input(n)
	}
	return Nothing
}

// Allows reports whether the faults of a move can happen in a state.
func (s *State[X]) Allows(m Move, threats Threats) bool {
	mayHappen := func(fault spec.Fault) bool { return fault == spec.NoFault || threats.Has(fault) && s.MaySuffer(fault) }
	if !mayHappen(m.Fault) || !mayHappen(m.Then) {
		return false
	}
	switch m.Then {
	case spec.Restart:
		return m.Acts() && (s.Action.Kind.Outputs() || m.Input.Cause() == Arrival)
	case spec.Crash:
		return m.Acts() && s.Divisible()
	}
	return true
}

// Divisible is [spec.Action.Divisible].
func (s *State[X]) Divisible() bool { return s.Action.Divisible(s.Owner.Ports) }

// Parts is [spec.Action.Parts].
func (s *State[X]) Parts() []int { return s.Action.Parts(s.Owner.Ports) }

// MaySuffer reports whether a fault can strike in a state, if there is a budget for it.
func (s *State[X]) MaySuffer(fault spec.Fault) bool {
	switch {
	case s.Crashed:
		return false // A crash notice suffers no fault either.
	case !Interrupting.Has(fault):
		return s.Action.Kind == spec.Send
	}
	return fault == spec.Crash || !s.Stopped
}

// AppendMoves appends the moves that take a state's action with an input. The one with no fault is first.
func (s *State[X]) AppendMoves(moves []Move, input Input, threats Threats) []Move {
	if threats == 0 {
		return append(moves, Move{Input: input})
	}
	for fault := spec.NoFault; fault.Exists(); fault++ {
		for _, then := range [...]spec.Fault{spec.NoFault, spec.Restart, spec.Crash} {
			if move := (Move{input, fault, then}); move.Acts() && s.Allows(move, threats) {
				moves = append(moves, move)
			}
		}
	}
	return moves
}

// AppendInterruptions appends the moves in which a fault takes the place of a state's action.
func (s *State[X]) AppendInterruptions(moves []Move, threats Threats) []Move {
	for fault := spec.NoFault; threats != 0 && fault.Exists(); fault++ {
		if Interrupting.Has(fault) && s.Allows(Interruption(fault), threats) {
			moves = append(moves, Interruption(fault))
		}
	}
	return moves
}

// Describe returns a move of process p from a state in the terms of package spec, but for its split.
func (t *Table[X]) Describe(p int, from *State[X], m Move) spec.Move {
	move := spec.Move{Step: spec.Step{Process: p, Fault: m.Fault, ThenRestart: m.Then == spec.Restart}}
	switch m.Input.Cause() {
	case Nothing:
		if from.Action.Kind == spec.Upon {
			move.N = len(from.Action.Rules)
		}
	case Option:
		move.N = int(m.Input.Detail())
	case Arrival:
		letter := t.Letter(m.Input)
		move.N = slices.Index(from.Action.Ports, int(letter.Port))
		move.Message = t.Pool.Message(letter.Message)
		move.Link = int(letter.Link)
	}
	return move
}
