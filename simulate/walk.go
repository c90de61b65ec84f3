package simulate

// A long run is large to record, and liveness can be dear to follow in a large
// system, yet most runs need neither. So the first pass does without them. The
// seed fixes the run, and a later pass makes it again when it turns out to need one.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"mcheck/internal/chronicle"
	"mcheck/internal/run"
	"mcheck/internal/run/scheduler"
	"mcheck/spec"
	"mcheck/statespace"
)

// The streams of random numbers that one seed gives.
const (
	scheduleStream = 1
	faultStream    = 2
)

// A walker makes the passes over one run. It is the run's policy.
type walker struct {
	*chronicle.Chronicle
	ctx     context.Context
	system  *spec.System
	options Options
	table   *run.Table
	faults  []scheduler.Fault

	// These direct the next pass.
	records, followsLiveness bool

	// These belong to the present pass.
	scheduler *scheduler.Scheduler
	// mayOwe tells that the pass came to rest where liveness has to be followed.
	mayOwe bool
}

func newWalker(ctx context.Context, system *spec.System, options Options) *walker {
	w := &walker{
		Chronicle: chronicle.New(ctx, system, options.Seed),
		ctx:       ctx,
		system:    system,
		options:   options,
		table:     run.NewTable(ctx, system.Model, run.ReadsPlace),
		records:   options.Trace,
	}
	w.Log = options.Log
	w.Events = options.Events
	w.faults = w.planFaults()
	return w
}

func (w *walker) limits() run.Limits {
	return run.Limits{Steps: w.options.Steps, Queue: w.options.MaxQueue}
}

func (w *walker) newScheduler(runner *run.Runner, faults []scheduler.Fault) *scheduler.Scheduler {
	random := rand.New(rand.NewPCG(w.options.Seed, scheduleStream))
	s := scheduler.New(runner, random)
	s.Begin(scheduler.Even{Random: random}, faults)
	return s
}

// walk makes the run, and returns its result without a trace.
func (w *walker) walk() (*Result, error) {
	result, err := w.pass()
	if err != nil || !w.mayOwe {
		return result, err
	}
	w.followsLiveness = true
	again, err := w.pass()
	if err == nil && again.Steps < result.Steps {
		// It was interrupted before it had caught up with the log.
		result.End = again.End
		result.Reason = again.Reason
		return result, nil
	}
	return again, err
}

// pass makes the run from its start.
func (w *walker) pass() (*Result, error) {
	claims := w.system.Model.Claims()
	if !w.followsLiveness {
		claims = slices.DeleteFunc(claims, func(p spec.Property) bool { return p.Form.IsLiveness() })
	}
	w.mayOwe = false
	runner := run.New(w.table, run.NewJudge(w.system.Model, claims))
	runner.Records = w.records
	err := w.Start(runner)
	switch {
	case err != nil && w.ctx.Err() != nil:
		return w.Result(run.Interrupted), nil
	case err != nil:
		return nil, err
	}
	w.scheduler = w.newScheduler(w.Runner, w.faults)
	end, err := w.Runner.Run(w.ctx, w, w.limits())
	if err == nil && end == run.StepLimit {
		// The last step that the limit allows may have brought the run to rest.
		atRest := w.Runner.Settle()
		if atRest {
			w.checkLivenessGoals()
			end, err = w.Runner.Run(w.ctx, finished{}, run.Limits{})
		}
	}
	if err != nil {
		return nil, err
	}
	return w.result(end), nil
}

// finished is the policy of a run that is over.
type finished struct{}

func (finished) Move() bool { return false }

// Move implements [run.Policy].
func (w *walker) Move() bool {
	moved := w.scheduler.Move()
	if moved {
		return true
	}
	if !w.Runner.Halted() && w.scheduler.Stranded() == scheduler.Nobody {
		w.checkLivenessGoals()
	}
	if w.mayOwe {
		return false
	}
	return w.scheduler.StrikeEarly()
}

// checkLivenessGoals sets mayOwe unless the present state meets the goal of every liveness
// property. If it does, none can be owed, whatever came before.
func (w *walker) checkLivenessGoals() {
	if w.followsLiveness {
		return
	}
	var goals []spec.Property
	for _, goal := range w.system.Model.Claims() {
		if goal.Form == spec.LeadsTo {
			goal.P = goal.Q
		}
		if goal.Form.IsLiveness() {
			goal.Form = spec.Eventually
			goals = append(goals, goal)
		}
	}
	judge := run.NewJudge(w.system.Model, goals)
	// An error is reported by the pass that follows liveness, if that meets it too.
	err := judge.Begin(w.Runner.Views())
	w.mayOwe = err != nil || judge.Owed() != nil
}

// moves returns the run that walk has made, unless ctx ends before it is recorded.
func (w *walker) moves() (moves spec.Run, recorded bool) {
	if !w.records {
		w.records = true
		_, err := w.pass()
		if err != nil || w.Runner.Violated == nil {
			return spec.Run{}, false
		}
	}
	return w.Moves(), w.Runner.Started()
}

// withCause adds the run to the error that ended the last pass, if that came from a predicate.
func (w *walker) withCause(err error) error {
	if w.Runner.Judge.Erring() != "" && !w.records {
		w.records = true
		_, _ = w.pass() // It meets the same error, unless ctx ends first.
		if w.Runner.Judge.Erring() == "" {
			return &statespace.PredicateError{Err: err}
		}
	}
	return w.WithCause(err)
}

// result describes the present pass, with what only its scheduler and limits can tell.
func (w *walker) result(end run.End) *Result {
	if end == Quiet && w.Runner.Bounds != "" {
		if _, atRest := w.Runner.AtRest(); !atRest {
			return w.Result(Blocked)
		}
	}
	if p := w.scheduler.Stranded(); end == Quiet && p != scheduler.Nobody {
		result := w.Result(Blocked)
		result.Reason = fmt.Sprintf("%s cannot send within the capacity of %d, and nothing else can happen",
			w.Narrator.Name(p), w.system.Model.Capacity)
		return result
	}
	result := w.Result(end)
	if end == QueueLimit {
		result.Reason = w.explainLongQueue()
	}
	return result
}

// explainLongQueue names the queue that the last step made too long.
func (w *walker) explainLongQueue() string {
	longest := slices.MaxFunc(w.Runner.Last.Arrivals, func(a, b run.Arrival) int { return a.At - b.At })
	return fmt.Sprintf("%s has more than %d messages waiting %s; raise --max-queue, or set a capacity",
		w.Narrator.Name(longest.Process), w.options.MaxQueue, w.Narrator.Source(longest.Process, longest.Port))
}
