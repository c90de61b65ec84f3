package prove

import (
	"cmp"
	"context"
	"errors"

	"mcheck/spec"
	"mcheck/statespace/internal/reduce/drops"
	"mcheck/statespace/internal/reduce/symmetry"
	"mcheck/statespace/internal/reduce/transact"
	"mcheck/statespace/internal/reduce/waiver"
	"mcheck/statespace/internal/search"
	"mcheck/statespace/internal/search/classify"
	"mcheck/statespace/internal/state/tables"
	"mcheck/statespace/internal/store/disk"
)

// An attempt is one search of an arrangement by one strategy, and the judging of it.
type attempt struct {
	task     Task
	plan     *Plan
	system   *spec.System
	strategy strategy
	tested   testProgress
	// resumeFrom is nil for a search from the start.
	resumeFrom *search.Checkpoint
	// ranBefore has the points of the search up to its checkpoint, whose transitions are not all run again.
	// It is nil if the checkpoint does not tell.
	ranBefore *spec.Points
	// oneWorker overrides the task's number of workers.
	oneWorker bool
	// scouting is set if the attempt only tests the drops. See scout.go.
	scouting bool
	// furthest is the extent of the largest search that was given up for this one.
	furthest extent
	// proved is nil, or the outcome of an earlier search that left only liveness open.
	proved *Outcome

	// ownTables keeps the attempt from borrowing spare tables, and borrowed tells that it has.
	ownTables, borrowed bool

	reusable
	config search.Config
	search *search.Search

	out *Outcome
	// evidence has, by claim, a run that violates or reaches it.
	evidence map[int]evidence
	// longWait is set if the finished search may have overlooked a state of rest.
	longWait *Limit
}

// The reusable parts of an attempt serve the next one too, if only its drops or its labels change.
// They say which messages to keep, and save running the model's code and testing symmetry again.
type reusable struct {
	tables *tables.Tables
	method search.Method
	// reduction is nil unless the edges are transactions.
	reduction *transact.Reduction
	// guesses and group are nil unless the strategy has drops, and swaps.
	guesses *drops.Guesses
	group   *symmetry.Group
}

// An extent is how far a search has got.
type extent struct {
	states, transitions int64
	depth               int
}

// extent returns that of the attempt's search, or of an earlier one if that got further.
func (a *attempt) extent() extent {
	if a.search == nil || a.search.States() < a.furthest.states {
		return a.furthest
	}
	return extent{a.search.States(), a.search.Transitions, a.search.Depth()}
}

// A testProgress says when a search next stops for a test. Both tests cost about as much as
// the search so far, so they come at ever longer intervals. It is part of the store's format.
type testProgress struct {
	// DropsTested is the number of states at the last test of the drops.
	DropsTested int64 `json:"drops_tested"`
	// HangsTested is the number of levels that have been searched for hangs.
	HangsTested int `json:"hangs_tested"`
}

const (
	// fewestTested is the number of states below which drops are tested only at the end.
	fewestTested = 1000
	// testGrowth is the factor by which a search grows between two tests of its drops.
	testGrowth = 4
)

// run fills in the outcome. An error is the model's, or a reason to search again.
func (a *attempt) run(ctx context.Context) (err error) {
	task := &a.task
	a.out = &Outcome{IDs: task.IDs}
	a.evidence = map[int]evidence{}
	var earlier *search.Search
	if a.sharesTables() && !a.ownTables {
		earlier, err = a.borrow(ctx)
	}
	if a.tables == nil {
		a.tables, err = tables.New(a.searched().WithContext(ctx), a.hide())
	}
	if err != nil {
		return a.judge(ctx, err)
	}
	a.tables.Waiver = task.Waivers.Waiver
	a.config = task.searchConfig(a.tables, a.prepare)
	a.config.Fatal = a.plan.fatal
	a.config.Scout = a.scouting
	a.config.KeptBytes = a.keptBytes()
	if a.oneWorker {
		a.config.Workers = 1
	}
	if task.Checkpoints != nil && !a.scouting {
		a.config.Log = task.Checkpoints.Blobs()
	}
	if task.Spill {
		a.config.Scratch = disk.NewScratch(task.SpillIn)
		defer func() { err = errors.Join(err, a.config.Scratch.Close()) }()
	}
	if task.Watcher != nil {
		stop := task.Watcher.Watch(func() Figures { return figuresOf(a.config) })
		defer stop()
	}
	a.phase("loading")
	// The attempt must not hold the earlier search, or each would keep all before it in memory.
	config := a.config
	config.Earlier = earlier
	a.search, err = search.New(ctx, config, a.resumeFrom)
	defer a.search.Close()
	if err == nil && a.scouting {
		return a.scout(ctx)
	}
	if err == nil {
		err = a.explore(ctx)
	}
	return a.judge(ctx, err)
}

