package statespace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcheck/spec"
	"mcheck/statespace"
)

// subjects returns those of the caveats of one kind.
func subjects(result *statespace.Result, kind statespace.CaveatKind) (all []string) {
	for _, caveat := range result.Caveats {
		if caveat.Kind == kind {
			all = append(all, caveat.Subjects...)
		}
	}
	return all
}

// wantMissed checks that exactly the lines that end in "# missed" are unreached.
func wantMissed(t *testing.T, text string, result *statespace.Result) {
	t.Helper()
	if result.Verdict != statespace.Holds || len(result.Lines) == 0 {
		t.Fatalf("got %s, with %d lines", result.Verdict, len(result.Lines))
	}
	source := strings.Split(text, "\n")
	for _, line := range result.Lines {
		if code := source[line.Line-1]; line.Reached == strings.HasSuffix(code, "# missed") {
			t.Errorf("line %d is reached: %t: %s", line.Line, line.Reached, code)
		}
	}
	if got := subjects(result, statespace.LinesUnreached); !slices.Equal(got, result.Lines.Gaps()) {
		t.Errorf("the warning has %q, and the lines have %q", got, result.Lines.Gaps())
	}
}

func TestAReductionChangesNoLine(t *testing.T) {
	for name, text := range map[string]string{
		"only the test of a drop brings a message to a later state": `
def process(me):
    if me.index == 0:
        send(CW, "noise")
        send(CW, "go")
        return
    while receive(CW) != "go":
        pass
    while True:
        if receive(CW) == "noise":
            continue  # missed
model(process, size = 2, delay = "fifo")`,

		"a dropped message is ignored in another way later": `
def process(me):
    if me.index == 0:
        send(CW, "noise")
        receive(CW)
        send(CW, "go")
        return
    send(CW, "ready")
    while receive(CW) != "go":
        pass
    while True:
        if receive(CW) == "noise":
            continue
model(process, size = 2)`,

		"only a wrong guess at symmetry sends an image": `
def process(me):
    if me.index == 1:
        send(0, "hello")
    elif me.index == 0 and select()[0] == 2:
        step()  # missed
model(process, topology = "star")`,

		"a process polls, so the system is never idle": `
def process(me):
    while me.index == 0:
        poll(CW)
    if select(timeout = "idle") == None:
        step()  # missed
model(process, size = 2)
no_deadlock(may_wait = [0, 1])`,

		"an accurate time-out is looked at before it fires": `
def process(me):
    if select(timeout = "idle") == None:
        step()
model(process, size = 2)
no_deadlock()`,

		"a restart and a monitor": `
def process(me):
    if me.starts > 1:
        emit("third")  # missed
    me.starts += 1
    emit(me.starts)
def watch(state, index, event):
    if event == 2:
        return state
    if event == 3:
        fail("too many")
    if event == "Third":
        assert(state)  # missed
    return state
model(process, size = 1, restarts = 1, private = {"starts": 0}, durable = ["starts"])
monitor("m", watch)`,
	} {
		t.Run(name, func(t *testing.T) {
			reducedAndNot(t, func(t *testing.T, noReduce bool) {
				wantMissed(t, text, mustCheck(t, loadText(t, text), statespace.Options{NoReduce: noReduce}))
			})
		})
	}
}

// One line runs only in the last arrangements, and one in a step that leads to a known state.
const scatteredLines = `
def process(me):
    x = choose([0, 1])
    if x:
        x = 0
    send(CW, me.id)
    left = receive(CW)
    if me.index == 0 and me.id > left and me.id > 3:
        step()
    if left == me.id:
        step()  # missed
model(process, size = 4)`

func TestEveryWayToCheckFindsTheSameLines(t *testing.T) {
	load := func() *spec.Model { return loadText(t, scatteredLines) }
	// Without reductions there is no sample, which could make up for a line that was lost.
	for _, options := range []statespace.Options{{Workers: 1}, {Workers: 3}, {Pool: &localPool{load: load}}} {
		options.NoReduce = true
		options.SafetyOnly = true
		wantMissed(t, scatteredLines, mustCheck(t, load(), options))
	}

	stored := statespace.Options{NoReduce: true, IDs: []int{4, 3, 2, 1}, Store: t.TempDir(), MaxStates: 100}
	if cut := mustCheck(t, load(), stored); cut.Verdict != statespace.Incomplete || cut.Lines != nil {
		t.Fatalf("got %s, with the lines %v", cut.Verdict, cut.Lines)
	}
	stored.MaxStates = 0
	for range 2 { // The second check finds the store finished.
		result := mustCheck(t, load(), stored)
		if !result.Resumed {
			t.Error("the check did not resume")
		}
		wantMissed(t, scatteredLines, result)
	}
}

func TestOneCheckOfAModelKnowsNothingOfAnother(t *testing.T) {
	const text = `
def process(me):
    if me.n == 2:
        step()  # missed
model(process, size = 2)`
	model := loadText(t, text)
	if first := mustCheck(t, model, statespace.Options{}); first.Unreached != nil {
		t.Errorf("got %v", first.Unreached)
	}
	model.Size = 1
	wantMissed(t, text, mustCheck(t, model, statespace.Options{}))
}

