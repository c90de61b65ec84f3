package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcheck/algorithms"
	"mcheck/cmd/mcheck/internal/expect"
	"mcheck/cmd/mcheck/internal/report"
	"mcheck/internal/run"
	"mcheck/spec"
)

type testFlags struct {
	pattern *regexp.Regexp
	limits
	json bool
}

// A modelTest is an expectation of a model, with the arguments of the command that tries it.
type modelTest struct {
	expect.Line
	file string
	args []string
}

func (a *app) testCommand() *cobra.Command {
	f := &testFlags{pattern: regexp.MustCompile("")}
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: `Run the "# expect:" lines of models`,
		Long: `Run each "# expect:" line of the files, or of the .star files under the folders. The
default is the working folder. A PATH may also be a name from "mcheck list".

  # expect: holds
  # expect: violated agreement | --set bug=true
  # expect: violated agreement | hunt -n 7 --set bug=true

The verdict is holds, violated, incomplete or error. Options follow the bar.

Exit codes: 0 all are as expected, 10 one is not, 1 there is no line or a line is malformed.`,
		Example: `  mcheck test
  mcheck test paxos
  mcheck test models --run bug=true --timeout 5m`,
		RunE: func(_ *cobra.Command, paths []string) error { return a.test(paths, f) },
	}
	option(command, &f.pattern, "run",
		`run only the lines whose "FILE:LINE expectation" matches `+"`REGEX`", regexp.Compile)
	option(command, &f.timeout, "timeout",
		"fail a line that takes longer than `TIME`, such as 90s or 10m", parseTimeout)
	option(command, &f.memory, "memory", "hold each line to `SIZE`, such as 2GiB, unless it gives its own", parseMemory)
	declareJSON(command, &f.json)
	return command
}

func (a *app) test(paths []string, f *testFlags) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var tests []modelTest
	for _, path := range paths {
		found, err := a.testsUnder(path)
		if err != nil {
			return err
		}
		tests = append(tests, found...)
	}
	if len(tests) == 0 {
		return fmt.Errorf(`found no "# expect:" line in %s`, strings.Join(paths, " or "))
	}
	tests = slices.DeleteFunc(tests, func(t modelTest) bool {
		return !f.pattern.MatchString(fmt.Sprintf("%s:%d %s", t.file, t.Number, t.Text))
	})
	if len(tests) == 0 {
		return fmt.Errorf(`no "# expect:" line matches %q`, f.pattern)
	}
	return a.interruptible(func(ctx context.Context) error { return a.runTests(ctx, tests, f) })
}

// testsUnder returns those of a file, of the models under a folder, or of a model in the catalog.
func (a *app) testsUnder(root string) (tests []modelTest, err error) {
	if _, err := os.Stat(root); err != nil {
		name := strings.TrimPrefix(root, algorithms.Prefix)
		text, errCatalog := algorithms.Source(name)
		if errCatalog != nil {
			return nil, fmt.Errorf("%q is no file, no folder and no model in the catalog", root)
		}
		return a.testsOf(name, algorithms.Prefix+name, text)
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(root, name)
		switch {
		case name == "." && entry == nil: // The root is a file.
		case err != nil:
			return err
		case name != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || !strings.EqualFold(filepath.Ext(name), ".star"):
			return nil
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		model := file
		if filepath.Ext(file) != ".star" || strings.HasPrefix(file, "-") {
			model = filepath.Dir(file) + string(filepath.Separator) + filepath.Base(file)
		}
		found, err := a.testsOf(file, model, text)
		tests = append(tests, found...)
		return err
	})
	return tests, err
}

// testsOf returns the tests in the text of a file, which a command calls model.
func (a *app) testsOf(file, model string, text []byte) ([]modelTest, error) {
	lines, err := expect.Read(file, text)
	if err != nil {
		return nil, err
	}
	var tests []modelTest
	for _, line := range lines {
		args, err := a.argumentsOf(line, model)
		if err != nil {
			return nil, line.Locate(file, err)
		}
		tests = append(tests, modelTest{line, file, args})
	}
	return tests, nil
}

// argumentsOf returns the command of a line. A bad option is an error here, where it cannot pass for
// the error that the line expects. So is one that would let a model's text write a file or join a cluster.
func (a *app) argumentsOf(line expect.Line, model string) ([]string, error) {
	command := a.checkCommand()
	if line.Command == "hunt" {
		command = a.huntCommand()
	}
	flags := command.Flags()
	err := flags.ParseAll(line.Options, func(flag *pflag.Flag, value string) error {
		if flag.Annotations[namesPath] != nil || spelling(flag) == clusterFlag || flag.Name == "json" {
			return fmt.Errorf("an expectation cannot use %s", spelling(flag))
		}
		return flags.Set(flag.Name, value)
	})
	switch {
	case err != nil:
		return nil, err
	case flags.ArgsLenAtDash() >= 0 || flags.NArg() > 0:
		return nil, errors.New(`only options follow the bar, after "hunt" if that is the command`)
	}
	args := slices.Concat([]string{line.Command, model}, line.Options)
	// Otherwise the search could end at another property's violation.
	if line.Property != "" && !flags.Changed("property") && !flags.Changed("keep-going") {
		args = append(args, "--property", line.Property)
	}
	return args, nil
}

