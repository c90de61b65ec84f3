// Package hunt looks for a counterexample with many random runs, at sizes that no
// search finishes. It can find a violation. It never proves a property.
//
// A hunt is a sequence of batches of runs (batch.go). Each run draws a strategy
// (strategy.go), and some go on from where others showed something new (novelty.go).
// The first violation, in the order of the batches, is made short (shrink.go) and then
// replayed through package spec.
package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"mcheck/internal/run"
	"mcheck/internal/work"
	"mcheck/spec"
	"mcheck/spec/trace"
)

const (
	// DefaultTimeout ends a hunt that has no limit of its own.
	DefaultTimeout = time.Minute
	// DefaultWorkerMemory is what each worker has, unless all together would then pass 2 GiB.
	DefaultWorkerMemory = 512 << 20

	defaultMemory     = 2 << 30
	leastWorkerMemory = 2 * batchMemory
)

// Options direct a hunt. The zero value hunts for a minute on all cores.
type Options struct {
	// IDs is the one arrangement to try. If it is empty, the runs draw arrangements of
	// 1..[spec.Model.Size].
	IDs []int
	// Properties, if any, names the only properties to judge besides the assertions.
	Properties []string
	// Seed fixes the runs. A hunt that does not run out of time gives the same result
	// whatever its workers, memory or pool.
	Seed uint64
	// Plain makes only fresh runs that favour nothing, like those of package simulate.
	Plain bool

	// Runs, unless it is 0, ends the hunt after so many.
	Runs int64
	// Steps, unless it is 0, is the limit of every fresh run. Otherwise each draws its own.
	Steps int
	// MaxQueue ends a run at a longer queue. The default is 1024, or 2N if that is more.
	MaxQueue int
	// Timeout ends the hunt. If it and Runs are both 0, it is [DefaultTimeout].
	Timeout time.Duration

	// Workers defaults to the number of cores. There are fewer if Memory is too small for them.
	Workers int
	// Memory is about the most bytes that the workers hold together. The default is
	// 512 MiB for each, and at most 2 GiB. One worker needs 32 MiB.
	Memory int64
	// Pool, if set, makes the runs in place of the workers.
	Pool Pool

	// Progress, if set, is called a few times a second, one call at a time.
	Progress func(Progress)
}

// Progress is a running hunt's figures.
type Progress struct {
	Phase       Phase
	Elapsed     time.Duration
	Runs, Steps int64
	// States is as in [Result], for the batches that have ended.
	States int64
	// Shortest is the length of the best counterexample so far, while that is being shrunk.
	Shortest int
}

// A Phase is what a hunt is doing.
type Phase string

// The phases.
const (
	Hunting   Phase = "hunting"
	Shrinking Phase = "shrinking"
)

// A hunt is one call of [Run].
type hunt struct {
	model   *spec.Model
	n       int
	options Options
	claims  []spec.Property
	// origin is the number of steps with which every run begins, and which shrinking must keep.
	origin int
	// workers has those that are free. It is nil if there is a pool.
	workers chan *Worker
	tally   *tally
	meter   meter
}

// A meter has the figures of [Progress], for another goroutine to read.
type meter struct {
	runs, mergedSteps, states atomic.Int64
	// steps counts those of this process's workers as they go, in batches merged or not.
	steps atomic.Int64
	// shortest is 0 until the shrinking begins.
	shortest atomic.Int64
}

func (m *meter) setTally(t *tally) {
	states, _ := t.sample.estimate(0)
	m.states.Store(states)
	m.runs.Store(t.Runs)
	m.mergedSteps.Store(t.Steps)
}

func (m *meter) read(elapsed time.Duration) Progress {
	p := Progress{
		Phase:    Hunting,
		Elapsed:  elapsed,
		Runs:     m.runs.Load(),
		Steps:    max(m.mergedSteps.Load(), m.steps.Load()),
		States:   m.states.Load(),
		Shortest: int(m.shortest.Load()),
	}
	if p.Shortest > 0 {
		p.Phase = Shrinking
	}
	return p
}

// Run hunts until it has a counterexample, reaches a limit, or ctx ends.
func Run(ctx context.Context, model *spec.Model, options Options) (*Result, error) {
	h, err := newHunt(model, options)
	if err != nil {
		return nil, err
	}
	limited := ctx
	if timeout := h.options.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	stopReporting := work.Report(options.Progress, h.meter.read)
	defer stopReporting()
	if err := h.search(limited); err != nil {
		return nil, err
	}
	h.workers = nil // Their tables are no longer needed.
	result := h.result(limited)
	show := h.prove
	if h.tally.Finding == nil {
		show = h.showExample
	}
	if err := show(limited, result); err != nil {
		return nil, err
	}
	return result, nil
}

