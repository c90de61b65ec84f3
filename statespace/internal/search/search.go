// Package search explores one system breadth first, in parallel. It knows
// neither the model's language nor which reductions are on.
//
// Workers share a level and meet at its end, so the set of states in each level
// does not depend on timing, though their order does.
package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"mcheck/internal/automaton/intern"
	"mcheck/statespace/internal/search/classify"
	"mcheck/statespace/internal/state/packing"
	"mcheck/statespace/internal/state/tables"
	"mcheck/statespace/internal/store/disk"
	"mcheck/statespace/internal/store/memory"
	"mcheck/statespace/internal/store/visited"
)

// A Method is how a search finds edges and judges states.
type Method struct {
	Rule       func(*tables.Cursor) tables.Rule
	Classifier *classify.Classifier
}

// Prepared is a [Config.Prepare] for a method that is ready.
func (m Method) Prepared(*tables.Cursor) (Method, error) { return m, nil }

// Config describes a search.
type Config struct {
	// Tables must be new if there is a checkpoint to go on from.
	Tables *tables.Tables
	// Prepare is called once the tables hold all that a checkpoint had.
	Prepare func(*tables.Cursor) (Method, error)
	// Earlier may be a search of the same tables, which has ended. Its workers' rules are used
	// again in place of new ones, with all that they remember.
	Earlier *Search
	// Fatal lists the questions that end the search at a level where the answer is yes.
	Fatal []classify.Question
	// Scout leaves out most states. See scout.go.
	Scout bool
	// KeptBytes is the room for edges that [Search.Graph] need not find again. With any, that must not ask for fairness.
	KeptBytes int64

	Workers int
	Memory  int64
	// Scratch takes what exceeds Memory. Without it, that ends the search with ErrMemory.
	Scratch *disk.Scratch
	// Log takes checkpoints. It may be nil.
	Log       *disk.Blobs
	MaxStates int64
	MaxQueue  int

	Gauges *Gauges
}

// Gauges show a running search to other goroutines.
type Gauges struct {
	States, Depth, Frontier atomic.Int64
	Arena                   atomic.Pointer[memory.Arena]
}

// The limits that end a search.
var (
	ErrStates = errors.New("too many states")
	ErrMemory = errors.New("too little memory")
)

// An Overflow is the error for a queue past Config.MaxQueue.
type Overflow tables.Queue

func (*Overflow) Error() string { return "a queue is too long" }

// A Search is a search in progress.
type Search struct {
	Findings
	Method Method
	// Shared tells whether several workers have ever shared a level.
	Shared bool

	config  Config
	layout  *packing.Layout
	arena   *memory.Arena
	set     *visited.Set
	workers []*worker
	// startKey is the first level's only state, and startSends counts the sends on the way there.
	startKey   []uint64
	startSends int64

	// ctx is that of the call in progress. growing is set if that may add to the tables.
	ctx     context.Context
	growing bool

	// meetings has, for each process of a scout, the first level of each local state with each letter.
	meetings   []intern.Memo
	scoutBytes atomic.Int64

	// The workers have kept the edges of the states with numbers below keptStates.
	keptStates int64
	keptBytes  atomic.Int64

	journal     *tables.Journal
	tableBlocks int
}

type worker struct {
	cursor  *tables.Cursor
	rule    tables.Rule
	classes *classify.Worker
	batch   *visited.Batch
	reader  *visited.Reader
	// noted flags the classes that the findings have taken in.
	noted []bool
	kept  keeper
	_     memory.Gap
}

// New returns a search that has reached its first state, or if there is a
// checkpoint all that that had. Close it even after an error.
func New(ctx context.Context, config Config, checkpoint *Checkpoint) (*Search, error) {
	s := &Search{
		config:  config,
		arena:   &memory.Arena{},
		layout:  packing.NewLayout(config.Tables.Components()),
		journal: config.Tables.Journal(),
		ctx:     ctx,
		growing: true,
	}
	if config.Scout {
		s.meetings = make([]intern.Memo, config.Tables.N())
	}
	if config.Earlier != nil {
		s.layout = config.Earlier.layout
	}
	config.Gauges.Arena.Store(s.arena)
	if checkpoint != nil {
		if err := s.restoreTables(checkpoint); err != nil {
			return s, err
		}
	}
	var err error
	if s.Method, err = config.Prepare(s.newCursor()); err != nil {
		return s, err
	}
	s.Findings = NewFindings(s.Method.Classifier.Instances())
	for i := range config.Workers {
		s.workers = append(s.workers, s.newWorker(i))
	}
	s.config.Earlier = nil
	if err := s.findStart(); err != nil {
		return s, err
	}
	if err := s.makeSet(); err != nil {
		return s, err
	}
	if checkpoint != nil {
		// A finding is of no use without the levels that lead to it.
		if err = s.set.Restore(ctx, checkpoint.Levels, s.allowance()); err == nil {
			s.Findings = checkpoint.clone()
		}
		return s, err
	}
	if err := s.workers[0].batch.Add(0, s.startKey, nil); err != nil {
		return s, err
	}
	_, err = s.set.Seal(ctx)
	return s, err
}

