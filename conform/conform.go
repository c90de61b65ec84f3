// Package conform asks whether some run of a model emits the events that a real system has logged.
//
//	log, err := conform.Read(ctx, system, "node.jsonl", file)
//	result, err := conform.Check(ctx, system, log, conform.Options{})
//
// Only the order within each process counts. Steps that emit nothing are inferred, and so are faults
// within the model's budgets. Each process may have gone on past its last line. No property is judged.
//
// The search takes its moves from [spec.System.Moves], and knows no kind of fault.
package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"mcheck/internal/run"
	"mcheck/internal/text/words"
	"mcheck/internal/work"
	"mcheck/spec"
	"mcheck/spec/trace"
)

// A Verdict is the answer for a log.
type Verdict = run.Verdict

// The verdicts. Only a search that has ruled out every run gives DoesNotFit.
const (
	Fits       Verdict = "fits"
	DoesNotFit Verdict = "does-not-fit"
	Incomplete         = run.Incomplete
)

// DefaultPatience is the usual [Options.Patience].
const DefaultPatience = 100_000

// Options adjust a [Check].
type Options struct {
	// Ordered makes the order of the entries hold across processes too.
	Ordered bool
	// Patience makes a search incomplete that may never end. It is the most states, since a further line was
	// matched, that lie deep in runs without a line. Zero stands for [DefaultPatience].
	Patience int
	// Trace asks for [Result.Trace].
	Trace bool
	// Progress may be nil. It is called a few times a second, from another goroutine.
	Progress func(Progress)
}

// Progress tells how far a search has come.
type Progress struct {
	Elapsed                 time.Duration
	Events, Matched, States int
}

// A Result is the outcome of a check. Its JSON form is that of `mcheck conform --json`.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Reason says why a check is incomplete.
	Reason string `json:"reason,omitempty"`
	// GaveUp tells that the reason is [Options.Patience].
	GaveUp bool `json:"-"`
	// Events counts the entries of the log, and Matched those of the longest run that was found.
	Events  int `json:"events"`
	Matched int `json:"matched"`
	// Entry is the line at fault, in a log that does not fit.
	*Entry
	// Stalls has the line at which that run leaves each process, the one most likely at fault first.
	// It is empty if a limit has ended a run that was still matching lines.
	Stalls []Stall `json:"stalls,omitempty"`
	States int     `json:"states"`
	// Faults counts those of the run. Another run may need fewer.
	Faults spec.Faults `json:"faults,omitzero"`
	// Failures has the errors of the processes and monitors that fail in the run. Its last entry tells if a
	// limit kept them from being followed to the end.
	Failures []string `json:"failures,omitempty"`

	// Lines tell which lines of a Starlark model the run reaches, if the log fits.
	// Unreached has the positions of those that it does not.
	Lines     spec.Lines `json:"-"`
	Unreached []string   `json:"unreached,omitempty"`
	// Trace is the run.
	Trace *trace.Trace `json:"-"`
}

// Check looks for a run of a system that emits a log. It lifts the model's bounds and its capacity.
// A ctx that ends makes the result [Incomplete].
func Check(ctx context.Context, system *spec.System, log []Entry, options Options) (*Result, error) {
	if len(log) == 0 {
		return nil, errors.New("the log has no event")
	}
	lines, err := byProcess(len(system.IDs), log)
	if err != nil {
		return nil, err
	}
	whole, bare := lift(system)
	problem := newProblem(ctx, bare.WithContext(ctx), lines, options.Ordered)
	result := &Result{Events: len(log)}
	end, err := result.search(problem, options)
	switch {
	case ctx.Err() != nil && err != nil:
		result.Verdict, result.Reason = Incomplete, context.Cause(ctx).Error()
	case errors.Is(err, errGivenUp):
		result.Verdict, result.Reason, result.GaveUp = Incomplete, err.Error(), true
	case err != nil:
		return nil, err
	case end.matched == len(log):
		result.Verdict = Fits
	default:
		result.Verdict = DoesNotFit
	}
	if end == nil {
		return result, nil
	}

	result.Matched = end.matched
	finishing := run.Finishing(ctx)
	problem.ctx, problem.system = finishing, bare.WithContext(finishing)
	wasCutShort := result.Verdict == Incomplete && ctx.Err() != nil && goesOn(problem, end)
	if result.Verdict != Fits && !wasCutShort {
		result.Stalls = stalls(problem, end)
	}
	if result.Verdict == DoesNotFit {
		result.Entry = &result.Stalls[0].Entry
	}
	if result.Verdict == Incomplete && !options.Trace {
		return result, nil // There may be no memory left for more.
	}
	whole, moves := whole.WithContext(finishing), end.run()
	err = result.replay(whole, moves)
	if err != nil && finishing.Err() != nil {
		const cut = "a limit ended the replay of the run, so failures and faults may be missing"
		result.Failures = append(result.Failures, cut)
	}
	if err == nil && options.Trace {
		result.Trace, err = trace.FromRun(whole, spec.Run{Prefix: moves}, "")
	}
	if err != nil && finishing.Err() == nil && !errors.Is(err, trace.ErrLongQueue) {
		return nil, fmt.Errorf("replaying the run: %w", err)
	}
	return result, nil
}

