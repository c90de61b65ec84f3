package transact_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"mcheck/spec"
	"mcheck/statespace/internal/enginetest"
	"mcheck/statespace/internal/reduce/symmetry"
	"mcheck/statespace/internal/reduce/transact"
	"mcheck/statespace/internal/state/tables"
)

var all = transact.Options{Walk: transact.DefaultWalk, Sends: true, Order: true, Drops: true, Cover: true}

func prepare(t *testing.T, text string, options transact.Options) (*tables.Cursor, *transact.Reduction, tables.Rule) {
	t.Helper()
	c := enginetest.Cursor(t, text)
	reduction, err := transact.New(c, options)
	if err != nil {
		t.Fatal(err)
	}
	return c, reduction, reduction.Rule(c)
}

func firstEdges(t *testing.T, text string, options transact.Options) []enginetest.Edge {
	t.Helper()
	c, _, rule := prepare(t, text, options)
	return enginetest.Edges(t, c, rule, enginetest.Start(t, c, rule).To)
}

// Process 0 waits for two of three votes. The last voter sends the given message.
const quorum = `
def process(me):
    if me.index > 0:
        send(0, %q if me.index == 3 else "vote")
        return
    voters = set()
    while len(voters) < 2:
        voter, message = select()
        if message == "vote":
            voters.add(voter)
    me.won = True
model(process, topology = "star", size = 4, public = {"won": False})
`

func TestAQuorumIsOneEdge(t *testing.T) {
	text := fmt.Sprintf(quorum, "vote")
	enginetest.ExpectShapes(t, firstEdges(t, text, all), "0? 0?")
	stepByStep := all
	stepByStep.Walk = 0
	enginetest.ExpectShapes(t, firstEdges(t, text, stepByStep), "0?", "0?", "0?")
}

func TestInterchangeableProcessesLeaveOneStateOfEachKind(t *testing.T) {
	options := all
	options.Walk = 0
	options.Swaps = []int{1, 2}
	c, _, rule := prepare(t, fmt.Sprintf(quorum, "vote"), options)
	// Process 0 has heard nobody, one voter or two.
	if states := enginetest.Reach(t, c, rule); len(states) != 3 {
		t.Errorf("got %d states", len(states))
	}
}

func TestASwapIsRefusedWhereTheProcessesDiffer(t *testing.T) {
	options := all
	options.Swaps = []int{1, 2}
	c, _, rule := prepare(t, fmt.Sprintf(quorum, "abstain"), options)
	rule.Start()
	if c.Err == nil {
		rule.Load(slices.Clone(c.Keys))
		rule.Expand()
	}
	var asymmetry *symmetry.Asymmetry
	if !errors.As(c.Err, &asymmetry) || !slices.Equal(asymmetry.Remaining, []int{1}) {
		t.Errorf("got %+v, want only processes 1 and 2 left", c.Err)
	}
}

const announces = `
def process(me):
    if me.index > 0:
        me.told = receive(0)
        return
    step()
    me.told = True
    for port in me.ports:
        send(port, True)
model(process, topology = "star", size = 3, crashes = 1, public = {"told": False})
`

func TestACrashCutsALoopOfSendsUnlessALaterOneCoversIt(t *testing.T) {
	enginetest.ExpectShapes(t, firstEdges(t, announces, all), "0 0 0", "0!", "1!", "2!")
	forLiveness := all
	forLiveness.Settle = true
	enginetest.ExpectShapes(t, firstEdges(t, announces, forLiveness), "0", "0 0", "0 0 0", "0!", "1!", "2!")
}

