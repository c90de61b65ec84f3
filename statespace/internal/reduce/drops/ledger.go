package drops

import (
	"maps"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"mcheck/internal/automaton"
	"mcheck/internal/automaton/intern"
	"mcheck/spec"
	"mcheck/statespace/internal/state/tables"
)

// A Drop is a letter that a process ignores in a local state.
type Drop struct {
	Process int
	Local   uint32
	Letter  automaton.Input
}

// Letters are tested in blocks, with a bit of a word for each.
const blockSize = 64

func blockOf(letter automaton.Input) (block uint32, bit uint64) {
	return letter.Detail() / blockSize, 1 << (letter.Detail() % blockSize)
}

func letterOf(block uint32, bit int) automaton.Input {
	return automaton.Arrival | automaton.Input(block*blockSize+uint32(bit))
}

// A ledger is what the tests have found out about one process.
type ledger struct {
	// later and earlier are the process's transitions, forwards and backwards.
	later, earlier graph
	// dropped has, for each block, the letters that may have been dropped on the way to a local state.
	dropped []map[uint32]uint64
	// changed has, for each block, the local states whose letters are yet to be passed on.
	changed [][]uint32
	// answers maps a local state and a block to what is known of those letters there.
	answers map[uint64]answer
}

type answer struct{ tested, heeded uint64 }

// Test reports whether each dropped message is ignored in every local state that the
// transitions taken so far lead to. If not, those that are not will be kept from now on,
// and the search must be done again. The search must be at rest, and an error is left in
// one of the cursors. Each of those tests one process at a time.
//
// Under symmetry a drop stands for its images too, which images lists with it. It may be nil.
func (g *Guesses) Test(cursors []*tables.Cursor, images func(Drop) []Drop) bool {
	if len(g.tables.Memos()) == 0 {
		return true
	}
	if images == nil {
		images = func(drop Drop) []Drop { return []Drop{drop} }
	}
	g.enterTransitions()
	g.enterDrops(images)
	// The test goes on past a wrong guess, so that one new search mends them all. And the
	// model's monitor sees what is run here, and must see the same in any order.
	heeds := make([]bool, len(g.ledgers))
	keepers := make([][]Drop, len(g.ledgers))
	var taken atomic.Int64
	testWith := func(c *tables.Cursor) {
		for p := int(taken.Add(1)) - 1; p < len(g.ledgers); p = int(taken.Add(1)) - 1 {
			heeds[p], keepers[p] = g.testProcess(c, p)
		}
	}
	var others sync.WaitGroup
	for _, c := range cursors[1:] {
		others.Go(func() { testWith(c) })
	}
	testWith(cursors[0])
	others.Wait()
	// A test that is cut short must leave no memo. The search would be saved with it, and a
	// resumed one would take the drop for one that it had never made.
	if slices.ContainsFunc(cursors, func(c *tables.Cursor) bool { return c.Err != nil }) {
		return false
	}
	g.keep(slices.Concat(keepers...), images)
	return !slices.Contains(heeds, true)
}

// testProcess reports whether process p heeds a letter that it has dropped, and lists the drops to take back.
func (g *Guesses) testProcess(c *tables.Cursor, p int) (heeds bool, keepers []Drop) {
	for block := range g.ledgers[p].dropped {
		t := tester{cursor: c, process: p, block: uint32(block), ledger: &g.ledgers[p]}
		if heeded := t.heededLater(); heeded != 0 {
			heeds = true
			keepers = append(keepers, t.keepers(heeded)...)
		}
	}
	return heeds, keepers
}

// enterTransitions adds the new transitions to the ledgers.
func (g *Guesses) enterTransitions() {
	transitions := g.tables.Transitions()
	for _, taken := range transitions[g.transitionsEntered:] {
		if taken.From == taken.To {
			continue
		}
		l := &g.ledgers[taken.Process]
		l.later.add(taken.From, taken.To)
		l.earlier.add(taken.To, taken.From)
		g.tables.Pool.Bytes.Add(32)
		for block, dropped := range l.dropped {
			if dropped[taken.From]&^dropped[taken.To] != 0 {
				l.changed[block] = append(l.changed[block], taken.From)
			}
		}
	}
	g.transitionsEntered = len(transitions)
}

// enterDrops adds the new drops to the ledgers.
func (g *Guesses) enterDrops(images func(Drop) []Drop) {
	memos := g.tables.Memos()
	for _, memo := range memos[g.memosEntered:] {
		drop := dropOf(memo)
		if memo.Kind != tables.Dropped || g.entered[drop] || g.isKept(drop) {
			continue
		}
		for _, image := range images(drop) {
			g.entered[image] = true
			g.ledgers[image.Process].enter(image)
		}
	}
	g.memosEntered = len(memos)
}