// lift returns the system without its bounds, and that again without its monitors. They would
// tell apart runs that differ only in their order.
func lift(system *spec.System) (whole, bare *spec.System) {
	whole = new(*system)
	whole.Model = new(*system.Model)
	whole.Model.Capacity = 0
	whole.Model.NoBounds = true
	whole = whole.WithContext(system.Context) // Its processes must be told.
	bare = new(*whole)
	bare.Model = new(*whole.Model)
	bare.Model.Properties = slices.Clone(whole.Model.Properties)
	for i := range bare.Model.Properties {
		bare.Model.Properties[i].Observer = nil
	}
	return whole, bare
}

// search returns the end of the longest run that it has found, even with an error.
func (r *Result) search(problem problem, options Options) (*state, error) {
	first, err := initialState(problem.system)
	if err != nil {
		return nil, err
	}
	var matched, states atomic.Int64
	defer work.Report(options.Progress, func(elapsed time.Duration) Progress {
		return Progress{elapsed, r.Events, int(matched.Load()), int(states.Load())}
	})()
	patience := cmp.Or(options.Patience, DefaultPatience)
	for {
		s := newSearch(problem, first)
		lastAdvance := 0
		err := s.run(func() bool {
			states.Store(int64(r.States + s.states))
			if matched.Swap(int64(s.best.matched)) != int64(s.best.matched) {
				lastAdvance = s.adrift
			}
			return s.adrift-lastAdvance < patience
		})
		r.States += s.states
		if errors.Is(err, errGivenUp) {
			err = fmt.Errorf("%w after %s that matched no further line", err, words.Count(patience, "state"))
		}
		if err != nil || s.fits() || !s.heedsMore {
			return s.best, err
		}
	}
}

// replay takes the run again with the monitors, for what the search does not keep.
func (r *Result) replay(system *spec.System, moves []spec.Move) error {
	d, err := system.InitialInPlace()
	if err != nil {
		return err
	}
	var ran spec.Points
	note := func(who string, points spec.Points, failure *spec.Error) {
		ran = ran.Union(points)
		if failure != nil && !slices.Contains(r.Failures, who+": "+failure.Error()) {
			r.Failures = append(r.Failures, who+": "+failure.Error())
		}
	}
	for p, node := range d.Nodes {
		note(system.Name(p), node.State.Ran, node.State.Failure)
	}
	for _, move := range moves {
		if err := context.Cause(system.Context); err != nil {
			return err
		}
		if _, err := system.Take(d, move); err != nil {
			return err
		}
		state := &d.Nodes[move.Process].State
		note(system.Name(move.Process), state.Ran, state.Failure)
		for _, observation := range d.Observers {
			note("the monitor "+observation.Property, observation.Ran, observation.Failure)
		}
		for _, fault := range move.Faults() {
			*r.Faults.Of(fault)++
		}
	}
	if r.Verdict == Fits {
		r.Lines = system.Model.Lines(ran)
		r.Unreached = r.Lines.Unreached()
	}
	return nil
}
