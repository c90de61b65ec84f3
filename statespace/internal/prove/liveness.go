package prove

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"mcheck/statespace/internal/reduce/waiver"
	"mcheck/statespace/internal/search"
	"mcheck/statespace/internal/search/classify"
	"mcheck/statespace/internal/search/cycles"
)

// concludeLiveness judges the liveness properties on the whole graph. Unless mayHold is
// true, it only looks for violations. It returns the limit that leaves one undecided, if any.
func (a *attempt) concludeLiveness(ctx context.Context, analysis *cycles.Analysis, mayHold bool) (*Limit, error) {
	var undecided *Limit
	suspected := false
	for i, claim := range a.plan.Claims {
		verdict := &a.out.Claims[i].Verdict
		if *verdict != Unknown || !claim.Form.IsLiveness() {
			continue
		}
		found, err := a.judgeLiveness(ctx, analysis, i)
		meetsBound := false
		if err == nil && found != Violated {
			meetsBound, err = a.meetsBound(ctx, analysis, claim)
		}
		switch {
		case errors.Is(err, errCycle):
			suspected = true
		case err != nil:
			return nil, err
		case meetsBound:
			undecided = cmp.Or(undecided, &Limit{Cause: UndecidedAtBound, Property: claim.Name})
		case found == Unknown && undecided == nil:
			undecided = &Limit{Cause: UndecidedPastCapacity, Property: claim.Name}
		case found == Violated || found == Holds && mayHold:
			*verdict = found
		}
	}
	if a.endsWithViolation() {
		return nil, nil
	}
	if suspected {
		return nil, errCycle
	}
	return undecided, nil
}

// judgeLiveness returns the verdict on one claim. It is unknown only under a capacity.
func (a *attempt) judgeLiveness(ctx context.Context, analysis *cycles.Analysis, i int) (Verdict, error) {
	hangs, err := a.findHang(ctx, a.search, analysis, i)
	if hangs || err != nil {
		return Violated, err
	}
	claim := a.plan.Claims[i]
	for _, instance := range a.judgedInstances(claim) {
		lasso, err := analysis.Find(ctx, violation(claim.Form, instance, a.search.Method.Classifier))
		if err != nil {
			return Unknown, err
		}
		if lasso == nil {
			continue
		}
		if a.strategy.Stepwise {
			run, err := a.search.Follow(ctx, *lasso)
			a.evidence[i] = evidence{run: run}
			return Violated, err
		}
		if a.task.Waivers.InForce(waiver.CyclesAreSuspect) {
			return Unknown, errCycle
		}
	}
	return a.lookPastCapacity(ctx, analysis, i)
}

// meetsBound reports whether a run can meet a bound while it owes a claim. The bound may then force
// progress that the real system lacks.
func (a *attempt) meetsBound(ctx context.Context, analysis *cycles.Analysis, claim Claim) (bool, error) {
	if a.search.Bounds == "" {
		return false, nil
	}
	classes := a.search.Method.Classifier
	for _, instance := range a.judgedInstances(claim) {
		meets, err := analysis.MeetsBound(ctx, violation(claim.Form, instance, classes))
		if meets && !imagesAgree(classes, instance) {
			return false, errImagesDisagree
		}
		if meets || err != nil {
			return meets, err
		}
	}
	return false, nil
}

// imagesAgree reports whether an instance of a claim reads the same in all images of each state. Otherwise
// a path may owe it in one image here and in another there, and so in none.
func imagesAgree(classes *classify.Classifier, instance int) bool {
	return !slices.ContainsFunc(classes.Classes(), func(c *classify.Class) bool { return c.Facts[instance].Disagree() })
}

// judgedInstances leaves out those that a pivot stands for.
func (a *attempt) judgedInstances(claim Claim) []int {
	if a.group == nil || !claim.Each {
		return claim.instances
	}
	var pivots []int
	for p, instance := range claim.instances {
		if a.group.Pivot(p) == p {
			pivots = append(pivots, instance)
		}
	}
	return pivots
}

// findHang looks in the graph of a search for a run that comes to rest while it owes a claim.
func (a *attempt) findHang(ctx context.Context, s *search.Search, analysis *cycles.Analysis, i int) (bool, error) {
	claim, classes := a.plan.Claims[i], s.Method.Classifier
	rests := func(class uint32) bool { return classes.Class(class).Resting }
	for _, instance := range a.judgedInstances(claim) {
		hangs := func(c *classify.Class) bool { return c.Facts[instance]&hang(claim.Form) != 0 }
		if !slices.ContainsFunc(classes.Classes(), hangs) {
			continue
		}
		lasso, err := analysis.FindRest(ctx, violation(claim.Form, instance, classes), rests)
		if err != nil {
			return false, err
		}
		if lasso == nil {
			continue
		}
		if !a.task.Waivers.Provided(waiver.LivenessAlike, imagesAgree(classes, instance)) {
			return false, errImagesDisagree
		}
		run, err := s.Follow(ctx, *lasso)
		if err != nil {
			return false, err
		}
		a.evidence[i] = evidence{run: run, rests: true}
		return true, nil
	}
	return false, nil
}