func TestABudgetWithNothingToStrikeIsPointedOut(t *testing.T) {
	const text = `
def talker(me):
    send(ALL, "commit")
model([role("talker", talker, count = 1, reliable = %s), role("other", lambda me: %s)],
      topology = "star", crashes = 1, restarts = 1, lose = 1, duplicate = 1)`
	for _, c := range []struct{ reliable, other, want string }{
		{"True", "receive(0)", "[lose duplicate]"},
		{"True", "None", "[restarts lose duplicate]"},
		{"True", "send([], 1)", "[lose duplicate]"},
		{"False", "receive(0)", "[]"},
	} {
		reducedAndNot(t, func(t *testing.T, noReduce bool) {
			model := loadText(t, fmt.Sprintf(text, c.reliable, c.other))
			result := mustCheck(t, model, statespace.Options{NoReduce: noReduce})
			if got := fmt.Sprint(subjects(result, statespace.BudgetUnused)); got != c.want {
				t.Errorf("%+v: got %s", c, got)
			}
		})
	}
}

func TestAModelThatDoesMoreThanCompareIDsIsPointedOut(t *testing.T) {
	const text = `
def process(me):
    send(CW, me.id)
    left = receive(CW)
    me.best = max(me.id, left)
    %s
model(process, public = {"best": 0}, lose = 1)
always("p", lambda nodes: %s)`
	for _, c := range []struct {
		code, predicate string
		matter          bool
	}{
		{"me.id < left and send(CCW, (left, me.id * 2))", "all([n.best in (0, n.id) or n.best > n.id for n in nodes])", false},
		{"me.id % 4 < left % 4 and step()", "True", true},
		{"if left == me.id + 1: me.best = 0", "True", true},
		{"[0, 0, 0, 0][me.id] and step()", "True", true},
		{"pass", "all([n.best <= len(nodes) for n in nodes])", true},
	} {
		model := loadText(t, fmt.Sprintf(text, c.code, c.predicate))
		result := mustCheck(t, model, statespace.Options{})
		if got := subjects(result, statespace.IDsMatter); result.Verdict != statespace.Holds || (got != nil) != c.matter {
			t.Errorf("%+v: got %s, %q", c, result.Verdict, got)
		}
		given := mustCheck(t, model, statespace.Options{IDs: []int{1, 2, 3}})
		if got := subjects(given, statespace.IDsMatter); got != nil {
			t.Errorf("%+v: the given ids stand for no others, but got %q", c, got)
		}
	}
}

func TestAStrictCheckDoesNotPassWithAWarning(t *testing.T) {
	const text = `
def process(me):
    if me.n > %d:
        step()
model(process)
always("p", lambda nodes: True)`
	for limit, want := range map[int]statespace.Verdict{0: statespace.Holds, 9: statespace.Incomplete} {
		result, err := statespace.Check(t.Context(), loadText(t, fmt.Sprintf(text, limit)),
			statespace.Options{Strict: true})
		if err != nil || result.Verdict != want || (len(result.Warnings) > 0) != (want == statespace.Incomplete) {
			t.Errorf("got %+v, %v; want %s", result, err, want)
		}
	}
}

func TestAMisspeltStringIsWarnedOf(t *testing.T) {
	const model = `
MODE = param("mode", "fast1")
def process(me):
    me.role = "leader"
    me.slot = "slot%%d" %% me.index
    emit(("enter", 1))
def watch(state, index, event):
    if %s:
        fail("no")
def parse(line):
    return None if line["op"] == "Enter" else struct(process = 0, event = ("enter", 1))
model(process, size = 2, public = {"role": "follower", "slot": ""})
monitor("m", watch)
log_format(parse)
always("p", lambda nodes: %s) %s`
	for _, c := range []struct{ watched, claimed, comment, want string }{
		{`event == ("entr", 1)`, `True`, ``, `:8:18 entr enter`},
		{`event[0] in ["leave", "Enter"]`, `True`, ``, `:8:30 Enter enter`},
		{`False`, `nodes[0].role != "leadr"`, ``, `:15:44 leadr leader`},
		{`False`, `nodes[0].role != "leadr"`, `# pragma: no cover`, ``},
		{`event == "leader"`, `nodes[0].slot != "slot7" and MODE != "fast2"`, ``, ``},
		{`False`, `nodes[0].role not in set(["leadr"])`, ``, `:15:53 leadr leader`},
		{`False`, `MODE != "lead" and MODE not in ("slots", "slow")`, ``, ``},
		{`False`, `type(nodes[0].role + "init") != "int"`, ``, ``},
		{`False`, `"lead" in dict(lead = 1)`, ``, ``},
		{`False`, `"idle busy".split()[0] == "idle"`, ``, ``},
		{`False`, `"leader" + "-1" == "leader-1" and "%s-b" % "leader" == "leader-b"`, ``, ``},
	} {
		text := fmt.Sprintf(model, c.watched, c.claimed, c.comment)
		result := mustCheck(t, loadText(t, text), statespace.Options{Strict: true})
		got := strings.Join(subjects(result, statespace.Misspelt), " ")
		if !strings.HasSuffix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%v: the warning is of %q", c, got)
		}
		if holds := result.Verdict == statespace.Holds; holds != (c.want == "") {
			t.Errorf("%v: a strict check gives %s, and warns %q", c, result.Verdict, result.Warnings)
		}
	}
}
