package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mcheck/internal/run"
	"mcheck/spec"
	"mcheck/spec/trace"
	"mcheck/statespace/internal/search/classify"
	"mcheck/statespace/internal/search/cycles"
)

// Evidence is a run that violates a claim, or reaches it.
type evidence struct {
	run spec.Run
	// rests tells that the run ends in a resting state, and still needs its loop there.
	rests bool
	// system is set if the run is not one of the attempt's own system.
	system *spec.System
}

// A PredicateError is the error of a predicate, with the run that leads to it.
type PredicateError struct {
	Err error
	// Trace is nil if there was no time to find it.
	Trace *trace.Trace
}

func (e *PredicateError) Error() string { return e.Err.Error() }
func (e *PredicateError) Unwrap() error { return e.Err }

func (a *attempt) predicateError() error {
	a.phase("tracing")
	run, class, err := a.search.PathTo(a.task.Tracing, classify.Failing)
	if err != nil {
		classes := a.search.Method.Classifier.Classes()
		failing := slices.IndexFunc(classes, func(c *classify.Class) bool { return c.Err != nil })
		return &PredicateError{Err: classes[failing].Err}
	}
	failure := &PredicateError{Err: class.Err}
	// Only the property that fails has a trace that ends in an error.
	for _, property := range a.plan.classified {
		if cause, err := trace.CauseOfError(a.system.WithContext(a.task.Tracing), run, property.Name); err == nil {
			failure.Trace = cause
			break
		}
	}
	return failure
}

// firstViolated returns the violated claim to show, of those that pass a test, or -1. A check
// that stops at a violation prefers safety: a hang is often only the result of a failed process.
func (a *attempt) firstViolated(test func(i int) bool) int {
	first := -1
	for i, claim := range a.plan.Claims {
		if a.out.Claims[i].Verdict != Violated || !test(i) {
			continue
		}
		if a.plan.keepGoing || !claim.Form.IsLiveness() {
			return i
		}
		if first < 0 {
			first = i
		}
	}
	return first
}

// findPath finds the way to the first violation that the search has met, or else to a
// reachable property that was asked for by name.
func (a *attempt) findPath() error {
	if !a.task.Counterexample {
		return nil
	}
	i := a.firstViolated(func(int) bool { return true })
	if i < 0 && a.task.Example {
		i = a.out.firstWith(Holds)
	}
	if _, shown := a.evidence[i]; shown || i < 0 {
		return nil
	}
	claim := a.plan.Claims[i]
	questions := a.refutations(claim)
	if claim.Form == spec.Reachable {
		questions = claim.ask(classify.P)
	}
	question, _ := a.earliest(questions)
	a.phase("tracing")
	run, _, err := a.search.PathTo(a.task.Tracing, question)
	if err == nil {
		a.evidence[i] = evidence{run: run, rests: claim.Form.IsLiveness()}
	}
	return err
}

// findFailure returns the way to a failed process that no verdict tells of yet, or nil. The assertions
// are then skipped. They come second to the properties that were asked for, and so end no search.
func (a *attempt) findFailure() (*evidence, error) {
	if a.out.Failed() || !a.sawAny(a.plan.failure) {
		return nil, nil
	}
	if !a.task.Counterexample {
		return &evidence{}, nil
	}
	a.phase("tracing")
	run, _, err := a.search.PathTo(a.task.Tracing, a.plan.failure)
	if err != nil {
		return nil, err
	}
	return &evidence{run: run}, nil
}

// buildTrace makes a run literal and replays it: the first counterexample, or else the example.
func (a *attempt) buildTrace(ctx context.Context) (err error) {
	if !a.task.Counterexample || len(a.evidence) == 0 {
		return nil
	}
	ctx, release := run.Outlast(ctx, run.TrimmingGrace)
	defer release()
	isShown := func(i int) bool {
		_, shown := a.evidence[i]
		return shown
	}
	if i := a.firstViolated(isShown); i >= 0 {
		a.out.Counterexample, err = a.traceOf(ctx, i)
		return err
	}
	for i := range a.evidence {
		if a.out.Claims[i].Verdict == Holds {
			a.out.Example, err = a.traceOf(ctx, i)
		}
	}
	return err
}

func (a *attempt) traceOf(ctx context.Context, i int) (*trace.Trace, error) {
	shown, name := a.evidence[i], a.plan.Claims[i].Name
	system := a.system
	if shown.system != nil {
		system = shown.system
	}
	var err error
	if shown.system == nil {
		shown.run, err = a.completed(shown, a.plan.Claims[i])
	}
	var built *trace.Trace
	if err == nil {
		built, err = trace.Counterexample(system.WithContext(ctx), shown.run, name)
	}
	// If the trace is past a limit, the verdict stands without one.
	if err != nil && run.Finishing(ctx).Err() == nil && !errors.Is(err, trace.ErrLongQueue) {
		return nil, fmt.Errorf("internal error: the trace for %s does not replay: %w", name, err)
	}
	return built, nil
}

// stayResting completes a run that ends in a resting state with an admissible loop. A field that no
// judged property reads may change on the way.
func (a *attempt) stayResting(system *spec.System, path spec.Run) (spec.Run, error) {
	state, err := endOf(system, path.Prefix)
	if err != nil {
		return path, err
	}
	runner := run.New(run.NewTable(context.Background(), system.Model, run.ReadsPlace), run.NewJudge(system.Model, nil))
	runner.Records = true
	if err := runner.Resume(system.IDs, state); err != nil {
		return path, err
	}
	hide := a.hide()
	loop := runner.WaitUnseen(func(from, to *run.State) bool {
		hidden := hide != nil && hide(*runner.Table.View(from)) == hide(*runner.Table.View(to))
		return to.Action.Kind != spec.Emit && (from.View == to.View || hidden)
	})
	moves := run.Moves(system.Model, runner.Log)
	return spec.Run{Prefix: append(path.Prefix, moves[:loop]...), Loop: moves[loop:]}, runner.Err
}

func (a *attempt) buildWitness(ctx context.Context, lasso cycles.Lasso) error {
	run, err := a.search.Follow(ctx, lasso)
	if err == nil {
		run, err = a.remembered(run)
	}
	if err != nil {
		return err
	}
	a.out.Witness, err = trace.FromRun(a.system, run, "")
	if err != nil && !errors.Is(err, trace.ErrLongQueue) {
		return fmt.Errorf("internal error: the witness does not replay: %w", err)
	}
	return nil
}

// endOf returns the state that some moves lead to from the initial one.
func endOf(system *spec.System, moves []spec.Move) (*spec.Description, error) {
	state, err := system.Initial()
	for i := 0; i < len(moves) && err == nil; i++ {
		_, err = system.Take(state, moves[i])
	}
	return state, err
}
