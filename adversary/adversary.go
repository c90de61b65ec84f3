// Package adversary makes an algorithm send many messages.
//
// [Run] either searches for the worst arrangement and schedule, or carries out the
// proof of Lemma 3 of Burns's report. Both know a model only through its transition
// function, keep to its delay mode and capacity, and return a replayed trace.
package adversary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"mcheck/adversary/internal/lemma"
	"mcheck/adversary/internal/policy"
	"mcheck/adversary/internal/search"
	"mcheck/internal/run"
	"mcheck/internal/text/words"
	"mcheck/internal/work"
	"mcheck/spec"
	"mcheck/spec/trace"
	"mcheck/statespace"
)

// LowerBound is the number of messages that every general election can be made to
// send on some ring of n: Corollary 5 if n is a power of two, and otherwise Theorem 4.
func LowerBound(n int) float64 {
	if n&(n-1) == 0 {
		return lemma.Bound(n) - 1
	}
	return float64(n) * math.Log2(float64(n)/2) / 8
}

// grace is how long the best schedule so far may take to replay once the context has ended.
const grace = 600 * time.Millisecond

// An attack is one call of [Run].
type attack struct {
	// ctx bounds the search for a schedule, and finishing the replay of the one found.
	ctx, finishing context.Context
	model          *spec.Model
	options        Options
	progress       atomic.Pointer[Progress]
	result         *Result
}

// Run finds an arrangement and a schedule that send many messages. If ctx ends
// first, the result is the best so far, and incomplete. The error of a predicate is a
// [statespace.PredicateError], with a short run that leads to it.
func Run(ctx context.Context, model *spec.Model, options Options) (*Result, error) {
	system, err := options.system(model)
	if err != nil {
		return nil, err
	}
	ids := system.IDs
	options.Effort = cmp.Or(options.Effort, 1)
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	a := &attack{ctx: ctx, finishing: run.Finishing(ctx), model: model, options: options}
	if !options.Trace {
		var release func()
		a.finishing, release = run.Outlast(ctx, grace)
		defer release()
	}
	a.setProgress("starting", 0, 0)
	stopReporting := work.Report(options.Progress, a.readProgress)
	defer stopReporting()

	a.result = &Result{Model: model.Name, N: len(ids), Delay: model.Delay.String(), Capacity: model.Capacity}
	if model.Topology == spec.Ring && model.IsElection() {
		a.result.LowerBound = LowerBound(len(ids))
	}
	if options.Lemma && model.Repeats() {
		return nil, errors.New("the lemma needs links that deliver each message once, so no lossy links and no Byzantine role")
	}
	if options.Lemma {
		err = a.construct()
	} else {
		err = a.exhaustOrSearch(ids)
	}
	if failure, inPredicate := errors.AsType[*statespace.PredicateError](err); inPredicate && failure.Trace != nil {
		// If there is no time or memory to replay the run, the error is still the news.
		failure.Trace, _, _ = a.confirm(failure.Trace)
	}
	if err != nil {
		return nil, err
	}
	if a.result.Bounded {
		note := words.CapacityMet(model.Capacity) + "; a run with longer queues may send more"
		a.result.Notes = append(a.result.Notes, note)
	}
	return a.result, nil
}

// system checks the options and returns the system of the ids given, or else of 1..N.
func (o Options) system(model *spec.Model) (*spec.System, error) {
	switch {
	case !(o.Effort >= 0) || math.IsInf(o.Effort, 0):
		return nil, fmt.Errorf("an effort is a positive number, not %v", o.Effort)
	case o.Workers < 0:
		return nil, fmt.Errorf("the number of workers cannot be %d", o.Workers)
	case o.Lemma && len(o.IDs) > 0:
		return nil, errors.New("the lemma chooses its own ids; give it a size instead")
	}
	return run.SystemOf(model, o.IDs)
}

func (a *attack) setProgress(phase string, done float64, messages int) {
	a.progress.Store(&Progress{Phase: phase, Done: done, Messages: messages})
}

