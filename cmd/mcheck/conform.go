package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"mcheck/cmd/mcheck/internal/report"
	"mcheck/conform"
	"mcheck/internal/work"
	"mcheck/spec"
	"mcheck/statespace"
)

type conformFlags struct {
	searchFlags
	options conform.Options
}

func (a *app) conformCommand() *cobra.Command {
	f := &conformFlags{}
	command := &cobra.Command{
		Use:   "conform MODEL LOG...",
		Short: "Check the log of a real system against its model",
		Long: `Ask whether some run of the model emits the events that a real system logged. A log has
a JSON value on each line: {"process": 0, "event": ...}, or what the model's log_format reads.
Give one file, one for each machine, or - for standard input. Only the order within each
process counts. Steps that emit nothing are inferred, and so are faults within the budgets.

Exit codes: 0 fits, 10 does not fit, 11 incomplete. Anything else is an error.`,
		Example: `  mcheck run abd --log run.jsonl
  mcheck conform abd run.jsonl --ordered --trace run.html
  mcheck conform abd logs/*.jsonl --crashes 1`,
		RunE: func(_ *cobra.Command, args []string) error { return a.conform(args[0], args[1:], f) },
	}
	f.declare(command)
	command.Flags().Lookup("capacity").Hidden = true // It is lifted.
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) < 2 {
			return fmt.Errorf("conform needs a model and a log, or - for standard input\nSee %q", "mcheck conform --help")
		}
		return nil
	}
	command.ValidArgsFunction = nil
	command.Flags().BoolVar(&f.options.Ordered, "ordered", false, "the order of the lines holds across processes too")
	f.declareLimits(command)
	f.declareTrace(command, "the run that fits, or else the longest,")
	f.declareCoverage(command)
	declareJSON(command, &f.json)
	return command
}

func (a *app) conform(name string, paths []string, f *conformFlags) error {
	system, err := f.loadSystem(name)
	if err != nil {
		return err
	}
	if err := checkOutputs(paths, f.json, f.trace, f.coverage); err != nil {
		return err
	}
	options := f.options
	options.Trace = f.trace.path != ""
	options.Progress = func(p conform.Progress) { a.progress(report.ConformProgress(p)) }
	if f.timeout != 0 {
		options.Patience = math.MaxInt
	}
	return a.search(&f.searchFlags, system.Model, func(ctx context.Context) (outcome, error) {
		start := time.Now()
		log, err := a.readLogs(ctx, system, paths)
		if err != nil {
			return outcome{}, err
		}
		result, err := conform.Check(ctx, system, log, options)
		if err != nil {
			return outcome{}, err
		}
		verdict := result.Verdict
		if verdict == conform.DoesNotFit {
			verdict = statespace.Violated
		}
		return outcome{
			verdict:   verdict,
			schedules: []schedule{{f.trace, result.Trace, "the run could not be replayed within the limits"}},
			lines:     result.Lines,
			name:      name,
			json:      result,
			text:      report.Conform{Style: a.style, System: system, Result: result, Elapsed: time.Since(start)}.Text,
		}, nil
	})
}

// readLogs returns when ctx ends, even if a pipe is silent.
func (a *app) readLogs(ctx context.Context, system *spec.System, paths []string) ([]conform.Entry, error) {
	var log []conform.Entry
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < len(paths) && err == nil; i++ {
			var entries []conform.Entry
			entries, err = readLog(ctx, system, paths[i], paths[:i])
			log = append(log, entries...)
		}
		done <- err
	}()
	defer work.Report(a.progress, report.ReadingProgress)()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-done:
		if err == nil && len(log) == 0 {
			err = fmt.Errorf("%s:1: the log has no event", spec.Printable(logName(paths[0])))
		}
		return log, err
	}
}

func readLog(ctx context.Context, system *spec.System, path string, earlier []string) ([]conform.Entry, error) {
	if slices.ContainsFunc(earlier, func(other string) bool { return sameFile(path, other) }) {
		return nil, fmt.Errorf("the log %s is given twice", report.Command(path))
	}
	if path == "-" {
		return conform.Read(ctx, system, logName(path), os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return conform.Read(ctx, system, path, file)
}

func logName(path string) string {
	if path == "-" {
		return "<stdin>"
	}
	return path
}

// saveLog writes the events of a run, for --log.
func (a *app) saveLog(o output, model *spec.Model, found outcome) error {
	if o.path == "" {
		return nil
	}
	run := found.schedules[0]
	if run.trace == nil {
		a.remarkUnwritten(o, run.whyNone)
		return nil
	}
	return a.save(o, func(w io.Writer) error { return conform.WriteLog(w, run.trace, model) })
}
