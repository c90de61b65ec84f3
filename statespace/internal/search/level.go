package search

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"mcheck/statespace/internal/state/tables"
	"mcheck/statespace/internal/store/memory"
)

// A level is the work of judging and expanding the last level.
type level struct {
	search *Search
	work   *workList
	// keeps tells that the workers keep the level's edges, while there is room.
	keeps bool
	// judgeOnly is set once the search is known to end at this level. The rest
	// is still judged, so that which violations are found does not depend on timing.
	judgeOnly atomic.Bool
	narrow    atomic.Bool

	_           memory.Gap
	transitions atomic.Int64
	mu          sync.Mutex
	cause       error
}

// Advance judges and expands the last level. The search is over if it is then
// Finished or Halted, or after an error. What was found before an error stands.
func (s *Search) Advance(ctx context.Context) error {
	from, to := s.set.Level(s.Depth())
	gauges := s.config.Gauges
	gauges.Depth.Store(int64(s.Depth()))
	gauges.Frontier.Store(to - from)
	s.growing = true
	l := &level{search: s, work: newWorkList(from, to)}
	l.keeps = s.config.KeptBytes > 0 && s.keptStates == from
	for _, w := range s.workers {
		w.cursor.Detail = tables.Plain
		if l.keeps {
			w.cursor.Detail = tables.Labelled
		}
	}
	for l.work.left > 0 {
		l.work.paused.Store(false)
		if err := s.each(ctx, l.work, l.visit); err != nil {
			return err
		}
		if err := l.makeRoom(ctx); err != nil {
			return err
		}
	}
	if s.Halted() {
		return nil
	}
	if l.cause != nil {
		return l.cause
	}
	// Model code that was cut short may have made a resting state look busy.
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	size, err := s.set.Seal(ctx)
	if err != nil {
		return err
	}
	if l.keeps {
		s.sealKept(to)
	}
	s.Transitions += l.transitions.Load()
	s.Finished = size == 0
	for _, w := range s.workers {
		s.Add(w.cursor.Observed)
	}
	gauges.States.Store(s.States())
	return nil
}

// makeRoom does what the workers paused for.
func (l *level) makeRoom(ctx context.Context) error {
	s := l.search
	canSpill := s.config.Scratch != nil
	if narrow := l.narrow.Swap(false); narrow {
		s.fitLayout()
		allowance := int64(math.MaxInt64)
		if canSpill {
			allowance = s.allowance()
		}
		if err := s.set.Widen(ctx, s.layout.Words(), allowance); err != nil {
			return err
		}
	}
	if l.judgeOnly.Load() || !s.set.Exceeds(s.allowance()) {
		return nil
	}
	if !canSpill {
		return ErrMemory
	}
	return s.set.Spill(ctx)
}

func (l *level) visit(ctx context.Context, w *worker, c chunk) error {
	cursor := w.cursor
	cursor.Truncate(0, 0)
	words := l.search.layout.Words()
	count := len(c.Keys) / words
	for i := range count {
		key := c.Keys[i*words:][:words]
		w.rule.Load(key)
		if len(c.Notes) > 0 {
			cursor.Skip = c.Notes[i]
		}
		class, err := w.classes.ClassOf(ctx, cursor, w.rule.Resting())
		if err != nil {
			return err
		}
		if int(class) >= len(w.noted) || !w.noted[class] {
			l.note(w, class)
		}
		edges, end := cursor.Edges, len(cursor.Keys)
		if !l.judgeOnly.Load() && !l.search.passesOver(cursor) {
			w.rule.Expand()
		}
		if cursor.Err != nil || cursor.Overflow != nil {
			l.end(failure(cursor))
			// The cursor may yet have to trace a violation.
			cursor.Err = nil
			cursor.Overflow = nil
			cursor.Narrow = false
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		} else if cursor.Narrow {
			cursor.Narrow = false
			cursor.Truncate(edges, end)
			l.work.giveBack(span{c.first + int64(i), c.first + int64(count)})
			l.narrow.Store(true)
			l.work.paused.Store(true)
			break
		}
		if l.keeps {
			w.kept.add(key, class, edges, cursor)
		}
		// A state with a great many edges must not fill the memory with a chunk of them.
		if len(cursor.Keys) > 64*chunkWords {
			if err := l.flush(w, c.rank); err != nil {
				return err
			}
		}
	}
	return l.flush(w, c.rank)
}

// flush passes a worker's new keys to the set, and checks the limits.
func (l *level) flush(w *worker, rank int64) error {
	s, cursor := l.search, w.cursor
	defer cursor.Truncate(0, 0)
	defer w.kept.clearOpen()
	if l.judgeOnly.Load() {
		return nil
	}
	if l.keeps && s.hasRoomToKeep() {
		w.kept.close(cursor, &s.keptBytes)
	}
	l.transitions.Add(int64(cursor.Edges))
	if err := w.batch.Add(rank, cursor.Keys, cursor.Notes); err != nil {
		return err
	}
	known := s.set.Known()
	s.config.Gauges.States.Store(known)
	switch {
	case known > s.config.MaxStates:
		l.end(ErrStates)
	case s.heap() > s.config.Memory+3*slack:
		l.end(ErrMemory)
	case s.set.Exceeds(s.allowance()):
		l.work.paused.Store(true)
	}
	return nil
}

// note records the first state of a class that a worker meets.
func (l *level) note(w *worker, number uint32) {
	s := l.search
	w.noted = append(w.noted, make([]bool, max(0, int(number)+1-len(w.noted)))...)
	w.noted[number] = true
	class := s.Method.Classifier.Class(number)
	l.mu.Lock()
	defer l.mu.Unlock()
	if class.Err != nil {
		s.failedAt = s.Depth() + 1
		l.judgeOnly.Store(true)
		return
	}
	for instance, facts := range class.Facts {
		s.Note(instance, facts, s.Depth())
	}
	if slices.ContainsFunc(s.config.Fatal, class.Answers) {
		l.judgeOnly.Store(true)
	}
}

// end stops the expanding. Any other error outranks a limit.
func (l *level) end(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var overflow *Overflow
	isLimit := errors.Is(cause, ErrStates) || errors.Is(cause, ErrMemory) || errors.As(cause, &overflow)
	if l.cause == nil || !isLimit {
		l.cause = cause
	}
	l.judgeOnly.Store(true)
}