func (a *app) runTests(ctx context.Context, tests []modelTest, f *testFlags) error {
	var all report.Tests
	for _, t := range tests {
		result, err := t.run(ctx, f.limits)
		if ctx.Err() != nil {
			return cutShort{errors.New("the tests were interrupted")}
		}
		if err != nil {
			return err
		}
		all.Add(result)
		if !f.json {
			a.print(a.style.Test(result))
			_ = a.out.Flush() // It keeps its error for the last flush.
		}
	}
	if all.Failed > 0 {
		a.verdict = run.Violated
	}
	if f.json {
		return a.printJSON(all)
	}
	a.print(a.style.Tests(all))
	return nil
}

var locatedError = regexp.MustCompile(`(?m)^mcheck: .*:\d+:\d+: `)

// run tries the expectation in a process of its own, just as the command that repeats it would.
func (t *modelTest) run(ctx context.Context, l limits) (report.Test, error) {
	givesMemory := func(option string) bool { return strings.HasPrefix(option, "--memory") }
	if l.memory != 0 && !slices.ContainsFunc(t.Options, givesMemory) {
		t.args = append(t.args, "--memory", fmt.Sprint(l.memory, "B"))
	}
	result := report.Test{File: t.file, Line: t.Number, Expected: t.Text}
	result.Command = report.Command(append([]string{"mcheck"}, t.args...)...)
	self, err := os.Executable()
	if err != nil {
		return result, err
	}
	folder, err := os.MkdirTemp("", "mcheck-test-")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(folder)
	tracePath := filepath.Join(folder, "trace.json")

	ctx, cancel := context.WithTimeout(ctx, cmp.Or(l.timeout, math.MaxInt64))
	defer cancel()
	args := slices.Concat(t.args, []string{"--json", clusterFlag, noCluster, "--trace", tracePath})
	child := exec.CommandContext(ctx, self, args...)
	// An interrupted search removes its files.
	child.Cancel = func() error { return child.Process.Signal(os.Interrupt) }
	child.WaitDelay = holdOffTime
	start := time.Now()
	stdout, err := child.Output()
	result.Seconds = time.Since(start).Seconds()

	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		result.Got = "no verdict within " + l.timeout.String()
	case err != nil && !failed:
		return result, err
	case failed && len(stdout) == 0:
		result.Got, result.Detail = string(expect.Error), strings.TrimSpace(string(exit.Stderr))
		isOurFault := exit.ExitCode() != exitError || strings.Contains(result.Detail, "internal error")
		// An error with no position may only say that the line has misspelt a property or a parameter.
		isOfModel := t.Property == "" && len(t.Options) == 0 || locatedError.MatchString(result.Detail)
		result.Passed = !isOurFault && isOfModel && t.Met(expect.Outcome{Verdict: expect.Error})
	default:
		outcome, reason, err := outcomeOf(stdout, tracePath)
		if err != nil {
			return result, fmt.Errorf("%s: %w", result.Command, err)
		}
		result.Got = strings.Join(append([]string{string(outcome.Verdict)}, outcome.Violated...), " ")
		if t.Unjudged(outcome) {
			reason = t.Property + " was not judged"
		}
		result.Detail = cmp.Or(outcome.Mistake, reason)
		result.Passed = t.Met(outcome)
	}
	return result, nil
}

// outcomeOf reads the JSON of a check or a hunt, and any trace that it wrote. The reason is why it was incomplete.
func outcomeOf(stdout []byte, tracePath string) (outcome expect.Outcome, reason string, err error) {
	var result struct {
		Verdict    run.Verdict
		Reason     string
		Properties []run.PropertyResult
	}
	if err := json.Unmarshal(stdout, &result); err != nil {
		return outcome, "", err
	}
	outcome.Verdict = result.Verdict
	for _, property := range result.Properties {
		if property.Verdict != run.Skipped {
			outcome.Judged = append(outcome.Judged, property.Name)
		}
		if property.Verdict == run.Violated {
			outcome.Violated = append(outcome.Violated, property.Name)
		}
	}
	if _, err := os.Stat(tracePath); err != nil {
		return outcome, result.Reason, nil //nolint:nilerr // There is no counterexample.
	}
	playback, err := replayFile(tracePath)
	if err != nil {
		return outcome, "", err
	}
	for _, node := range playback.Final.Nodes {
		if failure := node.State.Failure; failure != nil && !isDeliberate(failure) {
			outcome.Mistake = failure.Error()
		}
	}
	return outcome, "", nil
}

// isDeliberate reports whether a process failed by assert or fail.
func isDeliberate(failure *spec.Error) bool {
	return strings.HasPrefix(failure.Message, "assertion failed") || strings.HasPrefix(failure.Message, "fail: ")
}
