package conform_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcheck/algorithms"
	"mcheck/conform"
	"mcheck/internal/run"
	"mcheck/simulate"
	"mcheck/spec"
	"mcheck/spec/actor"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func systemOf(t testing.TB, source string) *spec.System {
	path := filepath.Join(t.TempDir(), "m.star")
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	return must(run.SystemOf(must(algorithms.Load(path, nil)), nil))
}

func check(t testing.TB, system *spec.System, log string) *conform.Result {
	entries := must(conform.Read(t.Context(), system, "log", strings.NewReader(log)))
	return must(conform.Check(t.Context(), system, entries, conform.Options{Patience: 5000}))
}

// logOf takes lines such as `0 "a"`.
func logOf(lines ...string) (log string) {
	for _, line := range lines {
		process, event, _ := strings.Cut(line, " ")
		log += fmt.Sprintf(`{"process": %s, "event": %s}`+"\n", process, event)
	}
	return log
}

const chat = `
def node(me):
    count = 0
    while True:
        got = select(timeout = True)
        if got != None:
            emit(("receive", got[0], got[1]))
        else:
            to = choose(me.ports)
            count += 1
            emit(("send", to, count))
            send(to, count)

model(node, topology = "complete", size = 5)
`

func chatLines(length int) (lines []string) {
	random := rand.New(rand.NewPCG(1, 1))
	var counts [5]int
	var inboxes [5][]string
	for len(lines) < length {
		p := random.IntN(5)
		if inbox := inboxes[p]; len(inbox) > 0 && random.IntN(10) < 7 {
			i := random.IntN(len(inbox))
			lines = append(lines, inbox[i])
			inboxes[p] = slices.Delete(inbox, i, i+1)
			continue
		}
		to := (p + 1 + random.IntN(4)) % 5
		counts[p]++
		lines = append(lines, fmt.Sprintf(`%d ["send", %d, %d]`, p, to, counts[p]))
		inboxes[to] = append(inboxes[to], fmt.Sprintf(`%d ["receive", %d, %d]`, to, p, counts[p]))
	}
	return lines
}

func TestALineCostsOneStateAndTheWrongOneIsBlamed(t *testing.T) {
	system, lines := systemOf(t, chat), chatLines(1000)
	if r := check(t, system, logOf(lines...)); r.Verdict != conform.Fits || r.States != len(lines)+1 {
		t.Errorf("the log is %s after %d states", r.Verdict, r.States)
	}
	for _, i := range []int{0, 333, 700} {
		wrong := slices.Clone(lines)
		wrong[i] = strings.Replace(wrong[i], "]", "000]", 1)
		r := check(t, system, logOf(wrong...))
		if r.Verdict != conform.DoesNotFit || r.Line != i+1 || r.States != r.Matched+1 {
			t.Errorf("with line %d changed: %+v", i+1, r)
		}
		if r := check(t, system, logOf(slices.Insert(slices.Clone(lines), i, wrong[i])...)); r.Entry == nil || r.Line != i+1 {
			t.Errorf("with line %d added: %+v", i+1, r)
		}
	}
}

// expiring is a context that ends once it has been asked so many times.
type expiring struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (e *expiring) Err() error {
	if e.left.Add(-1) == 0 {
		e.cancel()
	}
	return e.Context.Err()
}

func TestALimitBlamesALineOnlyIfTheRunHasStalled(t *testing.T) {
	cutShort := func(system *spec.System, lines ...string) *conform.Result {
		entries := must(conform.Read(t.Context(), system, "log", strings.NewReader(logOf(lines...))))
		inner, cancel := context.WithCancel(t.Context())
		defer cancel()
		ctx := &expiring{Context: inner, cancel: cancel}
		ctx.left.Store(200)
		r := must(conform.Check(ctx, system, entries, conform.Options{}))
		if r.Verdict != conform.Incomplete || r.GaveUp || r.Matched == 0 {
			t.Fatalf("the limit did not fall within the search: %+v", r)
		}
		return r
	}
	if r := cutShort(systemOf(t, chat), chatLines(1000)...); len(r.Stalls) > 0 {
		t.Errorf("in a log that fits, line %d is blamed", r.Stalls[0].Line)
	}
	counters := systemOf(t, `
def node(me):
    count = 0
    while True:
        emit(count)
        count += 1
        poll(1 - me.index)
model(node, topology = "complete", size = 2)`)
	if r := cutShort(counters, `0 0`, `0 2`); len(r.Stalls) != 1 || r.Stalls[0].Line != 2 {
		t.Errorf("the stalls are %+v", r.Stalls)
	}
}

