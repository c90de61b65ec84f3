package drops_test

import (
	"fmt"
	"slices"
	"testing"

	"mcheck/internal/automaton"
	"mcheck/statespace/internal/enginetest"
	"mcheck/statespace/internal/reduce/drops"
	"mcheck/statespace/internal/reduce/stepwise"
	"mcheck/statespace/internal/state/tables"
)

// A fixture is a model in which process 0 sends some messages to process 1.
type fixture struct {
	*testing.T
	*drops.Guesses
	cursor *tables.Cursor
	rule   tables.Rule
}

func newFixture(t *testing.T, messages, receiver string) *fixture {
	c := enginetest.Cursor(t, fmt.Sprintf(`
def sender(me):
    for message in %s:
        send(CW, message)
def receiver(me):%s
model([role("sender", sender, count = 1), role("receiver", receiver, count = 1)], public = {"x": 0})
`, messages, receiver))
	guesses := drops.New(c.Tables)
	return &fixture{T: t, Guesses: guesses, cursor: c, rule: stepwise.Options{Guesses: guesses}.Rule(c)}
}

// search visits every state, and lists the messages that are ever left in a queue.
func (f *fixture) search() (queued []string) {
	for _, key := range enginetest.Reach(f.T, f.cursor, f.rule) {
		f.rule.Load(key)
		for _, queue := range f.cursor.Describe(f.cursor.IDs).Nodes[1].Queues {
			for _, pair := range queue {
				queued = append(queued, f.cursor.System.Model.Inspect().Message(pair.Message).String())
			}
		}
	}
	slices.Sort(queued)
	return slices.Compact(queued)
}

// expect searches, and then tests the guesses.
func (f *fixture) expect(sound bool, queued ...string) {
	f.Helper()
	if got := f.search(); !slices.Equal(got, queued) {
		f.Errorf("the queued messages are %v, want %v", got, queued)
	}
	if got := f.Test([]*tables.Cursor{f.cursor}, nil); got != sound || f.cursor.Err != nil {
		f.Errorf("the guesses are sound: got %t, want %t: %v", got, sound, f.cursor.Err)
	}
}

// ballots waits for each of the messages 1 and 2 in turn, and skips any other.
const ballots = `
    for ballot in [1, 2]:
        while receive(CW) != ballot:
            pass
        me.x = ballot`

func TestAMessageThatStaysIgnoredIsNeverQueued(t *testing.T) {
	newFixture(t, "[0, 1]", ballots).expect(true, "1")
}

func TestAMessageThatIsHeededLaterIsKeptNextTime(t *testing.T) {
	f := newFixture(t, "[0, 2, 1]", ballots)
	f.expect(false, "1")
	f.Revise()
	f.expect(true, "1", "2")
}

func TestNewGuessesKnowWhatTheTablesRemember(t *testing.T) {
	f := newFixture(t, "[0, 2, 1]", ballots)
	f.expect(false, "1")
	f.Guesses = drops.New(f.cursor.Tables)
	f.rule = stepwise.Options{Guesses: f.Guesses}.Rule(f.cursor)
	f.expect(true, "1", "2")
}

func TestAGuessFailsOnlyOnceTheWayToItsHeedingIsTaken(t *testing.T) {
	f := newFixture(t, "[2, 1]", `
    while receive(CW) != 1:
        pass
    step()
    me.x = 1
    receive(CW)`)
	enginetest.Start(t, f.cursor, f.rule)
	if !f.Test([]*tables.Cursor{f.cursor}, nil) {
		t.Error("the guess fails before the receiver has moved")
	}
	f.expect(false, "1")
}

func TestAStateThatNoRunReachesRefutesNoGuess(t *testing.T) {
	newFixture(t, "[2]", ballots).expect(true)
}

func TestAPollIgnoresWhatLeadsWhereItsTimeOutLeads(t *testing.T) {
	newFixture(t, "[0, 1]", `
    while poll(CW) != 1 and poll(CW) != 1:
        pass`).expect(true, "1")
}

func TestAMessageThatWouldFailALaterStateIsKept(t *testing.T) {
	f := newFixture(t, "[0, 1]", `
    while receive(CW) != 1:
        pass
    while True:
        assert(receive(CW) != 0)`)
	f.expect(false, "1")
	f.Revise()
	f.expect(true, "0", "1")
}

// The test takes the messages 64 at a time.
func TestOneWrongGuessAmongManyIsFound(t *testing.T) {
	f := newFixture(t, "[choose(list(range(100, 200)) + [2]), 1]", ballots)
	f.expect(false, "1")
	f.Revise()
	f.expect(true, "1", "2")
}

func TestADropIsTestedInAllItsImages(t *testing.T) {
	// The second message to be sent has the next number, and is heeded.
	withNextLetter := func(drop drops.Drop) []drops.Drop {
		image := drop
		image.Letter = automaton.Arrival | automaton.Input(drop.Letter.Detail()+1)
		return []drops.Drop{drop, image}
	}
	f := newFixture(t, "[0, 1]", ballots)
	f.search()
	if f.Test([]*tables.Cursor{f.cursor}, withNextLetter) {
		t.Error("an image that is heeded passes the test")
	}
}
