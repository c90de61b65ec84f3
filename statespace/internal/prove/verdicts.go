package prove

import (
	"context"
	"errors"
	"slices"

	"mcheck/spec"
	"mcheck/statespace/internal/reduce/stepwise"
	"mcheck/statespace/internal/reduce/symmetry"
	"mcheck/statespace/internal/reduce/waiver"
	"mcheck/statespace/internal/search/classify"
	"mcheck/statespace/internal/search/cycles"
)

// judge fills in the outcome of a search that ended with the given error.
func (a *attempt) judge(ctx context.Context, ended error) error {
	if ended != nil && !isLimit(ended) {
		return ended
	}
	if a.sawAny(classify.Failing) {
		return a.predicateError()
	}
	err := a.lookForLastHangs(ctx, ended)
	a.describeSearch(ended != nil)
	if furthest := a.extent(); ended != nil && ctx.Err() != nil && furthest.states > a.out.States {
		// The search has only just begun again, which would say nothing of the work done.
		a.out.States, a.out.Transitions, a.out.Depth = furthest.states, furthest.transitions, furthest.depth
	}
	// The levels go when the graph is built, so paths in them come first.
	if err == nil {
		err = a.findPath()
	}
	var failure *evidence
	if err == nil {
		failure, err = a.findFailure()
	}
	if err == nil && ended == nil && a.search.Finished && !a.endsWithViolation() {
		err = a.conclude(ctx)
	}
	if err != nil && !isLimit(err) {
		return err
	}
	out := a.out
	if failure != nil && !out.Failed() {
		out.Claims[a.plan.assertions()].Verdict = Violated
		a.evidence[a.plan.assertions()] = *failure
	}
	out.Limit = AsLimit(errors.Join(ended, err))
	a.keepProved()
	if a.search == nil {
		return nil
	}
	if out.Limit != nil && a.task.Growth {
		out.Growth = a.growth()
	}
	out.Spilled = a.search.Spilled()
	if out.Finished {
		out.Received = a.tables.Messages()
		out.Reach = a.reach()
	}
	return a.buildTrace(ctx)
}

// endsWithViolation reports whether the search stopped for a violation, and so left its drops untested.
func (a *attempt) endsWithViolation() bool { return a.out.Failed() && !a.plan.keepGoing }

// describeSearch fills in what the states seen so far tell.
func (a *attempt) describeSearch(cutShort bool) {
	out := a.out
	for i, claim := range a.plan.Claims {
		out.Claims = append(out.Claims, ClaimOutcome{
			Verdict:     a.verdictSoFar(i),
			EverTrue:    a.sawAny(claim.ask(classify.P)...),
			TrueAtStart: a.isTrueAtStart(claim),
		})
	}
	out.Reductions = a.reductionsUsed()
	out.Differences = a.strategy.Differences
	out.Interchangeable = symmetry.Orbits(a.strategy.Swaps)
	s := a.search
	if s == nil {
		return
	}
	out.States = s.States()
	out.Transitions = s.Transitions
	out.Depth = s.Depth()
	out.Bounded = s.Blocked
	out.Bounds = s.Bounds
	out.EndsReturned = s.EndsReturned
	out.EndsWaiting = s.EndsWaiting
	if cutShort {
		// The level that the limit cut short counts too.
		out.States = max(out.States, a.config.Gauges.States.Load())
	}
}

func (a *attempt) isTrueAtStart(claim Claim) bool {
	if claim.Form != spec.Eventually || !a.sawAny(claim.ask(classify.P)...) {
		return false
	}
	firstFalse, found := a.earliest(claim.ask(^classify.P))
	return !found || a.search.First(firstFalse) > 0
}

// verdictSoFar returns the verdict on a claim that the states seen so far prove.
func (a *attempt) verdictSoFar(i int) Verdict {
	claim := a.plan.Claims[i]
	_, shown := a.evidence[i]
	switch {
	case claim.Skipped():
		return Skipped
	case claim.Form == spec.Reachable && a.sawAll(claim.ask(classify.P)):
		return Holds
	case claim.Form == spec.Reachable:
		return Unknown
	case shown || a.sawAny(a.refutations(claim)...):
		return Violated
	}
	return Unknown
}

// refutations returns the questions whose first answer is a state that violates a claim.
func (a *attempt) refutations(claim Claim) []classify.Question {
	if claim.Form != spec.Eventually {
		return claim.ask(refutation(claim.Form))
	}
	// A run that comes to rest before P has been true anywhere certainly still owes it.
	return slices.DeleteFunc(claim.ask(hang(claim.Form)), func(q classify.Question) bool {
		fulfilled := classify.Question{Instance: q.Instance, Facts: classify.P}
		return a.sawAny(fulfilled) && a.search.First(fulfilled) < a.search.First(q)
	})
}

