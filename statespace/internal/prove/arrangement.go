package prove

import (
	"context"
	"errors"

	"mcheck/spec"
	"mcheck/statespace/internal/reduce/symmetry"
)

// literalProbe bounds the literal search that follows an overflow.
const literalProbe = 200_000

// Arrangement checks one arrangement, with as much reduction as proves to be
// sound. A limit is part of the outcome, and no error. So is the end of ctx,
// whose cause must be a [*Limit] or [context.Canceled].
func Arrangement(ctx context.Context, task Task) (*Outcome, error) {
	if err := CheckReductions(task.Without); err != nil {
		return nil, err
	}
	out, err := searchUntilSound(ctx, task)
	if err != nil || task.Literal || !out.Limit.Has(QueueTooLong) || out.Failed() {
		return out, err
	}
	// Sends run at once can fill a queue before a violation that is fewer
	// literal steps away has been seen.
	task.Literal = true
	task.Checkpoints = nil
	task.MaxStates = min(task.MaxStates, literalProbe)
	probe, err := searchUntilSound(ctx, task)
	if err != nil {
		return nil, err
	}
	if !probe.Failed() {
		return out, nil
	}
	if probe.Limit.Has(TooManyStates) {
		// That bound is not the user's.
		probe.Limit = out.Limit
		probe.Growth = out.Growth
	}
	return probe, nil
}

// searchUntilSound searches by ever more careful strategies, until one has guessed nothing wrong.
func searchUntilSound(ctx context.Context, task Task) (*Outcome, error) {
	system, err := spec.NewSystem(task.Model, task.IDs)
	if err != nil {
		return nil, err
	}
	saved, err := latestRecord(&task)
	if err != nil {
		return nil, err
	}
	a := &attempt{task: task, plan: task.Plan, system: system, strategy: firstStrategy(&task, system)}
	a.ranBefore = new(spec.Points)
	if saved != nil {
		a.ranBefore = saved.Ran
		a.strategy = saved.Strategy
		a.tested = saved.Tested
		a.resumeFrom = saved.Search
	}
	for {
		err := a.run(ctx)
		if err == nil {
			return a.finish(ctx)
		}
		next := a.successor(err)
		if next == nil {
			return nil, err
		}
		if task.Checkpoints != nil {
			if err := task.Checkpoints.Discard(); err != nil {
				return nil, err
			}
		}
		a = next
	}
}

// finish audits an attempt that has guessed nothing wrong, and returns the outcome.
func (a *attempt) finish(ctx context.Context) (*Outcome, error) {
	mismatch, err := a.audit(ctx)
	switch {
	case err != nil:
		return nil, err
	case mismatch != "":
		return searchLiterally(ctx, a.task, mismatch)
	case a.sharesTables():
		a.leave()
	}
	return a.out, nil
}

// successor returns the attempt to make after an error, or nil if the error is final.
func (a *attempt) successor(err error) *attempt {
	strategy, again := a.strategy.after(err)
	if !again {
		return nil
	}
	next := &attempt{
		task: a.task, plan: a.plan, system: a.system, strategy: strategy, proved: a.proved, oneWorker: a.oneWorker,
	}
	next.ranBefore = a.ranBefore
	next.furthest = a.extent()
	var asymmetry *symmetry.Asymmetry
	switch {
	case errors.As(err, &asymmetry):
		// Which swap fails first, and where, can depend on the timing of workers. So the same
		// searches are made again on one worker, until one of them decides it.
		next.oneWorker = a.search != nil && a.search.Shared
		if next.oneWorker {
			next.strategy = a.strategy
			next.strategy.WrongDrops = 0
		}
	case errors.Is(err, errWrongDrops) && a.borrowed:
		a.task.Spares.giveUp()
		next.strategy = a.strategy
		next.ownTables = true
	case errors.Is(err, errScouted), errors.Is(err, errWrongDrops) && strategy.Drops && a.scouting:
		next.reusable = a.reusable
		next.tested = a.tested
		next.scouting = errors.Is(err, errWrongDrops)
	case errors.Is(err, errWrongDrops) && strategy.Drops:
		next.reusable = a.reusable
		next.tested.DropsTested = a.search.States()
		next.scouting = a.search.States() >= fewestTested || a.task.Waivers.Scout
	case errors.Is(err, errCycle):
		next.proved = a.out
		if !a.strategy.Fair && !a.borrowed {
			next.reusable = a.reusable
		}
	}
	if next.tables == nil {
		next.ranBefore = new(spec.Points)
	}
	return next
}

// hide returns the function that blanks what the attempt does not look at, or nil.
func (a *attempt) hide() func(spec.View) spec.View {
	if !a.strategy.Hide {
		return nil
	}
	return hider(a.task.Model, a.plan.classified...)
}
