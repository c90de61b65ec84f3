package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"mcheck/statespace/internal/search/cycles"
	"mcheck/statespace/internal/state/packing"
	"mcheck/statespace/internal/state/tables"
	"mcheck/statespace/internal/store/memory"
	"mcheck/statespace/internal/store/visited"
)

// ErrGraphSize means that a graph has too many states to number.
var ErrGraphSize = fmt.Errorf("liveness and MSGS are limited to %d states", cycles.MaxStates)

var errChanged = errors.New("a state has other edges than before; the processes must be deterministic")

// A graphBuilder fills in a graph. Each worker has its own, and all share used.
type graphBuilder struct {
	graph *cycles.Graph
	// used counts the edges that have their place in the graph.
	used *atomic.Int64
	// expanded is the number of the first state whose edges are not known.
	expanded int64
	words    int
	finder   *visited.Finder
	keys     []uint64
	found    []uint32
}

// Graph returns the edges with their labels. It expands again each state whose edges were not kept. Unless the search
// is finished, the states of the last level get no edges. Fairness asks for the labels that
// admissibility needs; without it the graph is of one process, and every cycle is fair.
//
// Past the memory budget the arrays are mapped from scratch files. Afterwards Follow still
// works, but nothing that reads levels does.
func (s *Search) Graph(ctx context.Context, fairness bool) (*cycles.Graph, *memory.Arena, error) {
	if s.States() > cycles.MaxStates {
		return nil, nil, ErrGraphSize
	}
	s.growing = false
	t := s.config.Tables
	g := &cycles.Graph{Processes: 1}
	if fairness {
		t.LabelReceipts()
		g.Processes = t.N()
		for p := range t.N() {
			if t.System.Byzantine(p) {
				g.Idlers = append(g.Idlers, p)
			}
		}
	}
	if err := s.allocate(ctx, g); err != nil {
		return nil, nil, err
	}
	expanded := s.States()
	if !s.Finished {
		expanded, _ = s.set.Level(s.Depth())
	}
	builders := map[*worker]*graphBuilder{}
	used := &atomic.Int64{}
	for _, w := range s.workers {
		w.cursor.Detail = tables.Labelled
		builders[w] = &graphBuilder{
			graph: g, used: used, expanded: expanded, words: s.layout.Words(), finder: s.set.NewFinder(),
		}
	}
	err := s.together(ctx, func(ctx context.Context, w *worker) error {
		return builders[w].addKept(ctx, w.kept.bundles[:w.kept.sealed])
	})
	if err == nil {
		err = s.each(ctx, newWorkList(s.keptStates, s.States()), func(ctx context.Context, w *worker, c chunk) error {
			return builders[w].add(ctx, w, c)
		})
	}
	if err != nil {
		return nil, nil, err
	}
	first, err := s.workers[0].reader.Read(0, 1)
	if err != nil {
		return nil, nil, err
	}
	g.Initial = first.Position
	t.Label(g)
	s.set.Close()
	return g, s.arena, nil
}

func (s *Search) allocate(ctx context.Context, g *cycles.Graph) error {
	create := noFiles
	if s.config.Scratch != nil {
		create = s.config.Scratch.Create
	}
	s.arena.Overflow(s.allowance(), create)
	positions, err := s.set.Index(ctx)
	if err != nil {
		return err
	}
	if g.States, err = memory.Make[cycles.State](s.arena, positions); err != nil {
		return err
	}
	g.Edges, err = memory.Make[cycles.Edge](s.arena, int(s.Transitions))
	return err
}

func (b *graphBuilder) add(ctx context.Context, w *worker, c chunk) error {
	cursor := w.cursor
	cursor.Truncate(0, 0)
	states := b.graph.States[c.Position:][:len(c.Keys)/b.words]
	for i := range states {
		w.rule.Load(c.Keys[i*b.words:][:b.words])
		class, err := w.classes.ClassOf(ctx, cursor, w.rule.Resting())
		if err != nil {
			return err
		}
		first := cursor.Edges
		if c.first+int64(i) < b.expanded {
			w.rule.Expand()
		}
		states[i] = stateOf(class, first, cursor)
	}
	if cursor.Err != nil {
		return cursor.Err
	}
	if cursor.Narrow {
		return errChanged
	}
	return b.addEdges(states, cursor.Keys, cursor.Labels)
}

// stateOf returns a state whose edges are those of the cursor from the first on.
func stateOf(class uint32, first int, cursor *tables.Cursor) cycles.State {
	return cycles.State{First: uint64(first), Count: uint32(cursor.Edges - first), Class: class}
}

// addKept empties the bundles into the graph.
func (b *graphBuilder) addKept(ctx context.Context, bundles []bundle) error {
	for i, kept := range bundles {
		bundles[i] = bundle{}
		err := b.addEdges(kept.states, b.widened(kept.targets, kept.words), kept.labels)
		if err == nil {
			err = b.find(b.widened(kept.sources, kept.words))
		}
		if err := errors.Join(err, context.Cause(ctx)); err != nil {
			return err
		}
		for j, position := range b.found {
			b.graph.States[position] = kept.states[j]
		}
	}
	return nil
}

// widened returns keys of so many words at the present length, until the next call.
func (b *graphBuilder) widened(keys []uint64, words int) []uint64 {
	b.keys = packing.Widen(b.keys[:0], keys, words, b.words)
	return b.keys
}

// addEdges gives the edges of some states their place in the graph, and points the states there.
func (b *graphBuilder) addEdges(states []cycles.State, targets []uint64, labels []uint32) error {
	end := b.used.Add(int64(len(labels)))
	if end > int64(len(b.graph.Edges)) {
		return errChanged
	}
	if err := b.find(targets); err != nil {
		return err
	}
	first := end - int64(len(labels))
	edges := b.graph.Edges[first:end]
	for i, target := range b.found {
		edges[i] = cycles.Edge{To: target, Label: labels[i]}
	}
	for i := range states {
		states[i].First += uint64(first)
	}
	return nil
}

// find sets found to the positions of some keys.
func (b *graphBuilder) find(keys []uint64) error {
	count := len(keys) / b.words
	b.found = slices.Grow(b.found[:0], count)[:count]
	if allFound := b.finder.Find(b.found, keys); !allFound {
		return errChanged
	}
	return nil
}

func noFiles(int64) (*os.File, error) { return nil, ErrMemory }
