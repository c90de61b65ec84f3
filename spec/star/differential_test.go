package star_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"mcheck/spec"
)

// fields stands in for me in plain Starlark.
type fields struct{ *starlarkstruct.Module }

func (f fields) SetField(name string, v starlark.Value) error {
	f.Members[name] = v
	return nil
}

// starlarkModule runs text in Starlark's own interpreter.
func starlarkModule(
	t *testing.T,
	text string,
) (globals starlark.StringDict, thread *starlark.Thread, printed *[]string) {
	t.Helper()
	printed = new([]string)
	thread = &starlark.Thread{Print: func(_ *starlark.Thread, line string) { *printed = append(*printed, line) }}
	options := &syntax.FileOptions{Set: true, While: true, Recursion: true}
	globals, err := starlark.ExecFileOptions(
		options,
		thread,
		"test.star",
		text,
		starlark.StringDict{"struct": starlark.NewBuiltin("struct", starlarkstruct.Make)},
	)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return globals, thread, printed
}

// inStarlark returns what process(me) prints there.
func inStarlark(t *testing.T, text string) (lines []string, failed bool) {
	t.Helper()
	// Only an update changes a set in place there.
	text = regexp.MustCompile(`\b(s\d) \|= (.*)`).ReplaceAllString(text, "$1.update(list($2))")
	globals, thread, printed := starlarkModule(t, text)
	me := fields{
		&starlarkstruct.Module{
			Members: starlark.StringDict{
				"count":  starlark.MakeInt(0),
				"log":    starlark.NewList(nil),
				"hidden": starlark.NewList(nil),
			},
		},
	}
	_, err := starlark.Call(thread, globals["process"], starlark.Tuple{me}, nil)
	return *printed, err != nil
}

// runAlone returns the states of a process that takes only local steps and sends.
func runAlone(t *testing.T, model *spec.Model) []spec.State {
	t.Helper()
	process := newSystem(t, model, 1).Processes[0]
	var states []spec.State
	for state, err := process.Start(); ; state, err = process.Next(state, spec.Input{}) {
		if err != nil {
			t.Fatalf("%v\n%s", err, model.Source.Files[model.Source.Main])
		}
		states = append(states, state)
		if state.Action.Kind.Stopped() {
			return states
		}
	}
}

func output(states []spec.State) (printed []string, failure *spec.Error) {
	for _, state := range states {
		printed = append(printed, state.Printed...)
	}
	return printed, states[len(states)-1].Failure
}

func TestRandomProgramsAgreeWithStarlark(t *testing.T) {
	const programs = 1000
	for name, c := range map[string]struct {
		ending       string
		showSetOrder bool
	}{
		"without effects": {"def tick(): pass\n" +
			`model(process, private = {"count": 0, "log": [], "hidden": []})`, true},
		"suspended and resumed": {"def tick(): step()\n" + randomModel, false},
	} {
		t.Run(name, func(t *testing.T) {
			finished, suspensions := 0, 0
			for seed := range uint64(programs) {
				text := randomProgram(seed, c.showSetOrder)
				want, failed := inStarlark(t, text+"def tick(): pass\n")
				states := runAlone(t, load(t, text+c.ending))
				got, failure := output(states)
				if !slices.Equal(got, want) || failed != (failure != nil) {
					t.Fatalf(
						"seed %d:\n%s\ngot, with failure %v:\n%s\nwant, with failure %v:\n%s",
						seed,
						text,
						failure,
						strings.Join(got, "\n"),
						failed,
						strings.Join(want, "\n"),
					)
				}
				suspensions += len(states) - 1
				if !failed {
					finished++
				}
			}
			t.Logf("%d programs finished; %d suspensions", finished, suspensions)
			if finished < programs/2 || c.showSetOrder != (suspensions == 0) {
				t.Error("the programs do not test what they should")
			}
		})
	}
}

func TestLargeValuesWithinTheLimits(t *testing.T) {
	got, failure := output(runAlone(t, load(t, `
def process(me):
    grid = {(i, j): 0 for i in range(200) for j in range(200)}
    kinds = set([i % 3 for i in range(100000)])
    step()
    print(len(grid), len(kinds), len(sorted(range(100000))), len(set([1 << i for i in range(500)])))
model(process)`)))
	if want := "40000 3 100000 500"; failure != nil || got[0] != want {
		t.Errorf("got %q, %v; want %s", got, failure, want)
	}
}

func TestAdditionsToStarlark(t *testing.T) {
	for expression, want := range map[string]string{
		"sum([1, 2, True, False]), sum([[1], [2]], []), sum(())":       "4 [1, 2] 0",
		"max([], default = 7), min([3, 2], default = 7)":               "7 2",
		"(3 << 4000) >> 3999, 0 << (1 << 70)":                          "6 0",
		"rev(CW), rev(CCW) == CW, me.ports":                            `CCW True ("CW", "CCW")`,
		"CRASHED, CRASHED == 'CRASHED', CRASHED in set([CRASHED])":     "CRASHED False True",
		"nest(500) == nest(500), nest(500) < nest(501)":                "True True",
		"{nest(50): 1}[nest(50)], nest(50) in [nest(49), nest(50)]":    "1 True",
		"'ab'.elems(), (1 << 40) in range(1 << 41), getattr(me, 'id')": `["a", "b"] True 1`,
	} {
		got, failure := output(
			runAlone(
				t,
				load(t, "def nest(n): return (nest(n - 1),) if n else ()\nmodel(lambda me: print("+expression+"))"),
			),
		)
		if failure != nil || got[0] != want {
			t.Errorf("%s: got %q, %v; want %s", expression, got, failure, want)
		}
	}
}

func TestATableKeepsItsOrderAsItShrinks(t *testing.T) {
	printed, failure := output(runAlone(t, withBody(t, `
keys = [i * 7 % 100 for i in range(100)]
d, s = {k: -k for k in keys}, set(keys)
for i, k in enumerate(keys):
    assert(d.items() == [(k, -k) for k in keys[i:]] and list(s) == keys[i:])
    d.pop(k)
    s.remove(k)
print(d, s)`, "")))
	if failure != nil || !slices.Equal(printed, []string{"{} set([])"}) {
		t.Errorf("got %q, %v", printed, failure)
	}
}
