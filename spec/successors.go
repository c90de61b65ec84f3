package spec

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Move is a step under the model's delay mode. Under a delay bound it is its
// Step. Under FIFO and Any a send has no delay factor, and a receive says
// instead what it finds.
type Move struct {
	Step
	// Message is what a receive finds, or None.
	Message Message
	// Link is where it finds it, as in [Pair].
	Link int
}

// A Run is a path from the initial description. If Loop is not empty it leads
// back to where it starts, and repeats for ever.
type Run struct{ Prefix, Loop []Move }

// Moves lists what process p can do in d, capacity and bounds aside.
func (s *System) Moves(d *Description, p int) []Move {
	moves, _ := s.SomeMoves(d, p, math.MaxInt)
	return moves
}

// SomeMoves is [System.Moves] with at most so many ways for the same faults to divide a send, since
// those double with each port. It reports whether it has left none out.
func (s *System) SomeMoves(d *Description, p, ways int) (moves []Move, all bool) {
	all = true
	node := d.Nodes[p]
	moves = s.movesOfAction(node, p)
	if d.Budget == (Faults{}) && s.Model.Faults == (Faults{}) {
		return moves, all
	}
	for _, move := range moves {
		if node.State.Action.Kind.Outputs() || move.Message != None {
			move.ThenRestart = true
			moves = append(moves, move)
		}
	}
	budget := d.Budget
	if s.Reliable(p) {
		budget = Faults{}
	}
	if parts := node.State.Action.Parts(s.Network.Ports[p]); parts != nil {
		moves, all = divide(moves, parts, budget, ways)
	}
	if !node.Crashed {
		moves = append(moves, Move{Step: Step{Process: p, Fault: Crash}})
	}
	if !node.Stopped() {
		moves = append(moves, Move{Step: Step{Process: p, Fault: Restart}})
	}
	return slices.DeleteFunc(moves, func(move Move) bool {
		_, lacking := budget.Pay(move.Step)
		return lacking != NoFault
	}), all
}

// divide returns the moves of a send that has some parts, given those that it would have if it were atomic.
func divide(whole []Move, parts []int, budget Faults, ways int) (moves []Move, all bool) {
	all = true
	for _, move := range whole {
		thens := []Fault{move.Then()}
		if move.Then() == NoFault {
			thens = append(thens, Crash)
		}
		for _, then := range thens {
			if _, allowed := budget.Spend(then); !allowed {
				continue
			}
			first := len(moves)
			for move.Split = range Splits(parts, move.Fault, then) {
				if len(moves)-first == ways {
					all = false
					break
				}
				moves = append(moves, move)
			}
		}
	}
	return moves, all
}

// movesOfAction lists the ways in which process p can take its next action.
func (s *System) movesOfAction(node Node, p int) []Move {
	var moves []Move
	switch action := node.Action(s.Network.Ports[p]); action.Kind {
	case Send:
		for _, step := range s.sends(p, node) {
			moves = append(moves, Move{Step: step})
		}
	case Receive:
		moves = make([]Move, 0, 2*action.Tries())
		for n := range action.Tries() {
			for _, receipt := range s.Model.Delay.Receipts(node.offered(n)) {
				moves = append(moves, Move{Step{Process: p, N: n}, receipt.Pair.Message, receipt.Pair.Link})
			}
		}
	case Choose:
		moves = make([]Move, 0, action.Options)
		for n := range action.Options {
			moves = append(moves, Move{Step: Step{Process: p, N: n}})
		}
	case Upon:
		for n, rule := range action.Rules {
			if _, enough := rule.Heard(node.Queues); enough {
				moves = append(moves, Move{Step: Step{Process: p, N: n}})
			}
		}
		moves = append(moves, Move{Step: Step{Process: p, N: len(action.Rules)}})
	default:
		moves = append(moves, Move{Step: Step{Process: p}})
	}
	return moves
}

