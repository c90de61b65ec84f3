package statespace

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
)

const plainModel = `
def process(me):
    send(CW, 1)
    send(CW, 2)
    me.x = receive(CW)
    receive(CW)
model(process, size = 2, public = {"x": 0})
always("small", lambda nodes: nodes[0].x != 3)
eventually("set", lambda nodes: nodes[0].x != 0)
`

// storeOfRevision1 returns a store that tells of a pass of one state, whatever the model does.
func storeOfRevision1(t *testing.T, s *sample, options Options, change func(*totals)) string {
	options.Store = t.TempDir()
	c, err := newChecker(s.model, options)
	if err == nil {
		err = c.openStore()
	}
	if err != nil {
		t.Fatal(err)
	}
	c.totals.Arrangements, c.totals.States = 1, 1
	c.totals.Distribution = []Tally{{Arrangements: 1}}
	if change != nil {
		change(c.totals)
	}
	text, _ := json.Marshal(map[string]any{"tally": c.totals})
	if err := c.checkpointer.store.Commit(text); err != nil {
		t.Fatal(err)
	}
	if err := c.checkpointer.close(); err != nil {
		t.Fatal(err)
	}
	return options.Store
}

func TestOnlyWhatARevisionTouchesIsSearchedAgain(t *testing.T) {
	bounded := func(t *totals) { t.Bounded = true }
	for _, test := range []struct {
		old, new, because string
		options           Options
		stored            func(*totals)
	}{
		{old: "me.x = ", new: "me.x -= 1; me.x = "},
		{old: "size = 2", new: "size = 2, capacity = 2"},
		{old: "size = 2", new: "size = 2, capacity = 1", stored: bounded, options: Options{SafetyOnly: true}},
		{old: "size = 2", new: "size = 2, capacity = 1", stored: bounded, because: "past the capacity"},
		{old: "size = 2", new: "size = 2, lose = 1"},
		{old: "send(CW, 1)", new: "send(ALL, 1)"},
		{old: "model(process,", new: "def both(): send(ALL, 1)\nmodel(process, lose = 1,", because: "split a multicast"},
		{options: Options{Properties: []string{"small"}}},
		{
			options: Options{Properties: []string{"small"}}, because: "a failed process",
			stored: func(t *totals) { t.ProcessFailed = true },
		},
		{old: "me.x = ", new: "s = set(); s |= s; me.x = ", because: "read the model otherwise"},
		{old: "me.x = ", new: "s = 1 << 600; me.x = ", because: "read the model otherwise"},
		{old: "me.x = receive(CW)", new: "me.x = receive(CW) == True", because: "read the model otherwise"},
	} {
		s, options := loadText(t, strings.Replace(plainModel, test.old, test.new, 1)), test.options
		options.Store = storeOfRevision1(t, s, options, test.stored)
		got, err := Check(t.Context(), s.model, options)
		if err != nil && strings.Contains(test.new, "True") {
			continue // Only a new search can have met the error.
		}
		if err != nil {
			t.Fatalf("%+v: %v", test, err)
		}
		if got.Resumed != (test.because == "") || !strings.Contains(got.SearchedAgainBecause, test.because) {
			t.Errorf("%+v: got %+v", test, got)
		}
		if again, err := Check(t.Context(), s.model, options); err != nil || again.SearchedAgain != "" {
			t.Errorf("%+v: the next time, got %+v, %v", test, again, err)
		}
	}
}

func TestCommentsAndLayoutAreNoPartOfAStore(t *testing.T) {
	violated := strings.Replace(plainModel, "!= 3", "!= 2", 1)
	options := Options{Store: t.TempDir()}
	if _, err := Check(t.Context(), loadText(t, violated).model, options); err != nil {
		t.Fatal(err)
	}
	edited := loadText(t, "# A comment.\n"+strings.Replace(violated, "(CW, 1)", "(CW,\n  (1))", 1)).model
	got, err := Check(t.Context(), edited, options)
	if err != nil || !got.Resumed || !maps.Equal(got.Trace.Source.Files, edited.Source.Files) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Check(t.Context(), loadText(t, plainModel).model, options); err == nil {
		t.Error("the store serves other code too")
	}
}
