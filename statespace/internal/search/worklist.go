package search

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"mcheck/statespace/internal/store/visited"
)

const (
	// chunkWords bounds the keys that a worker expands between checks of the limits.
	chunkWords = 256
	// A worker takes up to this many chunks at once. Long spans keep neighbours together.
	longestSpan = 1024
)

// A span is the states with numbers in [from, to).
type span struct{ from, to int64 }

// A workList hands out spans of states to workers, and can pause and go on.
type workList struct {
	mu     sync.Mutex
	spans  []span
	left   int64
	paused atomic.Bool
}

func newWorkList(from, to int64) *workList {
	list := &workList{}
	list.giveBack(span{from, to})
	return list
}

func (list *workList) giveBack(s span) {
	list.mu.Lock()
	defer list.mu.Unlock()
	if s.from < s.to {
		list.spans = append(list.spans, s)
		list.left += s.to - s.from
	}
}

// take takes less as the work runs out, so that workers finish together.
func (list *workList) take(chunkSize int64, workers int) (taken span, ok bool) {
	list.mu.Lock()
	defer list.mu.Unlock()
	if len(list.spans) == 0 || list.paused.Load() {
		return span{}, false
	}
	s := &list.spans[len(list.spans)-1]
	size := min(s.to-s.from, max(chunkSize/4+1, min(longestSpan*chunkSize, list.left/int64(4*workers))))
	taken = span{s.from, s.from + size}
	s.from = taken.to
	list.left -= size
	if s.from == s.to {
		list.spans = list.spans[:len(list.spans)-1]
	}
	return taken, true
}

// A chunk is some consecutive states.
type chunk struct {
	visited.States
	// first is the number of the first state.
	first int64
	// rank is the number of the first state of the worker's span. New states are ordered by it.
	rank int64
}

// A visitor does one worker's work on a chunk.
type visitor func(ctx context.Context, w *worker, c chunk) error

// each has the workers visit the listed states, until none is left or the list is paused.
func (s *Search) each(ctx context.Context, list *workList, visit visitor) error {
	s.ctx = ctx
	if len(s.workers) == 1 || list.left <= s.chunkSize()/4+1 {
		return s.work(ctx, s.workers[0], list, visit)
	}
	s.Shared = true
	return s.together(ctx, func(ctx context.Context, w *worker) error { return s.work(ctx, w, list, visit) })
}

// together gives a job to each worker that has had any work.
func (s *Search) together(ctx context.Context, job func(context.Context, *worker) error) error {
	if !s.Shared {
		return job(ctx, s.workers[0])
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, w := range s.workers {
		group.Go(func() error { return job(ctx, w) })
	}
	return group.Wait()
}

// chunkSize returns the number of states in a chunk.
func (s *Search) chunkSize() int64 { return int64(max(1, chunkWords/s.layout.Words())) }

func (s *Search) work(ctx context.Context, w *worker, list *workList, visit visitor) error {
	size := s.chunkSize()
	for {
		taken, ok := list.take(size, len(s.workers))
		if !ok {
			return nil
		}
		for rank := taken.from; taken.from < taken.to && !list.paused.Load(); {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			read, err := w.reader.Read(taken.from, min(taken.to, taken.from+size))
			if err != nil {
				return err
			}
			if err := visit(ctx, w, chunk{States: read, first: taken.from, rank: rank}); err != nil {
				return err
			}
			taken.from += int64(len(read.Keys) / s.layout.Words())
		}
		list.giveBack(taken)
	}
}
