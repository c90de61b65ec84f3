// Package trace turns runs into literal schedules, stores them, replays them
// and shows them.
//
// [FromRun] and [Counterexample] make a [Trace]. [Replay] checks one against its
// model and returns a [Playback], the only thing that can be exported, so nothing
// is shown that was not replayed. To show a file:
//
//	t, err := trace.Read(file)
//	model, err := star.Reload(t.Model, t.Source)
//	playback, err := trace.Replay(t, model)
//	err = playback.Export(os.Stdout, "text")
//
// People see steps numbered from 1. Position k is the state after k steps.
package trace

import (
	"slices"

	runs "mcheck/internal/run"
	"mcheck/spec"
	"mcheck/spec/trace/internal/replay"
)

// ErrLongQueue is wrapped by the error for a run with a queue that is too long to replay.
var ErrLongQueue = replay.ErrLongQueue

// A Trace is a literal schedule with all that it takes to replay it.
type Trace struct {
	// Model is the model's name.
	Model string
	IDs   []int
	spec.Settings
	// Property is the one that the schedule violates or, if it is of the form
	// [spec.Reachable], fulfils. If it is empty the trace claims nothing.
	Property string
	// Error claims instead that the schedule leads to an error in a predicate of Property.
	Error    bool
	Schedule spec.Schedule
	// Loop, if set, is the position in Schedule from which it repeats for ever.
	Loop *int
	// UnfairTimers lets the loop starve a timer of a Go object, as files of formats 1 and 2 do.
	UnfairTimers bool
	// Source is empty if the model has no text.
	Source spec.Source
}

// FromRun makes a run literal and replays it.
//
// With no property, the loop need not be admissible. If it keeps trying a port
// while it withholds one of its messages, no finite delay describes it, and the
// trace is a few rounds of the loop with no Loop set.
func FromRun(system *spec.System, run spec.Run, property string) (*Trace, error) {
	played, err := replay.FromRun(system, run, replay.Goal{Property: property})
	if err != nil {
		return nil, err
	}
	return traceOf(played), nil
}

// Counterexample is [FromRun] without the steps and faults that the violation does
// not depend on. It is never longer, and the same run always gives the same trace.
// If the system's context ends, the run is still replayed, and the trace is the shortest so far.
func Counterexample(system *spec.System, run spec.Run, property string) (*Trace, error) {
	patient := system
	if system.Context != nil {
		patient = system.WithContext(runs.Finishing(system.Context))
	}
	played, err := replay.FromRun(patient, run, replay.Goal{Property: property})
	if err != nil {
		return nil, err
	}
	played.System = system
	return traceOf(played.Trim()), nil
}

// CauseOfError is [Counterexample] for a run that leads to a state in which a
// predicate of the property fails with an error. The trace has Error set.
func CauseOfError(system *spec.System, run spec.Run, property string) (*Trace, error) {
	played, err := replay.FromRun(system, run, replay.Goal{Property: property, Error: true})
	if err != nil {
		return nil, err
	}
	return traceOf(played.Trim()), nil
}

// Empty returns the trace of no steps, which claims nothing.
func Empty(model *spec.Model, ids []int) *Trace {
	return &Trace{Model: model.Name, IDs: slices.Clone(ids), Settings: model.Settings, Source: model.Source}
}

func traceOf(played *replay.Playback) *Trace {
	t := Empty(played.System.Model, played.System.IDs)
	t.Property, t.Error = played.Goal.Property, played.Goal.Error
	t.Schedule, t.Loop = played.Schedule, played.Loop
	return t
}
