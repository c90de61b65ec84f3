// Package replay works on literal schedules, in which every send has a delay
// factor. It makes one from a run, checks that one does what it claims, trims
// one, and follows its messages.
//
// [Play] is the last line of trust: it believes nothing but [spec.System.Apply] and
// the predicates, which it takes to be pure functions. It trusts no promise about them.
// Whatever else this package makes is played before it is returned.
//
// People see steps numbered from 1. Position k is the state after k steps.
package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mcheck/internal/run"
	"mcheck/internal/text/words"
	"mcheck/spec"
)

// maxQueue bounds the cost of a try, which counts down every delay in its queue.
// A large system may have twice its size instead.
const maxQueue = 10_000

// ErrLongQueue is wrapped by the error for a run with a queue that is too long to replay.
var ErrLongQueue = errors.New("a queue holds more than the limit")

// A Script is a literal schedule that may end in a loop.
type Script struct {
	Schedule spec.Schedule
	// Loop, if set, is the position in Schedule from which it repeats for ever.
	Loop *int
}

// LoopStart is the position of the loop, or the end if there is none.
func (s Script) LoopStart() int {
	if s.Loop == nil {
		return len(s.Schedule)
	}
	return *s.Loop
}

// A Playback is a script that has been played and does what it claims.
type Playback struct {
	Script
	System *spec.System
	Goal   Goal
	// Claim is the property that was judged for the goal, or nil if there is none.
	Claim *spec.Property
	// Finding says where the script meets its goal.
	Finding run.Finding
	// Messages is the number of sends that MSGS counts, with one round of a loop.
	Messages int
	// Final is the state after the last step.
	Final *spec.Description

	// hears tells that some rule needs a message.
	hears bool
}

// A StepError says why a step of a schedule cannot be taken.
type StepError struct {
	// Step counts from 1.
	Step int
	Err  error
}

func (e *StepError) Error() string { return fmt.Sprintf("step %d: %v", e.Step, e.Err) }

func (e *StepError) Unwrap() error { return e.Err }

// Play runs a script. It fails unless every step is possible within the delay
// mode, the capacity and the fault budgets, a loop closes, and the script
// meets its goal.
func Play(system *spec.System, script Script, goal Goal) (*Playback, error) {
	player, err := newPlayer(system, goal)
	if err != nil {
		return nil, err
	}
	return player.play(script)
}

// FromRun makes a run literal and plays it.
func FromRun(system *spec.System, path spec.Run, goal Goal) (*Playback, error) {
	player, err := newPlayer(system, goal)
	if err != nil {
		return nil, err
	}
	return player.playRun(path)
}

// A player plays any number of scripts that make the same claim.
type player struct {
	system *spec.System
	goal   Goal
	claim  *spec.Property // may be nil
	judge  *run.Judge
}

func newPlayer(system *spec.System, goal Goal) (*player, error) {
	claim, err := findProperty(system.Model, goal.Property)
	switch {
	case err != nil:
		return nil, err
	case goal.Error && claim == nil:
		return nil, errors.New("a trace that leads to an error must name its property")
	case goal.Error:
		claim = evaluable(system, claim)
	}
	return playerOf(system, goal, claim), nil
}

func playerOf(system *spec.System, goal Goal, claim *spec.Property) *player {
	var judged []spec.Property
	if claim != nil {
		judged = append(judged, *claim)
	}
	return &player{system: remembering(system), goal: goal, claim: claim, judge: run.NewJudge(system.Model, judged)}
}

// endless reports whether only an endless run can do what is claimed.
func (p *player) endless() bool { return p.claim != nil && p.claim.Form.IsLiveness() }

func (p *player) playRun(path spec.Run) (*Playback, error) {
	script, err := literal(p.system, path, p.endless())
	if err != nil {
		return nil, err
	}
	return p.play(script)
}

// begin returns the initial state, which the judge has seen.
func (p *player) begin() (*spec.Description, error) {
	d, err := p.system.InitialInPlace()
	if err != nil {
		return nil, err
	}
	return d, p.judge.Begin(p.system.Views(d))
}