// Whether a resting state still owes a property can depend on the way there. That is decided
// during the search on a copy of its first levels, whenever it has grown to several times
// their size. The copy must be small enough for any memory budget.
//
// A large search also looks there for a cycle that would make it begin again with fairness labels.
const (
	hangSearchShare  = 4
	cycleSearchShare = 32
	largeSearch      = 10_000
	largestCopy      = 250_000
	copyMemory       = 48 << 20
)

// lookForHangs searches the first levels for a run that comes to rest while it owes a
// property. If last is true, the search will not grow any further.
func (a *attempt) lookForHangs(ctx context.Context, last bool) error {
	s := a.search
	var questions []classify.Question
	for i, claim := range a.plan.Claims {
		if claim.Form.IsLiveness() && a.verdictSoFar(i) == Unknown {
			questions = append(questions, claim.ask(hang(claim.Form))...)
		}
	}
	share, firstLevel := int64(cycleSearchShare), 0
	if first, found := a.earliest(questions); found {
		share, firstLevel = hangSearchShare, s.First(first)
	} else if last || questions == nil || !a.mayNeedLabels() {
		return nil
	}
	if s.States() > largeSearch {
		share = cycleSearchShare // Hangs are mostly shallow, and copies of a large search are dear.
	}
	most := min(largestCopy, s.States()/share)
	if last {
		most = largestCopy
	}
	depth := s.Depth()
	for depth >= 0 && s.StatesUpTo(depth) > most {
		depth--
	}
	tested := a.tested.HangsTested
	if depth < firstLevel || depth < tested {
		return nil
	}
	if !last && tested > 0 && s.StatesUpTo(depth) < hangSearchShare*s.StatesUpTo(tested-1) {
		return nil
	}
	if err := a.searchCopy(ctx, depth, !last && a.mayNeedLabels()); err != nil {
		return err
	}
	a.tested.HangsTested = depth + 1
	return nil
}

func (a *attempt) mayNeedLabels() bool {
	return !a.strategy.Stepwise && !a.strategy.Fair && a.search.States() > largeSearch
}

// lookForLastHangs is lookForHangs after a limit that leaves time for it.
func (a *attempt) lookForLastHangs(ctx context.Context, ended error) error {
	if ended == nil || ctx.Err() != nil || a.search == nil || a.search.States() == 0 {
		return nil
	}
	return a.lookForHangs(ctx, true)
}

// searchCopy searches the levels up to a depth again, since making a graph ends a search.
func (a *attempt) searchCopy(ctx context.Context, depth int, forCycles bool) error {
	config := a.task.searchConfig(a.tables, a.search.Method.Prepared)
	config.Workers = 1
	config.KeptBytes = min(a.keptBytes(), copyMemory/2)
	config.Memory = copyMemory + 2*a.tables.Bytes()
	config.MaxStates = largestCopy
	s, err := search.New(ctx, config, nil)
	defer s.Close() //nolint:staticcheck // A search is closed even after an error.
	for err == nil && s.Depth() < depth {
		err = s.Advance(ctx)
	}
	if err == nil {
		err = a.judgeCopy(ctx, s, forCycles)
	}
	if errors.Is(err, search.ErrMemory) {
		return nil // The whole graph will tell.
	}
	return err
}

func (a *attempt) judgeCopy(ctx context.Context, s *search.Search, forCycles bool) error {
	graph, arena, err := s.Graph(ctx, false)
	if err != nil {
		return err
	}
	extent := cycles.Counts
	if forCycles {
		extent = cycles.Fairness
	}
	analysis, err := cycles.Analyse(ctx, graph, arena, extent)
	suspected := false
	for i, claim := range a.plan.Claims {
		if err != nil || !claim.Form.IsLiveness() || a.verdictSoFar(i) != Unknown {
			continue
		}
		var hangs bool
		if hangs, err = a.findHang(ctx, s, analysis, i); hangs {
			forCycles = false // A violation is worth more than labels.
		}
		for _, instance := range a.judgedInstances(claim) {
			if err == nil && forCycles && !suspected {
				var lasso *cycles.Lasso
				lasso, err = analysis.Find(ctx, violation(claim.Form, instance, s.Method.Classifier))
				suspected = lasso != nil
			}
		}
	}
	if err == nil && forCycles && suspected {
		return errCycle
	}
	return err
}
