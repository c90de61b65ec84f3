package star_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcheck/spec"
	"mcheck/spec/star"
)

// firstProblem loads a model and follows one run of it, judging its predicates
// on the way. It returns the failure of a process, or the error that ends a check.
func firstProblem(text string, steps int) (failure *spec.Error, err error) {
	model, err := star.Load(star.Config{Name: "test", Text: []byte(text)})
	if err != nil {
		return nil, err
	}
	system, err := spec.NewSystem(model, []int{1, 2, 3}[:min(3, model.Size)])
	if err != nil {
		return nil, err
	}
	d, err := system.Initial()
	for step := 0; err == nil && step < steps; step++ {
		p := step % len(d.Nodes)
		state := d.Nodes[p].State
		if state.Failure != nil {
			return state.Failure, nil
		}
		for _, property := range model.Properties {
			if _, err := property.P(system.Views(d), 0); err != nil {
				return nil, err
			}
		}
		if step < 10 {
			model.Inspect().Public(state.Public)
			model.Inspect().Private(system.Self(p), state)
		}
		_, err = system.Apply(d, spec.Step{Process: p})
	}
	return nil, err
}

// samples returns the parts of a file of test data, padded to keep their lines.
func samples(t testing.TB, path string) []string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "---\n")
	line := 0
	for i, part := range parts {
		parts[i] = strings.Repeat("\n", line) + part
		line += strings.Count(part, "\n") + 1
	}
	return parts
}

// A line that ends in "### fails: PATTERN" stops its process. One that ends in
// "### error: PATTERN" ends the check.
var note = regexp.MustCompile(`### (error|fails): (.*)`)

func TestErrorsNameTheirLineAndCause(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.star")
	if len(paths) == 0 {
		t.Fatal("no test data")
	}
	for _, path := range paths {
		for _, text := range samples(t, path) {
			lines := strings.Split(text, "\n")
			line := slices.IndexFunc(lines, note.MatchString)
			want := note.FindStringSubmatch(lines[line])
			got, err := firstProblem(text, 2000)
			kind := "fails"
			if err != nil {
				kind = "error"
				got, _ = errors.AsType[*spec.Error](err)
			}
			switch {
			case got == nil:
				t.Errorf("%s:%d: got %v, want %s", path, line+1, err, want[0])
			case kind != want[1] || got.Position.Line != line+1 || got.SourceLine != lines[line] ||
				!regexp.MustCompile(want[2]).MatchString(got.Message):
				t.Errorf("%s:%d: got %s: %v, want %s", path, line+1, kind, got, want[0])
			}
		}
	}
}

func TestAFailureHasItsCallStack(t *testing.T) {
	failure, err := firstProblem(`
def inner():
    step()
    fail("here")
def process(me):
    return [inner()]
model(process)`, 10)
	if err != nil || failure == nil {
		t.Fatal(failure, err)
	}
	var got []string
	for _, frame := range failure.Stack {
		got = append(got, frame.Function+" "+frame.Position.String())
	}
	if want := []string{"process test.star:6:13", "inner test.star:4:5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutsizeSourceIsRefused(t *testing.T) {
	const n = 40_000
	repeat := strings.Repeat
	for name, c := range map[string][2]string{
		"size":          {repeat("x = 1\n", 200_000), "too large"},
		"brackets":      {"x = " + repeat("[", n) + repeat("]", n), "too deeply"},
		"unary":         {"x = " + repeat("-", n) + "1", "too deeply"},
		"not":           {"x = " + repeat("not ", n) + "1", "too deeply"},
		"lambdas":       {"x = " + repeat("lambda: ", n) + "1", "too deeply"},
		"conditionals":  {"x = " + repeat("1 if 1 else ", n) + "1", "too deeply"},
		"operators":     {"x = 1" + repeat("+1", n), "too deeply"},
		"calls":         {"x = len" + repeat("()", n), "too deeply"},
		"elifs":         {"if 1: pass\n" + repeat("elif 1: pass\n", n), "too deeply"},
		"clauses":       {"x = [1 " + repeat("for a in [1] ", n) + "]", "too deeply"},
		"variables":     {"def f():\n" + repeat("  [a for a in ()]\n", 2000), "more than 1000 variables"},
		"a long number": {"x = " + repeat("9", n), "int is too large"},
		"a long shift":  {"x = 1 << (1 << 70)", "int is too large"},
		"NUL":           {"model(lambda me: None)\n\x00always('a', lambda nodes: False)", "NUL byte"},
		"Latin-1":       {"x = 'd\xe9j\xe0'", "not valid UTF-8"},
	} {
		_, err := firstProblem(c[0], 0)
		if located, ok := errors.AsType[*spec.Error](
			err,
		); !ok || located.Position.Line == 0 ||
			!strings.Contains(located.Message, c[1]) {
			t.Errorf("%s: got %.200v, want %q with a position", name, err, c[1])
		}
	}
}

// FuzzModel checks that no source makes the interpreter panic, and that every
// complaint has a position.
func FuzzModel(f *testing.F) {
	for _, path := range []string{"testdata/declarations.star", "testdata/processes.star"} {
		for _, text := range samples(f, path) {
			f.Add(strings.TrimSpace(note.ReplaceAllString(text, "")))
		}
	}
	for seed := range uint64(5) {
		f.Add(randomProgram(seed, false) + "def tick(): step()\n" + randomModel)
	}
	f.Fuzz(func(t *testing.T, text string) {
		failure, err := firstProblem(text, 30)
		if err != nil {
			failure, _ = errors.AsType[*spec.Error](err)
		}
		if (err != nil || failure != nil) &&
			(failure == nil || failure.Position.Line == 0 || strings.HasPrefix(failure.Message, "internal error")) {
			t.Errorf("got %v, %v", failure, err)
		}
	})
}
