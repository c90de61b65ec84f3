package simulate_test

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"mcheck/algorithms"
	"mcheck/simulate"
	"mcheck/spec"
	"mcheck/spec/star"
	"mcheck/spec/trace"
)

func place(t *testing.T, model *spec.Model, n int) *spec.System {
	t.Helper()
	var ids []int
	for id := range n {
		ids = append(ids, id+1)
	}
	system, err := spec.NewSystem(model, ids)
	if err != nil {
		t.Fatal(err)
	}
	return system
}

func load(t *testing.T, text string) *spec.System {
	t.Helper()
	model, err := star.Load(star.Config{Name: "test", Path: "test.star", Text: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return place(t, model, model.Size)
}

func burns(t *testing.T, n int) *spec.System {
	t.Helper()
	model, err := algorithms.Load("burns", nil)
	if err != nil {
		t.Fatal(err)
	}
	return place(t, model, n)
}

// run returns the log too, with each entry as "step process text".
func run(t *testing.T, system *spec.System, options simulate.Options) (result *simulate.Result, log []string) {
	t.Helper()
	options.Log = func(e simulate.Entry) { log = append(log, fmt.Sprint(e.Step, e.Process, " ", e.Text)) }
	result, err := simulate.Run(t.Context(), system, options)
	if err != nil {
		t.Fatal(err)
	}
	return result, log
}

const greeting = `
def process(me):
    if me.index == 0:
        print("hello")
        send(CW, "hi")
    else:
        me.heard = receive(CW)
        print("heard", me.heard)
model(process, size = 2, public = {"heard": None}, %s)
reachable("heard", lambda nodes: nodes[1].heard == "hi")
eventually("all-hear", lambda nodes: nodes[1].heard == "hi")
`

func TestTheLogMergesEveryProcess(t *testing.T) {
	system := load(t, fmt.Sprintf(greeting, ""))
	result, log := run(t, system, simulate.Options{})
	if got, want := strings.Join(log, "; "), "0 0 hello; 2 1 heard hi"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := fmt.Sprint(
		result.End,
		result.Properties,
	), "quiet[{heard reached} {all-hear unknown} {assertions unknown}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	_, log = run(t, system, simulate.Options{Events: true})
	want := `0 0 hello; 1 0 sends "hi" to p1 on CW; returns; ` +
		`2 1 receives "hi" from p0 on CW; heard = "hi"; returns; 2 1 heard hi`
	if got := strings.Join(log, "; "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASeedFixesTheRun(t *testing.T) {
	system := burns(t, 5)
	options := simulate.Options{Seed: 1, Events: true, Trace: true}
	first, log := run(t, system, options)
	if again, same := run(t, system, options); !reflect.DeepEqual(first, again) || !slices.Equal(log, same) {
		t.Error("one seed gave two runs")
	}
	options.Seed++
	if _, other := run(t, system, options); slices.Equal(log, other) {
		t.Error("two seeds gave one run")
	}
}

func TestAViolationIsLoggedOnceAndHasATrace(t *testing.T) {
	result, log := run(
		t,
		load(t, "def process(me):\n    step()\n    fail('no')\nmodel(process, size = 1)"),
		simulate.Options{},
	)
	if result.Violated != spec.Assertions || result.Trace == nil || len(result.Trace.Schedule) != 1 ||
		len(log) != 1 || !strings.Contains(log[0], "test.star:3") {
		t.Errorf("%+v, with the log %q", result, log)
	}
}

func TestAGivenCrashReplacesThatStepAndTheRandomCrashes(t *testing.T) {
	system := burns(t, 5)
	_, calm := run(t, system, simulate.Options{Events: true})
	for _, budget := range []int{0, 3} {
		system.Model.Crashes = budget
		result, log := run(
			t,
			system,
			simulate.Options{Events: true, Trace: true, Crashes: []simulate.Crash{{Process: 2, Step: 12}}},
		)
		at := slices.Index(log, "12 2 crashes")
		if at < 1 || !slices.Equal(log[:at], calm[:at]) || strings.Count(fmt.Sprint(log), "crashes") != 1 {
			t.Errorf("budget %d: %q", budget, log)
		}
		if result.Trace.Crashes != max(1, budget) || system.Model.Crashes != budget {
			t.Errorf(
				"budget %d became %d in the trace and %d in the model",
				budget,
				result.Trace.Crashes,
				system.Model.Crashes,
			)
		}
	}
}

func TestACrashAfterTheEndStillHappens(t *testing.T) {
	_, log := run(
		t,
		load(t, fmt.Sprintf(greeting, "")),
		simulate.Options{Crashes: []simulate.Crash{{Process: 0, Step: 1000}}},
	)
	if log[len(log)-1] != "3 0 crashes" {
		t.Error(log)
	}
}

func TestEachBudgetIsSpentAtRandom(t *testing.T) {
	for _, c := range []struct{ budget, text string }{
		{"crashes", "crashes"}, {"restarts", "1 restarts"}, {"restarts", "restarts before the code"},
		{"lose", "lost"}, {"duplicate", "duplicated"},
	} {
		budget, text := c.budget, c.text
		system, logs := load(t, fmt.Sprintf(greeting, budget+" = 1")), map[string]bool{}
		for seed := range uint64(20) {
			_, log := run(t, system, simulate.Options{Seed: seed})
			logs[fmt.Sprint(log)] = true
		}
		if len(logs) < 2 || !strings.Contains(fmt.Sprint(logs), text) {
			t.Errorf("%s: %v", budget, logs)
		}
	}
}

func TestBadCrashesAreRefused(t *testing.T) {
	for want, crashes := range map[string][]simulate.Crash{
		"indexes are 0 to 1": {{Process: 2}},
		"count from 1":       {{Step: -1}},
		"twice":              {{Step: 1}, {Step: 2}},
	} {
		_, err := simulate.Run(t.Context(), burns(t, 2), simulate.Options{Crashes: crashes})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHowARunEnds(t *testing.T) {
	for _, c := range []struct {
		body, settings string
		want           simulate.End
	}{
		{"poll(CW); step(); choose([1, 2])", "", simulate.Quiet},
		{`select(timeout = "idle")`, "", simulate.Quiet},
		{`select(timeout = "idle"); me.ticks += 1`, `private = {"ticks": 0}`, simulate.StepLimit},
		{"send(CW, 0)", "", simulate.QueueLimit},
		{"send(CW, 0)", "capacity = 2", simulate.Blocked},
		{"send(CW, 0); poll(CW)", "capacity = 50", simulate.StepLimit},
	} {
		system := load(t, fmt.Sprintf("def process(me):\n    while True: %s\nmodel(process, %s)", c.body, c.settings))
		if result, _ := run(t, system, simulate.Options{Steps: 200, MaxQueue: 50}); result.End != c.want {
			t.Errorf("%s: %s", c.body, result.Reason)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := simulate.Run(
		ctx,
		burns(t, 3),
		simulate.Options{},
	); err != nil ||
		result.End != simulate.Interrupted {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestARunAtRestThatOwesLivenessSaysWhoWaits(t *testing.T) {
	const source = `
def process(me):
    me.state = "asked"
    print("asking")
    step()
    me.state = "forgot"
    while me.index == 1 and poll(CCW) == None:
        pass
    receive(CW)
model(process, size = 2, public = {"state": None})
%s`
	for property, owed := range map[string]bool{
		`eventually("x", lambda nodes: nodes[0].state == "served")`:                                    true,
		`eventually("x", lambda nodes: nodes[0].state == "asked")`:                                     false,
		`eventually_always("x", lambda nodes: nodes[0].state == "asked")`:                              true,
		`leads_to("x", lambda nodes: nodes[0].state == "asked", lambda nodes: nodes[0].state == None)`: true,
		`leads_to("x", lambda nodes: nodes[0].state == None, lambda nodes: nodes[0].state == None)`:    false,
	} {
		result, log := run(t, load(t, fmt.Sprintf(source, property)), simulate.Options{})
		if (result.Violated == "x") != owed || len(log) != 2 {
			t.Errorf("%s: %+v, with the log %q", property, result, log)
		}
		want := "[{0 for a message on CW test.star:9} {1 for a message on CCW test.star:7}]"
		if owed && (fmt.Sprint(result.Waiting) != want || result.Trace.Loop == nil) {
			t.Errorf("%s: %+v", property, result)
		}
	}
}

func TestARunThatTheCapacityStrandsIsNotAtRest(t *testing.T) {
	result, _ := run(t, load(t, `
def process(me):
    for _ in range(3):
        send(CW, 0)
    me.done = True
    receive(CCW)
model(process, size = 2, capacity = 2, public = {"done": False})
eventually("done", lambda nodes: nodes[0].done)`), simulate.Options{})
	if result.End != simulate.Blocked || !result.Bounded || result.Violated != "" {
		t.Errorf("%+v", result)
	}
}

func TestARestartCanFallBetweenASendAndItsWrite(t *testing.T) {
	system := load(t, `
def process(me):
    if me.index == 0:
        while True:
            who, _ = select()
            if not me.voted:
                send(who, "granted")
                me.voted = True
    send(0, "vote for me")
    receive(0)
    me.leader = True
model(process, topology = "star", restarts = 1, public = {"leader": False},
      private = {"voted": False}, durable = ["voted"])
always("one-leader", lambda nodes: sum([n.leader for n in nodes]) <= 1)`)
	for seed := range uint64(300) {
		if result, _ := run(t, system, simulate.Options{Seed: seed}); result.Violated == "one-leader" {
			return
		}
	}
	t.Error("no run elected two")
}

func TestCancellingStopsTheCodeOfAModel(t *testing.T) {
	system := load(t, `
def process(me):
    while True:
        step()
        for i in range(100000):
            me.x += 1
model(process, size = 1, private = {"x": 0})`)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	result, err := simulate.Run(ctx, system, simulate.Options{})
	if err != nil || result.End != simulate.Interrupted || !strings.Contains(result.Reason, "time") {
		t.Errorf("%+v, %v", result, err)
	}
}

// Burns's processes poll for ever, so a blind scheduler would spend nearly every step on an empty poll.
func TestALargeRingWastesFewSteps(t *testing.T) {
	result, _ := run(t, burns(t, 1000), simulate.Options{})
	if result.End != simulate.Quiet || !result.Final[999].Elected || result.Steps > 4*result.Messages {
		t.Errorf("%s after %d steps and %d messages", result.End, result.Steps, result.Messages)
	}
}

func backlog(t *testing.T, length int, delay string) *spec.System {
	t.Helper()
	return load(t, fmt.Sprintf(`
def process(me):
    if me.index == 0:
        for i in range(%[1]d):
            send(CW, i)
        send(CCW, "go")
    else:
        receive(CCW)
        for i in range(%[1]d):
            if receive(CW) != i:
                me.in_order = False
        me.done = True
model(process, size = 2, delay = %q, public = {"done": False, "in_order": True})
always("unfinished", lambda nodes: not (nodes[1].done and nodes[1].in_order))`, length, delay))
}

func TestALongQueueIsNotCopiedForEachStep(t *testing.T) {
	for _, delay := range []string{"fifo", "any"} {
		var before, after runtime.MemStats
		system := backlog(t, 5000, delay)
		runtime.ReadMemStats(&before)
		result, _ := run(t, system, simulate.Options{MaxQueue: 5000, Steps: 20_000, Trace: true})
		playback, err := trace.Replay(result.Trace, system.Model)
		if err != nil {
			t.Fatal(err)
		}
		if err := playback.Export(io.Discard, "text"); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		if inOrder := result.End == simulate.Violation; inOrder != (delay == "fifo") {
			t.Errorf("under %s the run ends as %v", delay, result.End)
		}
		// One copy of the queue takes 100 kB on average.
		if perStep := (after.TotalAlloc - before.TotalAlloc) / uint64(result.Steps); perStep > 30_000 {
			t.Errorf("under %s a step allocates %d bytes", delay, perStep)
		}
	}
}

func TestAQueueThatIsTooLongToReplayDoesNotCostTheVerdict(t *testing.T) {
	result, _ := run(t, backlog(t, 10_001, "fifo"), simulate.Options{MaxQueue: 20_000, Steps: 30_000})
	if result.Violated != "unfinished" || result.Trace != nil {
		t.Errorf("%q is violated, and there is a trace: %v", result.Violated, result.Trace != nil)
	}
}