func TestEveryKindOfFaultHasAnEdge(t *testing.T) {
	options := all
	options.Cover = false
	for _, kind := range spec.FaultKinds {
		edges := firstEdges(t, `
def process(me):
    me.up = True
    send(CW, "m")
    receive(CW)
model(process, size = 2, public = {"up": False}, `+kind.Budget+" = 1)", options)
		strikes := func(edge enginetest.Edge) bool {
			return slices.ContainsFunc(edge.Moves, func(move spec.Move) bool { return move.Fault == kind.Fault })
		}
		if !slices.ContainsFunc(edges, strikes) {
			t.Errorf("no edge of %q has a %s", enginetest.Shapes(edges...), kind.Noun)
		}
	}
}

const heedsOneLater = `
def process(me):
    if me.index == 0:
        for message in ["late", "noise", "go"]:
            send(CW, message)
        return
    for awaited in ["go", "late"]:
        while receive(CW) != awaited:
            pass
        me.got = awaited
model(process, size = 2, public = {"got": None})
`

func TestOnlyTheMessagesThatAreHeededLaterAreKept(t *testing.T) {
	c, reduction, rule := prepare(t, heedsOneLater, all)
	if states := enginetest.Reach(t, c, rule); len(states) != 2 || reduction.Guesses.Test([]*tables.Cursor{c}, nil) {
		t.Fatalf("with every drop there are %d states, and the test should fail", len(states))
	}
	reduction.Revise()
	c.Load(make([]uint64, c.Layout.Words()))
	rule = reduction.Rule(c)
	start := enginetest.Start(t, c, rule)
	enginetest.ExpectShapes(t, []enginetest.Edge{start}, "0 0 0 1?")
	c.Load(make([]uint64, c.Layout.Words()))
	if states := enginetest.Reach(t, c, rule); len(states) != 3 || !reduction.Guesses.Test([]*tables.Cursor{c}, nil) {
		t.Errorf("with the noise dropped there are %d states, and the test should pass", len(states))
	}
}

// A search is saved when it meets a limit. A memo from half a test would make a resumed
// search trust the levels that it built with the wrong drop.
func TestATestOfDropsThatIsCutShortLeavesNoMemo(t *testing.T) {
	for allowed := 0; ; allowed++ {
		c, reduction, rule := prepare(t, heedsOneLater, all)
		enginetest.Reach(t, c, rule)
		memos, asked := len(c.Memos()), 0
		c.Limit = func(int64) error {
			asked++
			if asked > allowed {
				return errors.New("out of time")
			}
			return nil
		}
		sound := reduction.Guesses.Test([]*tables.Cursor{c}, nil)
		if learnt := len(c.Memos()) > memos; sound || learnt == (c.Err != nil) {
			t.Fatalf("after %d looks at the limit: sound %t, learnt %t, %v", allowed, sound, learnt, c.Err)
		}
		if c.Err == nil {
			return
		}
	}
}

func TestASystemSettlesOnlyIfThatIsAskedFor(t *testing.T) {
	const text = `
def process(me):
    send(CW, "hello")
    receive(CW)
    receive(CW)
model(process, size = 2)
`
	enginetest.ExpectShapes(t, firstEdges(t, text, all))
	forLiveness := all
	forLiveness.Settle = true
	c, _, rule := prepare(t, text, forLiveness)
	var resting []bool
	for _, state := range enginetest.Reach(t, c, rule) {
		rule.Load(state)
		resting = append(resting, rule.Resting())
	}
	if !slices.Equal(resting, []bool{false, false, true}) {
		t.Errorf("the states that rest are %v", resting)
	}
}

// All the outcomes have one effect. Those that have counted the note are left out, and no other.
func TestLeastReceiptsKeepEachOptionOfAWideChoice(t *testing.T) {
	options := all
	options.Least = true
	edges := firstEdges(t, `
def process(me):
    if me.index == 1:
        send(0, "note")
        return
    picked = choose(range(100))
    noted = poll(1) != None
    me.lit = True
    if not noted:
        receive(1)
    emit(picked)
model(process, topology = "star", size = 2, public = {"lit": False})
`, options)
	if len(edges) != 100 {
		t.Errorf("got %d edges", len(edges))
	}
}
