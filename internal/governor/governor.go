// Package governor holds a whole process to a budget of memory.
package governor

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"mcheck/internal/work"
)

// The process may take 64 MiB more than the budget. Of those, what is in use may take usedMargin, or
// finishingMargin while a result is finished. With the garbage and the runtime's own needs it may take
// totalMargin. The rest covers what is allocated between two looks.
const (
	usedMargin      = 32 << 20
	finishingMargin = 40 << 20
	totalMargin     = 44 << 20
	// leastBudget is the smallest for which the promise is made.
	leastBudget  = 64 << 20
	lookInterval = 10 * time.Millisecond
)

// A heap of a few megabytes would be collected all the time, which costs a small check a tenth of its speed.
const (
	smallHeap        = 16 << 20
	smallHeapPercent = 400
)

// Mapped counts the bytes of the anonymous mappings of all arenas, which Go's runtime does not see.
var Mapped atomic.Int64

// A Governor holds the whole process to a budget, by measuring it.
//
// A search can only estimate what its tables take, and knows nothing of the
// garbage that a model's code leaves. So the governor makes the collector work
// harder as the budget nears, and ends the work once what is in use passes it.
type Governor struct {
	budget int64
	// outerLimit is the runtime's memory limit before and after.
	outerLimit int64
	// outerPercent is the collector's percentage before and after.
	outerPercent int
	// heapLimit and percent are those that are set, and stop ends the looks.
	heapLimit int64
	percent   int
	stop      func()

	mu sync.Mutex
	// exceeded is called once the budget is passed, and overrun once the room to finish is used up too.
	exceeded, overrun func()
}

// Govern starts a governor. There should be only one at a time.
func Govern(budget int64) *Governor {
	g := &Governor{budget: max(budget, leastBudget), outerLimit: debug.SetMemoryLimit(-1)}
	g.outerPercent = debug.SetGCPercent(smallHeapPercent)
	g.percent = smallHeapPercent
	g.look()
	g.stop = work.Every(lookInterval, g.look)
	return g
}

// Stop ends the governor, and gives the collector its earlier limit back.
func (g *Governor) Stop() {
	g.stop()
	debug.SetMemoryLimit(g.outerLimit)
	debug.SetGCPercent(g.outerPercent)
}

type ceilingKey struct{}

// Guard returns a context that ends with the given cause if the budget is
// passed before the next call of Guard. It has a [Ceiling].
func (g *Governor) Guard(parent context.Context, cause error) (context.Context, context.CancelFunc) {
	ceiling, hit := context.WithCancelCause(context.Background())
	ctx, cancel := context.WithCancelCause(context.WithValue(parent, ceilingKey{}, ceiling))
	g.mu.Lock()
	defer g.mu.Unlock()
	g.exceeded = func() { cancel(cause) }
	g.overrun = func() { hit(cause) }
	return ctx, func() { cancel(nil) }
}

// Ceiling returns a context that ends when there is no memory left even to finish a result, for work
// that goes on after ctx has ended. It never ends, unless ctx comes from [Governor.Guard].
func Ceiling(ctx context.Context) context.Context {
	if ceiling, guarded := ctx.Value(ceilingKey{}).(context.Context); guarded {
		return ceiling
	}
	return context.Background()
}

func (g *Governor) look() {
	// Setting the limit stops the world, so it is set only when it changes.
	if wanted := min(g.outerLimit, max(totalMargin, g.budget+totalMargin-Mapped.Load())); wanted != g.heapLimit {
		g.heapLimit = wanted
		debug.SetMemoryLimit(wanted)
	}
	percent := g.outerPercent
	if percent >= 0 && liveHeap() < smallHeap {
		percent = max(percent, smallHeapPercent)
	}
	if percent != g.percent {
		g.percent = percent
		debug.SetGCPercent(percent)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.exceeded != nil && Exceeds(g.budget+usedMargin):
		g.exceeded()
		g.exceeded = nil
	case g.exceeded == nil && g.overrun != nil && Exceeds(g.budget+finishingMargin):
		g.overrun()
		g.overrun = nil
	}
}

// Exceeds reports whether the process has more than some bytes in use.
func Exceeds(bytes int64) bool {
	over := func() bool { return liveHeap()+Mapped.Load() > bytes }
	if !over() {
		return false
	}
	// The figure is that of the last collection, and much may have been dropped since.
	runtime.GC()
	return over()
}

// liveHeap returns what the last collection found in use.
func liveHeap() int64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return int64(live[0].Value.Uint64())
}

// Heap returns the bytes that Go's runtime holds.
func Heap() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