func (s *Search) newWorker(i int) *worker {
	w := &worker{classes: s.Method.Classifier.NewWorker()}
	if earlier := s.config.Earlier; earlier != nil {
		w.rule = earlier.workers[i].rule
		w.cursor = earlier.workers[i].cursor
		w.cursor.Limit = s.limit
		w.cursor.Observed = tables.Observations{}
		return w
	}
	w.cursor = s.newCursor()
	w.rule = s.Method.Rule(w.cursor)
	return w
}

func (s *Search) newCursor() *tables.Cursor {
	cursor := s.config.Tables.NewCursor(s.layout, s.config.MaxQueue)
	cursor.Limit = s.limit
	return cursor
}

// limit is what a cursor asks in the middle of its work.
func (s *Search) limit(edgeBytes int64) error {
	switch {
	case s.ctx.Err() != nil:
		return context.Cause(s.ctx)
	case s.growing && s.heap()+2*edgeBytes > s.config.Memory+3*slack:
		return ErrMemory
	}
	return nil
}

func (s *Search) makeSet() (err error) {
	config := visited.Config{Workers: s.config.Workers, Memory: s.config.Memory, Arena: s.arena, Log: s.config.Log}
	if scratch := s.config.Scratch; scratch != nil {
		config.Runs = scratch.Blobs
		if config.Log == nil {
			config.Log = scratch.Blobs
		}
	}
	if s.set, err = visited.New(config, s.layout.Words()); err != nil {
		return err
	}
	for _, w := range s.workers {
		w.batch = s.set.NewBatch()
		w.reader = s.set.NewReader()
	}
	return nil
}

func (s *Search) findStart() error {
	w := s.workers[0]
	for {
		s.start(w, tables.Labelled)
		if err := failure(w.cursor); err != nil {
			return err
		}
		if !w.cursor.Narrow {
			s.startKey = slices.Clone(w.cursor.Keys)
			s.startSends = int64(w.cursor.SendsOf(w.cursor.Labels[0]))
			return nil
		}
		w.cursor.Narrow = false
		s.fitLayout()
	}
}

// start makes the edge from the initial state the only one in a worker's cursor.
func (s *Search) start(w *worker, detail tables.Detail) {
	w.cursor.Detail = detail
	w.cursor.Truncate(0, 0)
	w.cursor.Load(make([]uint64, s.layout.Words()))
	for p := range w.cursor.N() {
		w.cursor.Enter(p, w.cursor.Initial(p))
	}
	w.rule.Start()
}

// failure returns what made a cursor's edges void, other than a narrow layout.
func failure(cursor *tables.Cursor) error {
	if cursor.Err == nil && cursor.Overflow != nil {
		return (*Overflow)(cursor.Overflow)
	}
	return cursor.Err
}

func (s *Search) fitLayout() {
	t := s.config.Tables
	for component := range t.Components() {
		s.layout.Fit(component, t.Size(component))
	}
}

// Use lends one cursor or more for work on the tables between two levels, and returns an error of theirs.
func (s *Search) Use(ctx context.Context, work func([]*tables.Cursor)) (err error) {
	s.ctx = ctx
	cursors := []*tables.Cursor{s.workers[0].cursor}
	for i := 1; s.Shared && i < len(s.workers); i++ {
		cursors = append(cursors, s.workers[i].cursor)
	}
	work(cursors)
	for _, cursor := range cursors {
		err = cmp.Or(err, cursor.Err)
		cursor.Err = nil
	}
	return err
}

// slack is the part of the tables that the budget does not have to cover.
const slack = 8 << 20

// heap returns what the tables take of the budget. The garbage collector lets
// the heap grow to twice what is in use.
func (s *Search) heap() int64 { return max(0, 2*(s.config.Tables.Bytes()+s.scoutBytes.Load())-slack) }

// allowance returns what the budget leaves for arrays. An eighth is kept back
// for buffers and caches.
func (s *Search) allowance() int64 {
	budget := s.config.Memory
	return max(budget/8, budget-budget/8-s.heap())
}

// States returns the number of states known to be reached.
func (s *Search) States() int64 {
	if s.set == nil {
		return 0
	}
	return s.set.Sealed()
}

// StatesUpTo returns the number of states in the levels up to a sealed one.
func (s *Search) StatesUpTo(level int) int64 {
	_, end := s.set.Level(level)
	return end
}

// Depth returns the number of the last level.
func (s *Search) Depth() int {
	if s.set == nil {
		return 0
	}
	return max(0, s.set.Levels()-1)
}

// Spilled reports whether anything went to disk for want of memory.
func (s *Search) Spilled() bool {
	_, onDisk := s.arena.Size()
	return onDisk > 0 || s.set != nil && s.set.Spilled()
}

// Halted reports whether a fatal question has been answered with yes, or a predicate has failed.
func (s *Search) Halted() bool {
	return s.Saw(classify.Failing) || s.Firsts != nil && slices.ContainsFunc(s.config.Fatal, s.Saw)
}

// Close frees the search's memory.
func (s *Search) Close() {
	s.arena.Close()
	for _, w := range s.workers {
		w.kept = keeper{}
	}
}
