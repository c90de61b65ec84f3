package search

// To make its graph, a search would have to expand every state again. Where an edge is dear, it
// keeps the edges of its first levels instead, as many levels as fit [Config.KeptBytes].

import (
	"slices"
	"sync/atomic"

	"mcheck/statespace/internal/search/cycles"
	"mcheck/statespace/internal/state/tables"
)

// A bundle is some expanded states with their edges.
type bundle struct {
	// sources has the keys of the states, and targets those of the edges. Each key has so many words.
	sources, targets []uint64
	words            int
	// states count their first edges from the start of the bundle.
	states []cycles.State
	labels []uint32
}

func (b *bundle) bytes() int64 {
	const stateBytes, bundleBytes = 16, 128
	return int64(8*(len(b.sources)+len(b.targets)) + stateBytes*len(b.states) + 4*len(b.labels) + bundleBytes)
}

// A keeper has the bundles of one worker.
type keeper struct {
	bundles []bundle
	// sealed counts the bundles of the levels that are whole.
	sealed int
	// open has the states whose edges are still in the cursor.
	open bundle
}

// add takes note of a state, whose edges are those of the cursor from the first on.
func (k *keeper) add(key []uint64, class uint32, first int, cursor *tables.Cursor) {
	k.open.sources = append(k.open.sources, key...)
	k.open.states = append(k.open.states, stateOf(class, first, cursor))
}

// close makes a bundle of the open states, and counts its bytes.
func (k *keeper) close(cursor *tables.Cursor, bytes *atomic.Int64) {
	made := bundle{
		sources: slices.Clone(k.open.sources), targets: slices.Clone(cursor.Keys), words: cursor.Layout.Words(),
		states: slices.Clone(k.open.states), labels: slices.Clone(cursor.Labels),
	}
	k.bundles = append(k.bundles, made)
	bytes.Add(made.bytes())
}

func (k *keeper) clearOpen() {
	k.open.sources = k.open.sources[:0]
	k.open.states = k.open.states[:0]
}

func (s *Search) hasRoomToKeep() bool { return s.keptBytes.Load() <= s.config.KeptBytes }

// sealKept ends a level whose states have numbers below end. It forgets the level's bundles unless they are all there.
func (s *Search) sealKept(end int64) {
	whole := s.hasRoomToKeep()
	if whole {
		s.keptStates = end
	}
	for _, w := range s.workers {
		if whole {
			w.kept.sealed = len(w.kept.bundles)
		}
		w.kept.bundles = slices.Delete(w.kept.bundles, w.kept.sealed, len(w.kept.bundles))
	}
}