// sends lists the steps that send a message of process p, with each delay and
// each fault that the model has a budget for. A crash notice suffers no fault.
func (s *System) sends(p int, node Node) []Step {
	bound, _ := s.Model.Delay.Bound()
	var steps []Step
	for n := range bound + 1 {
		steps = append(steps, Step{Process: p, N: n})
	}
	for _, kind := range FaultKinds {
		if kind.Interrupts || node.Crashed || *s.Model.Of(kind.Fault) == 0 {
			continue
		}
		first, second := s.Model.Delay.Factors(kind.Fault, node.State.Action.Divisible(s.Network.Ports[p]))
		for n := range first {
			for again := range second {
				steps = append(steps, Step{Process: p, N: n, Fault: kind.Fault, Again: again})
			}
		}
	}
	return steps
}

// offered returns the queue that try n of the node's receive looks at.
func (n Node) offered(try int) Queue {
	if ports := n.State.Action.Ports; len(ports) > 0 {
		return n.Queues[ports[try]]
	}
	return nil
}

// Take makes one of the [System.Moves] of d, changing d. It is [System.Apply]
// with queues kept as the delay mode sees them.
func (s *System) Take(d *Description, move Move) (Event, error) {
	p := move.Process
	action := d.Nodes[p].Action(s.Network.Ports[p])
	_, bounded := s.Model.Delay.Bound()
	usesQueues := action.Kind == Send || action.Kind == Receive && len(action.Ports) > 0
	if bounded || !usesQueues || move.Fault.Interrupts() {
		return s.Apply(d, move.Step)
	}
	event, err := s.begin(d, move.Step)
	if err != nil {
		return event, err
	}
	if action.Kind == Send {
		err = s.send(d, move.Step, &event, true)
		return event, err
	}
	move.Finds = 0
	if move.Message != None {
		move.Finds = 1 + slices.Index(d.Nodes[p].Queues[action.Ports[move.N]], s.PairOf(move.Link, move.Message))
		if move.Finds == 0 {
			return event, fmt.Errorf("%w: the message is not in the queue", ErrImpossible)
		}
	}
	err = s.find(d, move.Step, &event)
	return event, err
}

// A Transition is a move with all that follows from it.
type Transition struct {
	Move             Move
	Event            Event
	To               *Description
	Requests, Grants []Duty
	// Beyond is the bound that leaves the move out, if one does.
	Beyond Bounds
}

// Successors lists the transitions from d that stay within the capacity and the bounds.
func (s *System) Successors(d *Description) ([]Transition, error) {
	var transitions []Transition
	for p := range d.Nodes {
		for _, move := range s.Moves(d, p) {
			t, allowed, err := s.Successor(d, move)
			if err != nil {
				return nil, err
			}
			if allowed {
				transitions = append(transitions, t)
			}
		}
	}
	return transitions, nil
}

// Successor returns the transition of one of the [System.Moves] of d, and whether it is one of its [System.Successors].
func (s *System) Successor(d *Description, move Move) (t Transition, allowed bool, err error) {
	t = Transition{Move: move, To: d.Clone()}
	t.Event, err = s.Take(t.To, move)
	if beyond, leftOut := errors.AsType[*BoundError](err); leftOut {
		return Transition{Move: move, Beyond: beyond.At}, false, nil
	}
	if err != nil {
		return t, false, err
	}
	t.Requests, t.Grants = s.Duties(d.Nodes[move.Process], move)
	capacity := s.Model.Capacity
	return t, capacity == 0 || s.Longest(t.To, t.Event) <= capacity, nil
}

// Longest returns the length in d of the longest queue that event added to.
func (s *System) Longest(d *Description, event Event) int {
	longest := 0
	for _, c := range event.Queued {
		link := s.Network.Links[c.Link]
		longest = max(longest, len(d.Nodes[link.Receiver].Queues[link.In]))
	}
	return longest
}