func (p *player) play(script Script) (*Playback, error) {
	if err := p.checkLoopStart(script); err != nil {
		return nil, err
	}
	d, err := p.begin()
	if err != nil {
		return nil, err
	}
	playback := &Playback{Script: script, System: p.system, Goal: p.goal, Claim: p.claim, Final: d}
	var loop *round
	for k, step := range script.Schedule {
		if err := cancelled(p.system); err != nil {
			return nil, err
		}
		if k == script.LoopStart() {
			loop = newRound(p.system, d, k)
			if err := p.judge.BeginLoop(k); err != nil {
				return nil, err
			}
		}
		if loop != nil {
			loop.add(k+1, d, step)
		}
		event, err := apply(p.system, d, step)
		if err == nil {
			err = p.judge.Follow(k+1, step.Process, p.system, d)
		}
		if err != nil {
			return nil, &StepError{k + 1, err}
		}
		if event.Counted {
			playback.Messages++
		}
		playback.hears = playback.hears || event.Heard != nil
	}
	if loop != nil {
		if err := loop.checkClosed(d, len(script.Schedule)); err != nil {
			return nil, err
		}
	}
	if p.endless() {
		if err := loop.checkAdmissible(p.goal.UnfairRules); err != nil {
			return nil, err
		}
	}
	playback.Finding, err = p.finding(len(script.Schedule))
	if err == nil {
		err = playback.confirm()
	}
	if err != nil {
		return nil, err
	}
	return playback, nil
}

func (p *player) checkLoopStart(script Script) error {
	start, steps := script.LoopStart(), len(script.Schedule)
	switch {
	case script.Loop == nil && p.endless():
		return fmt.Errorf("only an endless run can violate %q, and the trace has no loop", p.claim.Name)
	case script.Loop != nil && (start < 0 || start >= steps):
		return fmt.Errorf("the loop starts at position %d, outside the schedule of %s",
			start, words.Count(steps, "step"))
	}
	return nil
}

// finding returns where a script that has ended does what it claims, or says that it does not.
func (p *player) finding(steps int) (run.Finding, error) {
	if p.claim == nil {
		return run.Finding{}, nil
	}
	finding, found := p.judge.Finding(0)
	if found {
		return finding, nil
	}
	verb := "violate"
	switch {
	case p.goal.Error:
		verb = "cause an error in"
	case p.claim.Form == spec.Reachable:
		verb = "reach"
	}
	return finding, fmt.Errorf("the schedule ends at step %d and does not %s %q", steps, verb, p.claim.Name)
}

// apply takes a step if the model's delay mode and capacity allow it.
func apply(system *spec.System, d *spec.Description, step spec.Step) (spec.Event, error) {
	model := system.Model
	overtakes := model.Delay == spec.FIFO && !model.Repeats() && wouldOvertake(triedQueue(d, step))
	event, err := system.Apply(d, step)
	if err != nil {
		return event, err
	}
	if overtakes && event.Received != spec.None {
		return event, impossible("under fifo, process %d cannot receive a message before an older one of the same link",
			step.Process)
	}
	if bound, bounded := model.Delay.Bound(); bounded && event.Action.Kind == spec.Send {
		if step.Delays != nil {
			return event, impossible("under a delay bound, the receivers of a send share one delay")
		}
		if delay := max(step.N, step.Again); delay > bound {
			return event, impossible("the delay is %d, but the bound is %d", delay, bound)
		}
	}
	if longest := system.Longest(d, event); model.Capacity > 0 && longest > model.Capacity {
		return event, impossible("a queue would hold %d messages, but the capacity is %d", longest, model.Capacity)
	}
	return event, checkQueues(system, d, event)
}

// checkQueues fails if an event has made a queue too long to replay.
func checkQueues(system *spec.System, d *spec.Description, event spec.Event) error {
	if limit := max(maxQueue, 2*len(d.Nodes)); system.Longest(d, event) > limit {
		return fmt.Errorf("%w of %d messages", ErrLongQueue, limit)
	}
	return nil
}

// triedQueue returns the queue that a step is about to try, if any.
func triedQueue(d *spec.Description, step spec.Step) spec.Queue {
	if step.Process < 0 || step.Process >= len(d.Nodes) || step.N < 0 {
		return nil
	}
	node := &d.Nodes[step.Process]
	if action := node.State.Action; action.Kind == spec.Receive && len(action.Ports) > 0 {
		return node.Queues[action.Ports[step.N%len(action.Ports)]]
	}
	return nil
}

// wouldOvertake reports whether the first ready message of a queue is behind an older one of its link.
func wouldOvertake(queue spec.Queue) bool {
	at := max(0, queue.Ready())
	return slices.ContainsFunc(queue[:at], func(older spec.Pair) bool { return older.Link == queue[at].Link })
}

// cancelled returns the cause once the system's context has ended. Every loop over steps asks.
func cancelled(system *spec.System) error {
	if system.Context == nil || system.Context.Err() == nil {
		return nil
	}
	return context.Cause(system.Context)
}

func impossible(format string, args ...any) error {
	return fmt.Errorf("%w: %s", spec.ErrImpossible, fmt.Sprintf(format, args...))
}

func isBounded(mode spec.Delay) bool {
	_, bounded := mode.Bound()
	return bounded
}
