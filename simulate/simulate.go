// Package simulate makes one seeded random run of a system, at sizes far past
// exhaustive search. A run can find a violation. It never proves a property.
package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"mcheck/internal/chronicle"
	"mcheck/internal/run"
	"mcheck/spec"
	"mcheck/spec/trace"
)

// Options direct a run. The same system and options always give the same run.
type Options struct {
	Seed uint64
	// Steps ends a run that has not ended by itself. It defaults to [DefaultSteps].
	Steps int
	// Crashes, if any, are the run's only crashes, whatever the model's budget.
	// All other faults in the budgets happen at random steps.
	Crashes []Crash
	// MaxQueue ends the run at a longer queue. It defaults to 1,024, or 2N if larger.
	MaxQueue int

	// Log, if set, is given each print, fault and failure as it happens.
	Log func(Entry)
	// Events adds every other step to the log, but for tries that find nothing.
	Events bool
	// Trace asks for [Result.Trace] even if nothing is violated, or the context ends.
	Trace bool
}

// A Crash stops the process with this index as the given step of the run,
// counting from 1, or sooner if nothing else is left to happen. Up to there, the
// run is the one that its seed gives with a later crash or none.
type Crash struct{ Process, Step int }

// DefaultSteps is enough for n processes that each send a few messages to or past
// every other.
func DefaultSteps(n int) int { return min(10_000+10*n*n, trace.MaxSteps) }

type (
	// A Result is the outcome of a run. Its fields are those of `mcheck run --json`: Model, IDs, Delay,
	// Seed, End, Reason, Violated, Properties, Waiting, Bounded, Steps and Messages. Final has what
	// properties see of the last state. Trace is the run as a replayed literal schedule. It is there
	// whenever [Options.Trace] is set, and after a violation unless the context ends first. A run
	// with a queue that is too long to replay has none.
	Result = chronicle.Result
	// A Waiter is a Process that waits for ever: For what, and At which line.
	Waiter = chronicle.Waiter
	// An Entry is one line of the merged log, with a Step, a Process, a Kind and a Text.
	Entry = chronicle.Entry
	// Kind is what an [Entry] tells of.
	Kind = chronicle.Kind
	// End is why a run ended.
	End = run.End
	// Verdict is what one run can tell of a property.
	Verdict = run.Verdict
	// A PropertyResult has the Name of a property and the Verdict on it.
	PropertyResult = run.PropertyResult
)

// The kinds of entry. [Event] is logged only with [Options.Events].
const (
	Print   = chronicle.Print
	Fault   = chronicle.Fault
	Failure = chronicle.Failure
	Event   = chronicle.Event
)

// The ends of a run.
const (
	// Quiet means that the system is at rest, as [spec.System.AtRest] defines it.
	Quiet = run.Quiet
	// Violation means that the last state violates a property, or is at rest and still owes one.
	Violation = run.Violation
	// Blocked is Quiet but for steps that the capacity or a bound does not allow.
	Blocked     = run.Blocked
	StepLimit   = run.StepLimit
	QueueLimit  = run.QueueLimit
	Interrupted = run.Interrupted
)

// The verdicts.
const (
	Violated = run.Violated
	// Reached is for a reachable property whose state the run passed.
	Reached = run.Reached
	// Unknown is for a property that this run did not decide.
	Unknown = run.Unknown
	// Skipped is for liveness in a run that did not come to rest.
	Skipped = run.Skipped
)

// Run makes one run that respects the delay mode, the capacity and the fault
// budgets. Every process, port and message gets its turn with probability 1.
// A cancelled ctx ends the run as [Interrupted]. The error of a predicate is a
// [mcheck/statespace.PredicateError], with a short run that leads to it.
func Run(ctx context.Context, system *spec.System, options Options) (*Result, error) {
	n := len(system.IDs)
	if options.Steps < 0 || options.MaxQueue < 0 {
		return nil, errors.New("a limit on steps or on queues cannot be negative")
	}
	options.Steps = cmp.Or(options.Steps, DefaultSteps(n))
	options.MaxQueue = cmp.Or(options.MaxQueue, max(1024, 2*n))
	system, err := withCrashes(system, options.Crashes)
	if err != nil {
		return nil, err
	}
	w := newWalker(ctx, system, options)
	result, err := w.walk()
	if err != nil {
		return nil, w.withCause(err)
	}
	if !options.Trace && result.End != Violation {
		return result, nil
	}
	moves, recorded := w.moves()
	if !recorded {
		return result, nil
	}
	if options.Trace {
		ctx = run.Finishing(ctx)
	}
	result.Trace, err = trace.FromRun(system.WithContext(ctx), moves, result.Violated)
	if err != nil && ctx.Err() == nil && !errors.Is(err, trace.ErrLongQueue) {
		return nil, fmt.Errorf("replaying the run: %w", err)
	}
	return result, nil
}