func (a *attack) readProgress(elapsed time.Duration) Progress {
	progress := *a.progress.Load()
	progress.Elapsed = elapsed
	return progress
}

func (a *attack) construct() error {
	found, err := lemma.Construct(a.ctx, a.model, lemma.Config{
		N:         a.result.N,
		Progress:  a.setProgress,
		Finishing: a.finishing,
	})
	if err != nil {
		return err
	}
	a.result.Levels = found.Levels
	a.result.Reason = found.Why
	if found.Why != "" {
		a.result.Verdict = statespace.Incomplete
	}
	return a.adopt(found.Witness)
}

func (a *attack) exhaustOrSearch(ids []int) error {
	err := a.exhaust()
	if err != nil && a.finishing.Err() == nil || a.result.Trace != nil {
		return err
	}
	if a.model.Repeats() {
		return policy.ErrAssumptions
	}
	found, err := search.Run(a.ctx, a.model, search.Config{
		IDs:       ids,
		Fixed:     len(a.options.IDs) > 0,
		Seed:      a.options.Seed,
		Effort:    a.options.Effort,
		Workers:   a.options.Workers,
		Progress:  a.setProgress,
		Finishing: a.finishing,
	})
	if err != nil {
		return err
	}
	a.result.Runs = found.Runs
	return a.adopt(found.Witness)
}

// confirm replays a trace, and returns it trimmed with its number of messages.
func (a *attack) confirm(t *trace.Trace) (*trace.Trace, statespace.Messages, error) {
	playback, err := trace.ReplayContext(a.finishing, t, a.model)
	if err != nil {
		return nil, 0, fmt.Errorf("the adversary's schedule does not replay: %w", err)
	}
	playback = playback.Trim()
	return playback.Trace, statespace.Messages(playback.Messages), nil
}

// setTrace takes the count and the verdict of a trace that replays.
func (a *attack) setTrace(t *trace.Trace) (err error) {
	r := a.result
	if r.Trace, r.Messages, err = a.confirm(t); err != nil {
		return err
	}
	r.IDs = t.IDs
	if t.Property != "" {
		r.Verdict = statespace.Violated
		r.Property = t.Property
	}
	return nil
}

// adopt makes a run of the policy the result.
func (a *attack) adopt(w *policy.Witness) error {
	r := a.result
	r.Bounded = r.Bounded || w.MetCapacity
	if w.Trace != nil {
		if err := a.setTrace(w.Trace); err != nil && a.finishing.Err() == nil {
			return err
		}
	}
	switch {
	case r.Trace == nil:
		r.IDs = w.IDs
		r.Messages = statespace.Messages(w.Sent)
		a.cutShort()
		r.Notes = append(r.Notes, "there was no time or memory to replay the schedule, so the count is not confirmed")
	case r.Verdict == statespace.Violated:
		return nil
	case int(r.Messages) != w.Sent:
		return fmt.Errorf("the adversary's schedule sends %d messages when replayed, not %d", r.Messages, w.Sent)
	case w.End == run.Interrupted:
		a.cutShort()
	case w.End.IsCut():
		r.Notes = append(r.Notes, "the run was cut while it was still sending; the true count may be unbounded")
	case w.Spun:
		const spun = "a process takes over %d steps without sending or repeating a state; it may yet send more"
		r.Notes = append(r.Notes, fmt.Sprintf(spun, spec.MaxWaitStates))
	}
	if a.model.Faults != (spec.Faults{}) {
		r.Notes = append(r.Notes, "the schedule uses no faults; one that does may send more")
	}
	return nil
}

// cutShort marks the result of an attack whose context has ended.
func (a *attack) cutShort() {
	a.result.Verdict = statespace.Incomplete
	a.result.Reason = "interrupted; this is the best so far"
	if errors.Is(a.ctx.Err(), context.DeadlineExceeded) {
		a.result.Reason = "out of time; this is the best so far"
	}
}