func TestALongQueueKeepsItsOrder(t *testing.T) {
	system := systemOf(t, `
def node(me):
    if me.index == 1:
        for count in range(100):
            send(0, count)
        send(2, "go")
    elif me.index == 2:
        send(0, receive(1))
    else:
        receive(2)
        while True:
            emit(receive(1))
model(node, topology = "complete", delay = "fifo")`)
	var lines []string
	for count := range 100 {
		lines = append(lines, fmt.Sprint("0 ", count))
	}
	if r := check(t, system, logOf(lines...)); r.Verdict != conform.Fits {
		t.Errorf("in order: %+v", r)
	}
	lines[50], lines[51] = lines[51], lines[50]
	if r := check(t, system, logOf(lines...)); r.Verdict != conform.DoesNotFit || r.Line != 51 {
		t.Errorf("out of order: %+v", r)
	}
}

func BenchmarkALongLogWithAWrongLine(b *testing.B) {
	lines := chatLines(100_000)
	lines[90_000] = strings.Replace(lines[90_000], "]", "000]", 1)
	system, log := systemOf(b, chat), logOf(lines...)
	for b.Loop() {
		if r := check(b, system, log); r.Line != 90_001 {
			b.Fatalf("line %d is blamed", r.Line)
		}
	}
}

func TestVerdicts(t *testing.T) {
	const late = `
def node(me):
    if me.index == 1:
        send(0, "a")
        return
    message = poll(1)
    emit("done")
    emit(message)
model(node, topology = "complete", size = 2, %s)`
	const counters = `
def node(me):
    count = 0
    while True:
        emit(count)
        count += 1
        %s
model(node, topology = "complete", size = 2)`
	const values = `
def node(me):
    emit((struct(a = 1, b = [2, 3]), {"k": None, 4: True}, set([(1, 2), (1, 3)]), "last"))
model(node, size = 1)`
	for _, c := range []struct {
		name, model string
		lines       []string
		want        conform.Verdict
	}{
		{"a message that comes later", fmt.Sprintf(late, ""), []string{`0 "done"`, `0 "a"`}, conform.Fits},
		{"one that never comes", fmt.Sprintf(late, ""), []string{`0 "done"`, `0 "b"`}, conform.DoesNotFit},
		{"no restart", fmt.Sprintf(late, ""), []string{`0 "done"`, `0 "done"`}, conform.DoesNotFit},
		{"a restart", fmt.Sprintf(late, "restarts = 1"), []string{`0 "done"`, `0 "done"`}, conform.Fits},
		{"a process that nobody hears", fmt.Sprintf(counters, ""), []string{`0 0`, `0 2`}, conform.DoesNotFit},
		{
			"one that might yet be heard", fmt.Sprintf(counters, "poll(1 - me.index)"),
			[]string{`0 0`, `0 2`}, conform.Incomplete,
		},
		{"a zero with a sign", fmt.Sprintf(counters, ""), []string{`0 -0`}, conform.Fits},
		{"a part of a struct and of a tuple", values, []string{`0 [{"a": 1}]`}, conform.Fits},
		{"a whole number with a point", values, []string{`0 [{"a": 1.0}]`}, conform.Fits},
		{"a part of a list", values, []string{`0 [{"b": [2]}]`}, conform.DoesNotFit},
		{"a field too many", values, []string{`0 [{"c": 1}]`}, conform.DoesNotFit},
		{"a string for a number", values, []string{`0 [{"a": "1"}]`}, conform.DoesNotFit},
		{"a part of a dict", values, []string{`0 [{}, {"k": null}]`}, conform.DoesNotFit},
		{"a set in any order", values, []string{`0 [{}, {"k": null, "4": true}, [[1], [1, 2]]]`}, conform.Fits},
		{"one item twice", values, []string{`0 [{}, {"k": null, "4": true}, [[1, 2], [1, 2]]]`}, conform.DoesNotFit},
	} {
		if got := check(t, systemOf(t, c.model), logOf(c.lines...)).Verdict; got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestLogsAsPeopleSaveThem(t *testing.T) {
	system := systemOf(t, "def node(me):\n    emit('é')\n    emit(1)\nmodel(node, size = 1)")
	plain := logOf(`0 "é"`, `0 1`)
	for name, log := range map[string]string{
		"joined files with marks": "\ufeff" + strings.Replace(plain, "\n", "\n\ufeff", 1),
		"CRLF and blank lines":    strings.ReplaceAll(plain, "\n", "\r\n \r\n"),
		"no last newline":         strings.TrimSpace(plain),
		"UTF-16":                  must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)),
	} {
		if r := check(t, system, log); r.Verdict != conform.Fits || r.Events != 2 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestOrders(t *testing.T) {
	system := systemOf(t, "def node(me):\n    emit(0)\n    emit(1)\nmodel(node, size = 1)")
	for _, orders := range [][2]string{
		{"9", "10"}, {"-10", "-9"}, {"1.5", "2"}, {"1798779752.000000001", "1798779752.000000002"},
		{`"09:59"`, `"10:00"`}, {"[1, 10]", "[2, 9]"}, {`"9"`, `"10"`}, {`["9.5"]`, `["10"]`},
		{`"2026-10-25T01:00:01.5Z"`, `"2026-10-25T01:00:01.55Z"`},
		{`"2026-10-25 02:59:00+02:00"`, `"2026-10-25 02:00:00+01:00"`},
	} {
		log := logOf(`0 1, "order": `+orders[1], `0 0, "order": `+orders[0])
		if check(t, system, log).Verdict != conform.Fits {
			t.Errorf("%s does not come before %s", orders[0], orders[1])
		}
	}
	for _, order := range []string{"true", `{"p0": 1}`, "[1, null]"} {
		_, err := conform.Read(t.Context(), system, "log", strings.NewReader(logOf(`0 0, "order": `+order)))
		if err == nil || !strings.HasPrefix(err.Error(), "log:1: an order is") {
			t.Errorf("the order %s gives %v", order, err)
		}
	}
}

func TestTheExampleProgram(t *testing.T) {
	const example = "../examples/commit-log/commit"
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("MCHECK_ALL_TOOLS") == "" {
		t.Skip(err)
	}
	system := must(run.SystemOf(must(algorithms.Load(example+".star", nil)), nil))
	checkRun := func(flags ...string) *conform.Result {
		folder := t.TempDir()
		must(exec.CommandContext(t.Context(), "python3", append([]string{example + ".py", folder}, flags...)...).Output())
		var log []conform.Entry
		for _, path := range must(filepath.Glob(filepath.Join(folder, "*"))) {
			text := bytes.NewReader(must(os.ReadFile(path)))
			log = append(log, must(conform.Read(t.Context(), system, filepath.Base(path), text))...)
		}
		return must(conform.Check(t.Context(), system, log, conform.Options{}))
	}
	if r := checkRun(); r.Verdict != conform.Fits || r.Events != 140 || r.Unreached != nil {
		t.Errorf("without the bug: %+v", r)
	}
	if r := checkRun("--bug"); r.Verdict != conform.DoesNotFit || r.Position() != "coordinator.jsonl:1" {
		t.Errorf("with the bug: %+v", r)
	}
}

// The register logs only what its clients ask and are told, so nearly all of a run is inferred.
func TestTheLogsOfARegisterFit(t *testing.T) {
	system := must(run.SystemOf(must(algorithms.Load("catalog:abd", nil)), nil))
	for seed := range uint64(6) {
		result := must(simulate.Run(t.Context(), system, simulate.Options{Seed: seed, Trace: true}))
		var log strings.Builder
		if err := conform.WriteLog(&log, result.Trace, system.Model); err != nil {
			t.Fatal(err)
		}
		if r := check(t, system, log.String()); r.Verdict != conform.Fits {
			t.Errorf("seed %d: %+v", seed, r)
		}
	}
}

// An echo adds one to a number, and sends it back.
type echo struct{}

func (echo) Start(env *actor.Env) error {
	if env.Index == 0 {
		env.Send(1, "0")
	}
	return nil
}

func (echo) Receive(env *actor.Env, from int, message string) error {
	number := actor.Decode[int](message)
	env.Emit(actor.Encode(map[string]int{"from": from, "got": number}))
	env.Send(from, actor.Encode(number+1))
	return nil
}

func (echo) Timer(*actor.Env, string) error { return nil }
func (echo) View() bool                     { return false }

func Example() {
	model := actor.NewModel(actor.Config[bool]{Name: "echo", Size: 2, New: func() actor.Object[bool] { return echo{} }})
	system := must(spec.NewSystem(model.Model, []int{1, 2}))
	log := must(conform.Read(context.Background(), system, "echo.jsonl", strings.NewReader(`
		{"process": 0, "event": {"got": 1}}
		{"process": 0, "event": {"got": 3}}
		{"process": 1, "event": {"got": 0}}
		{"process": 1, "event": {"got": 5}}`)))
	result := must(conform.Check(context.Background(), system, log, conform.Options{}))
	fmt.Println(result.Verdict, "at", result.Position(), result.Stalls[0].Could)
	// Output: does-not-fit at echo.jsonl:5 [struct(from = 0, got = 2)]
}

func TestAReplayThatIsCutShortIsWarnedOf(t *testing.T) {
	system := systemOf(t, `
model(lambda me: emit("a"), size = 1)
monitor("m", lambda state, index, event: fail("no"))`)
	// The search has time, and the replay has none.
	ctx, endGrace := run.WithGrace(t.Context(), 0)
	endGrace()
	entries := must(conform.Read(t.Context(), system, "log", strings.NewReader(logOf(`0 "a"`))))
	result := must(conform.Check(ctx, system, entries, conform.Options{}))
	if result.Verdict != conform.Fits || !strings.Contains(fmt.Sprint(result.Failures), "may be missing") {
		t.Errorf("got %+v", result)
	}
}