// keep remembers not to make some drops, nor their images.
func (g *Guesses) keep(drops []Drop, images func(Drop) []Drop) {
	listed := map[Drop]bool{}
	for _, drop := range drops {
		if listed[drop] || g.isKept(drop) {
			continue
		}
		for _, image := range images(drop) {
			listed[image] = true
			g.remember(tables.Kept, image)
		}
	}
}

func (l *ledger) enter(drop Drop) {
	block, bit := blockOf(drop.Letter)
	for len(l.dropped) <= int(block) {
		l.dropped = append(l.dropped, map[uint32]uint64{})
		l.changed = append(l.changed, nil)
	}
	l.dropped[block][drop.Local] |= bit
	l.changed[block] = append(l.changed[block], drop.Local)
}

// A tester tests one block of the letters of one process.
type tester struct {
	cursor  *tables.Cursor
	process int
	block   uint32
	ledger  *ledger
}

// heededLater returns the letters that some state heeds after another has dropped them.
func (t *tester) heededLater() (heeded uint64) {
	dropped := t.ledger.dropped[t.block]
	for _, local := range t.ledger.later.spread(dropped, t.ledger.changed[t.block]) {
		heeded |= t.heededAt(local, dropped[local])
	}
	t.ledger.changed[t.block] = nil
	return heeded
}

// keepers lists each local state that ignores one of some letters, but leads to a state
// that heeds it. It looks at all states, since the next search may come to any with that letter.
func (t *tester) keepers(letters uint64) (drops []Drop) {
	c := t.cursor
	heeders := map[uint32]uint64{}
	for local := range uint32(c.Automaton(t.process).States()) {
		if heeded := t.heededAt(local, letters); heeded != 0 {
			heeders[local] = heeded
		}
	}
	if c.Err != nil {
		return nil
	}
	ahead := maps.Clone(heeders)
	t.ledger.earlier.spread(ahead, slices.Sorted(maps.Keys(heeders)))
	for local, heededLater := range ahead {
		for rest := heededLater &^ heeders[local]; rest != 0; rest &= rest - 1 {
			letter := letterOf(t.block, bits.TrailingZeros64(rest))
			if at := c.Local(t.process, local); at.Action.Kind == spec.Upon || c.Offers(t.process, at, letter) {
				drops = append(drops, Drop{Process: t.process, Local: local, Letter: letter})
			}
		}
	}
	return drops
}

// heededAt returns those of some letters that a local state can receive or hear, and does not ignore.
func (t *tester) heededAt(local uint32, letters uint64) uint64 {
	c := t.cursor
	at := c.Local(t.process, local)
	if at.Action.Kind != spec.Receive && at.Action.Kind != spec.Upon {
		return 0
	}
	key := intern.Pair(local, t.block)
	known := t.ledger.answers[key]
	untested := letters &^ known.tested
	if untested == 0 {
		return known.heeded & letters
	}
	if known.tested == 0 {
		c.Pool.Bytes.Add(48)
	}
	for ; untested != 0; untested &= untested - 1 {
		bit := bits.TrailingZeros64(untested)
		letter := letterOf(t.block, bit)
		heeds := c.Offers(t.process, at, letter) && !t.ignores(at, letter)
		heeds = heeds || at.Action.Kind == spec.Upon && len(c.Automaton(t.process).Counts(at, letter)) > 0
		c.CheckLimit()
		if c.Err != nil {
			return 0
		}
		known.tested |= 1 << bit
		if heeds {
			known.heeded |= 1 << bit
		}
	}
	t.ledger.answers[key] = known
	return known.heeded & letters
}

// ignores adds no state to the tables, since no run may bring this letter to this
// state. For the same reason an error in the model only counts as heeding.
func (t *tester) ignores(at *tables.Local, letter automaton.Input) bool {
	locals := t.cursor.Automaton(t.process)
	after := func(input automaton.Input) (spec.Node, error) {
		if known := locals.Known(at, input); known != nil {
			return locals.Node(known), nil
		}
		return locals.Run(at, input)
	}
	found, err := after(letter)
	if err != nil {
		return false
	}
	if sameNode(found, locals.Node(at)) {
		return true
	}
	if at.Action.Timeout != spec.Early {
		return false
	}
	timedOut, err := after(automaton.Nothing)
	return err == nil && sameNode(found, timedOut)
}

func sameNode(a, b spec.Node) bool {
	return a.State.Key == b.State.Key && a.State.Action.Kind == b.State.Action.Kind && a.View() == b.View()
}
