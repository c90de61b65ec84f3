package replay

// A run under fifo or any says what each try finds. To make it literal, each
// message gets as its delay the number of tries of its port between its send and
// its receipt. It is then ready at that try and at no earlier one, so the
// report's receive finds exactly what the run found.
//
// Equal messages are matched oldest first. A loop receives as many of them as it
// sends, so a send of the loop has the same delay in every round. Only the order
// within a queue can still differ, until the messages of the prefix are gone.

import (
	"errors"
	"fmt"
	"slices"

	"mcheck/spec"
)

// shownRounds is how often a loop is written out if it has no literal form.
const shownRounds = 3

// A takenMove is a move with what it did.
type takenMove struct {
	spec.Move
	event spec.Event
}

// literal returns the script of a run. If the run must be endless, processes
// that have stopped idle in the loop.
func literal(system *spec.System, path spec.Run, endless bool) (Script, error) {
	prefix, loop, err := takeRun(system, path, endless)
	if err != nil {
		return Script{}, err
	}
	if system.Model.Repeats() {
		return withFinds(prefix, loop), nil
	}
	table := newTimetable(system, prefix, loop)
	schedule := table.steps(prefix)
	switch {
	case len(loop) == 0:
		return Script{Schedule: schedule}, nil
	case !table.withheld:
		return unroll(system, schedule, table.steps(loop))
	case endless:
		return Script{}, errors.New(
			"the loop is not admissible: it keeps trying a port and never receives one of its messages")
	}
	rounds := slices.Concat(prefix, slices.Repeat(loop, shownRounds))
	return Script{Schedule: newTimetable(system, rounds, nil).steps(rounds)}, nil
}

// withFinds returns the script of a run of a model that has no delay factors.
func withFinds(prefix, loop []takenMove) Script {
	script := Script{Schedule: spec.Schedule{}}
	for _, move := range slices.Concat(prefix, loop) {
		move.Finds = 0
		if move.event.Received != spec.None {
			move.Finds = move.event.At + 1
		}
		script.Schedule = append(script.Schedule, move.Step)
	}
	if len(loop) > 0 {
		script.Loop = new(len(prefix))
	}
	return script
}

// takeRun makes the moves of a run and checks that its loop closes.
func takeRun(system *spec.System, path spec.Run, endless bool) (prefix, loop []takenMove, err error) {
	d, err := system.InitialInPlace()
	if err != nil {
		return nil, nil, err
	}
	prefix, err = takeMoves(system, d, path.Prefix, 0)
	if err != nil {
		return nil, nil, err
	}
	moves := path.Loop
	if endless {
		moves = withIdleSteps(d, moves)
	}
	start := d.Key()
	loop, err = takeMoves(system, d, moves, len(prefix))
	if err != nil {
		return nil, nil, err
	}
	if d.Key() != start {
		return nil, nil, errors.New("the loop of the run does not lead back to where it starts")
	}
	return prefix, loop, nil
}

// takeMoves makes moves that follow a number of earlier ones.
func takeMoves(system *spec.System, d *spec.Description, moves []spec.Move, earlier int) ([]takenMove, error) {
	taken := make([]takenMove, len(moves))
	for k, move := range moves {
		if err := cancelled(system); err != nil {
			return nil, err
		}
		event, err := system.Take(d, move)
		if err == nil {
			err = checkQueues(system, d, event)
		}
		if err != nil {
			return nil, fmt.Errorf("move %d of the run: %w", earlier+k+1, err)
		}
		taken[k] = takenMove{move, event}
	}
	return taken, nil
}

// withIdleSteps gives a step to each process that has stopped and has none in the loop.
func withIdleSteps(d *spec.Description, loop []spec.Move) []spec.Move {
	moved := make([]bool, len(d.Nodes))
	for _, move := range loop {
		moved[move.Process] = true
	}
	loop = slices.Clip(loop)
	for p, node := range d.Nodes {
		if !moved[p] && node.Stopped() && node.Idle() && !node.Byzantine {
			loop = append(loop, spec.Move{Step: spec.Step{Process: p}})
		}
	}
	return loop
}

// unroll appends rounds to a prefix until one ends in the literal state in which it began.
func unroll(system *spec.System, prefix, round spec.Schedule) (Script, error) {
	d, err := system.InitialInPlace()
	if err != nil {
		return Script{}, err
	}
	schedule := prefix
	applyFrom := func(start int) error {
		for k := start; k < len(schedule); k++ {
			if err := cancelled(system); err != nil {
				return err
			}
			if _, err := system.Apply(d, schedule[k]); err != nil {
				return &StepError{k + 1, err}
			}
		}
		return nil
	}
	if err := applyFrom(0); err != nil {
		return Script{}, err
	}
	// Each round but the last receives a message of the prefix from every queue that still has one.
	for range longestQueue(d) + 1 {
		start := len(schedule)
		before := d.Key()
		schedule = append(schedule, round...)
		if err := applyFrom(start); err != nil {
			return Script{}, err
		}
		if d.Key() == before {
			return Script{Schedule: schedule, Loop: &start}, nil
		}
	}
	return Script{}, errors.New("the literal state of the loop does not repeat")
}

func longestQueue(d *spec.Description) int {
	longest := 0
	for _, node := range d.Nodes {
		for _, queue := range node.Queues {
			longest = max(longest, len(queue))
		}
	}
	return longest
}