// Kept edges take at most this part of the memory budget, and this many bytes.
const (
	keptShare = 16
	mostKept  = 256 << 20
)

// keptBytes returns the room for the edges of a search. Only those of transactions are dear enough to keep.
func (a *attempt) keptBytes() int64 {
	if !a.plan.Liveness && !a.plan.Messages || a.strategy.Stepwise || a.scouting {
		return 0
	}
	return cmp.Or(a.task.Waivers.KeptBytes, min(mostKept, a.task.Memory/keptShare))
}

// explore runs the search until it is finished, or has decided enough.
func (a *attempt) explore(ctx context.Context) error {
	s, checkpoints := a.search, a.task.Checkpoints
	a.phase("searching")
	for !s.Finished {
		err := a.advance(ctx)
		if err == nil && a.hasDecided() {
			return nil
		}
		if err == nil && s.States() > a.task.MaxStates {
			err = search.ErrStates
		}
		if checkpoints != nil && (isLimit(err) || err == nil && checkpoints.Due()) {
			if err := checkpoints.Save(a.checkpoint); err != nil {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
	return a.testDrops(ctx)
}

// advance searches one more level, with the tests that are due.
func (a *attempt) advance(ctx context.Context) error {
	s := a.search
	// A wrong guess is best found early.
	if s.States() >= max(fewestTested, testGrowth*a.tested.DropsTested) {
		if err := a.testDrops(ctx); err != nil {
			return err
		}
		a.tested.DropsTested = s.States()
	}
	if err := s.Advance(ctx); err != nil || s.Halted() || s.Finished {
		return err
	}
	return a.lookForHangs(ctx, false)
}

// hasDecided reports whether the rest of the search could change nothing that was asked for.
func (a *attempt) hasDecided() bool {
	if a.search.Halted() {
		return true
	}
	open := a.plan.Messages || a.search.Finished
	for i, claim := range a.plan.Claims {
		verdict := a.verdictSoFar(i)
		if verdict == Violated && !a.plan.keepGoing {
			return true
		}
		open = open || !claim.Skipped() && (claim.Form != spec.Reachable || verdict != Holds)
	}
	return !open
}

func (a *attempt) testDrops(ctx context.Context) error {
	if a.task.Waivers.Provided(waiver.DropsStayIgnored, a.guesses == nil) {
		return nil
	}
	var images func(drops.Drop) []drops.Drop
	if a.group != nil {
		images = a.group.Drops
	}
	sound := false
	err := a.search.Use(ctx, func(cursors []*tables.Cursor) { sound = a.guesses.Test(cursors, images) })
	if err == nil && !sound {
		return errWrongDrops
	}
	return err
}

// earliest returns the question, of some, that the search could first answer with yes.
func (a *attempt) earliest(questions []classify.Question) (earliest classify.Question, found bool) {
	if a.search == nil || a.search.Firsts == nil {
		return earliest, false
	}
	for _, question := range questions {
		level := a.search.First(question)
		if level != search.Never && (!found || level < a.search.First(earliest)) {
			earliest = question
			found = true
		}
	}
	return earliest, found
}

func (a *attempt) sawAny(questions ...classify.Question) bool {
	_, found := a.earliest(questions)
	return found
}

func (a *attempt) sawAll(questions []classify.Question) bool {
	for _, question := range questions {
		if !a.sawAny(question) {
			return false
		}
	}
	return true
}

func (a *attempt) phase(name string) {
	if a.task.Watcher != nil {
		a.task.Watcher.Phase(name)
	}
}