func newHunt(model *spec.Model, options Options) (*hunt, error) {
	if min(options.Runs, int64(options.Timeout), options.Memory) < 0 ||
		min(options.Workers, options.Steps, options.MaxQueue) < 0 {
		return nil, errors.New("a number of runs or workers, a limit or a size of memory cannot be negative")
	}
	system, err := run.SystemOf(model, options.IDs)
	if err != nil {
		return nil, err
	}
	claims, err := selectClaims(model, options.Properties)
	if err != nil {
		return nil, err
	}
	if options.Runs == 0 {
		options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	}
	h := &hunt{model: model, n: len(system.IDs), options: options, claims: claims}
	h.tally = &tally{summary: summary{Reached: map[[2]int]bool{}}, sample: newSample(), reachedIn: map[int]int64{}}
	if options.Pool == nil {
		h.hireWorkers()
	}
	return h, nil
}

// hireWorkers makes as many workers as are asked for and fit in the memory.
func (h *hunt) hireWorkers() {
	workers := int64(cmp.Or(h.options.Workers, runtime.GOMAXPROCS(0)))
	memory := cmp.Or(h.options.Memory, min(defaultMemory, workers*DefaultWorkerMemory))
	workers = max(1, min(workers, memory/leastWorkerMemory))
	h.workers = make(chan *Worker, workers)
	for range workers {
		w := NewWorker(h.model, memory/workers)
		w.counted = func(steps int64) { h.meter.steps.Add(steps) }
		h.workers <- w
	}
}

// selectClaims returns the claims with the given names, or all if there are none.
// The assertions are always among them, since any property may hold of processes that have failed.
func selectClaims(model *spec.Model, names []string) ([]spec.Property, error) {
	claims := model.Claims()
	for _, name := range names {
		if _, err := run.FindClaim(model, name); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return claims, nil
	}
	unwanted := func(p spec.Property) bool { return p.Name != spec.Assertions && !slices.Contains(names, p.Name) }
	return slices.DeleteFunc(claims, unwanted), nil
}

// job returns that of a batch. It may have all the runs that the merged batches have left.
func (h *hunt) job(number int64) job {
	o := &h.options
	j := job{Seed: o.Seed, Number: number, IDs: o.IDs, Properties: o.Properties, Plain: o.Plain}
	j.Steps, j.MaxQueue = o.Steps, o.MaxQueue
	if o.Runs > 0 {
		j.MaxRuns = o.Runs - h.tally.Runs
	}
	return j
}

// ended reports whether the merged batches have a finding, or all that was asked for.
func (h *hunt) ended() bool {
	return h.tally.Finding != nil || h.reachedAll() || h.options.Runs > 0 && h.tally.Runs == h.options.Runs
}

// exceeds reports whether a batch has more runs than are left.
func (h *hunt) exceeds(s *summary) bool {
	return h.options.Runs > 0 && h.tally.Runs+s.Runs > h.options.Runs
}

// traceOf shrinks a finding while ctx lasts, and replays it. The trace is nil if that passes a limit.
func (h *hunt) traceOf(ctx context.Context, found *finding) (short *finding, t *trace.Trace, err error) {
	short = h.shrink(ctx, found, func(steps int) { h.meter.shortest.Store(int64(steps)) })
	system, err := spec.NewSystem(h.model, short.IDs)
	if err != nil {
		return nil, nil, err
	}
	moves := run.Moves(h.model, short.Log)
	lasso := spec.Run{Prefix: moves[:short.Loop], Loop: moves[short.Loop:]}
	trimming, release := run.Outlast(ctx, run.TrimmingGrace)
	defer release()
	t, err = trace.Counterexample(system.WithContext(trimming), lasso, short.Property)
	if err != nil && run.Finishing(ctx).Err() == nil && !errors.Is(err, trace.ErrLongQueue) {
		return nil, nil, fmt.Errorf("the hunt's run for %s does not replay: %w", short.Property, err)
	}
	return short, t, nil
}

// prove makes the finding the result.
func (h *hunt) prove(ctx context.Context, result *Result) error {
	found := h.tally.Finding
	short, t, err := h.traceOf(ctx, found)
	if err != nil {
		return err
	}
	result.Verdict = Violated
	result.Property = short.Property
	for i, property := range result.Properties {
		if property.Name == short.Property {
			result.Properties[i].Verdict = Violated
		}
	}
	result.IDs = short.IDs
	result.Trace = t
	result.FoundSteps = len(found.Log)
	result.TraceSteps = len(short.Log)
	if t != nil {
		result.TraceSteps = len(t.Schedule)
	}
	return nil
}
