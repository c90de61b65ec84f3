// Package prove searches one arrangement of a model and judges its properties.
//
// A [Task] goes in and an [Outcome] comes out. The package knows nothing of
// other arrangements, of the layout of a store, or of how results are worded.
package prove

import (
	"context"
	"encoding/json"

	"mcheck/spec"
	"mcheck/statespace/internal/reduce/waiver"
	"mcheck/statespace/internal/search"
	"mcheck/statespace/internal/state/tables"
	"mcheck/statespace/internal/store/disk"
)

// A Task is the check of one arrangement.
type Task struct {
	Model *spec.Model
	IDs   []int
	Plan  *Plan

	// Literal switches off every reduction, and Without those that it names.
	Literal bool
	Without []string
	Waivers Waivers

	// Counterexample, Example and Witness ask for the traces of those names in
	// the [Outcome]. Growth asks for [Outcome.Growth].
	Counterexample, Example, Witness, Growth bool

	// First marks the first arrangement of a check, which is audited however small it is.
	First bool

	Workers int
	// Memory is the budget in bytes.
	Memory int64
	// Spill lets what exceeds the budget go to a temporary folder in SpillIn,
	// or in the system's own if that is empty.
	Spill   bool
	SpillIn string

	MaxStates int64
	MaxQueue  int

	// Tracing bounds the work of showing a violation. It outlasts the context of
	// the search, since a violation that was found before a limit stands.
	Tracing context.Context
	// Checkpoints may be nil.
	Checkpoints Checkpoints
	// Spares may be nil. Tasks that share it must differ only in their ids, limits and traces.
	Spares *Spares
	// Watcher may be nil.
	Watcher Watcher
}

// searchConfig describes a search within the task's limits.
func (t *Task) searchConfig(of *tables.Tables, prepare func(*tables.Cursor) (search.Method, error)) search.Config {
	return search.Config{
		Tables: of, Prepare: prepare, Gauges: &search.Gauges{},
		Workers: t.Workers, Memory: t.Memory, MaxStates: t.MaxStates, MaxQueue: t.MaxQueue,
	}
}

// Waivers let tests reach what a check seldom or never does.
type Waivers struct {
	// Waiver leaves out a side condition, which makes a reduction wrong.
	waiver.Waiver
	// Stepwise begins with the edges that are otherwise the last resort.
	Stepwise bool
	// Scout has scouts follow a wrong drop even in a small search.
	Scout bool
	// Unaudited lets a wrong pass stand.
	Unaudited bool
	// Walk, if it is not 0, bounds the walk of a transaction.
	Walk int
	// KeptBytes, if it is not 0, is the room for the edges that a search keeps.
	KeptBytes int64
}

// A Checkpoint, with the blobs that it refers to, is a search that can go on.
type Checkpoint struct {
	// Format is that of the store in which the search began. The record and the
	// blobs of a literal search of format 1 must still be understood.
	Format int `json:"format"`
	// States is the number of states that it holds.
	States int64 `json:"states"`
	// Record means something only to this package.
	Record json.RawMessage `json:"record"`
}

// Checkpoints keep the search of one arrangement.
type Checkpoints interface {
	// Latest returns the checkpoint to go on from, or nil.
	Latest() *Checkpoint
	// Blobs returns the database of the search in progress.
	Blobs() *disk.Blobs
	// Due reports whether it is time for a checkpoint.
	Due() bool
	// Save calls write, which puts its blobs, and then commits what that returns.
	Save(write func() (*Checkpoint, error)) error
	// Discard forgets the search in progress, and starts an empty database.
	Discard() error
}

// A Watcher follows the progress of a task.
type Watcher interface {
	// Phase is told what the task is doing, in a word or two.
	Phase(name string)
	// Watch is told of each search. Any goroutine may call read until stop is called.
	Watch(read func() Figures) (stop func())
}

// Figures describe a running search.
type Figures struct {
	States, Frontier int64
	Depth            int
	// Memory counts the bytes outside Go's heap, and Disk those in files.
	Memory, Disk int64
}

func figuresOf(config search.Config) Figures {
	gauges := config.Gauges
	f := Figures{States: gauges.States.Load(), Frontier: gauges.Frontier.Load(), Depth: int(gauges.Depth.Load())}
	if config.Scratch != nil {
		f.Disk += config.Scratch.Blobs.Written()
	}
	if config.Log != nil {
		f.Disk += config.Log.Written()
	}
	if arena := gauges.Arena.Load(); arena != nil {
		inMemory, onDisk := arena.Size()
		f.Memory += inMemory
		f.Disk += onDisk
	}
	return f
}