// keepProved fills the gaps that a limit has left with what an earlier search proved.
func (a *attempt) keepProved() {
	if a.proved == nil {
		return
	}
	a.out.Bounds = a.out.Bounds.Union(a.proved.Bounds)
	for i, earlier := range a.proved.Claims {
		if claim := &a.out.Claims[i]; claim.Verdict == Unknown && earlier.Verdict == Holds {
			claim.Verdict = Holds
		}
	}
}

// forbiddenMarks returns those that must not lie on a cycle.
func (a *attempt) forbiddenMarks() (marks cycles.Marks) {
	if !a.plan.Liveness && a.task.Model.Capacity == 0 {
		return 0
	}
	if a.task.Waivers.InForce(waiver.ForgetOffCycles) {
		marks |= stepwise.Forgot
	}
	if a.task.Waivers.InForce(waiver.DropOffCycles) {
		marks |= stepwise.Dropped
	}
	return marks
}

// conclude decides what a finished search leaves open.
func (a *attempt) conclude(ctx context.Context) error {
	a.longWait = a.findLongWait()
	if err := a.concludeClaims(ctx); err != nil {
		return err
	}
	if a.longWait != nil {
		return a.longWait
	}
	if i := slices.IndexFunc(a.plan.Claims, a.isUntested); i >= 0 {
		return &Limit{Cause: NeverTested, Property: a.plan.Claims[i].Name}
	}
	return nil
}

// isUntested reports whether a monitor has met no event that could have violated it.
func (a *attempt) isUntested(claim Claim) bool {
	return claim.NeedsTest() && !claim.Skipped() && !a.sawAny(claim.ask(classify.Q|^classify.P)...)
}

// findLongWait returns the limit that keeps a property about rest from holding, or nil.
func (a *attempt) findLongWait() *Limit {
	for i, claim := range a.plan.Claims {
		if claim.Sees&spec.SeesRest == 0 || a.out.Claims[i].Verdict != Unknown {
			continue
		}
		return a.hiddenWait()
	}
	return nil
}

// hiddenWait returns the limit for a silent loop in the tables that does not count as waiting, or nil.
func (a *attempt) hiddenWait() *Limit {
	if p, found := a.tables.LongWait(); found {
		return &Limit{Cause: WaitTooLong, Process: p}
	}
	if p, found := a.tables.RuleLoop(); found {
		return &Limit{Cause: RuleLoop, Process: p}
	}
	return nil
}

func (a *attempt) concludeClaims(ctx context.Context) error {
	s := a.search
	if !s.Blocked {
		a.concludeSafety()
		if !a.plan.Liveness && !a.plan.Messages {
			return nil
		}
	}
	hurries := a.plan.Liveness && a.strategy.Stepwise && a.joinsSends()
	if hurries && !a.task.Waivers.Provided(waiver.EagerUnmixed, !a.tables.Mixes()) {
		return errMixed
	}
	analysis, err := a.analyse(ctx)
	if err != nil {
		return err
	}
	if analysis.Marks&a.forbiddenMarks() != 0 {
		return errMarkedCycle
	}
	// What holds within the capacity says too little if that has left out a whole kind of run.
	vacuous, err := a.vacuousCapacity(ctx, analysis)
	if err != nil {
		return err
	}
	if vacuous == nil {
		a.concludeSafety()
	}
	undecided, err := a.concludeLiveness(ctx, analysis, vacuous == nil)
	if err != nil {
		return err
	}
	if vacuous != nil {
		return vacuous
	}
	if err := a.countMessages(ctx, analysis); err != nil {
		return err
	}
	if undecided != nil {
		return undecided
	}
	return nil
}

func (a *attempt) analyse(ctx context.Context) (*cycles.Analysis, error) {
	s := a.search
	extent := cycles.Counts
	if a.plan.Liveness || s.Blocked {
		extent = cycles.Fairness
	}
	if a.plan.Liveness && s.Blocked {
		extent = cycles.DeadEnds
	}
	a.phase("building the graph")
	graph, arena, err := s.Graph(ctx, a.strategy.Stepwise && extent >= cycles.Fairness)
	if err != nil {
		return nil, err
	}
	a.phase("finding cycles")
	return cycles.Analyse(ctx, graph, arena, extent)
}

func (a *attempt) concludeSafety() {
	a.out.Finished = true
	for i, claim := range a.plan.Claims {
		switch verdict := &a.out.Claims[i].Verdict; {
		case *verdict != Unknown:
		case a.longWait != nil && claim.Sees&spec.SeesRest != 0:
		case a.isUntested(claim):
		case claim.Form == spec.Always:
			*verdict = Holds
		case claim.Form == spec.Reachable:
			*verdict = Violated
		}
	}
}

func (a *attempt) countMessages(ctx context.Context, analysis *cycles.Analysis) error {
	if !a.plan.Messages {
		return nil
	}
	count := a.search.StartSends() + analysis.Sends
	if analysis.Unbounded {
		count = Unbounded
	}
	a.out.Messages = &count
	if !a.task.Witness {
		return nil
	}
	lasso, err := analysis.Witness(ctx)
	if err != nil {
		return err
	}
	return a.buildWitness(ctx, lasso)
}
