package main

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcheck/cmd/mcheck/internal/report"
	"mcheck/hunt"
	"mcheck/internal/cluster"
	"mcheck/spec"
	"mcheck/spec/trace"
)

type huntFlags struct {
	searchFlags
	options hunt.Options
	cluster clusterFlags
}

func (a *app) huntCommand() *cobra.Command {
	f := &huntFlags{options: hunt.Options{Seed: 1}}
	command := &cobra.Command{
		Use:   "hunt MODEL",
		Short: "Look for a bug with many random runs, where a check cannot finish",
		Long: `Make many random runs, with a mix of strategies, until one violates a property. Then
make that run short. A hunt works at sizes far past "check", and never proves a property.
Without --ids, it tries arrangements of the ids 1..N if the model reads them.

Exit codes: 10 violated, 11 nothing was found. Anything else is an error.`,
		Example: `  mcheck hunt paxos -n 9 --set bug=true
  mcheck hunt raft-election -n 7 --timeout 10m --trace bug.json
  mcheck hunt burns -n 30 --seed 7 --runs 1000`,
		RunE: func(_ *cobra.Command, args []string) error { return a.hunt(args[0], f) },
	}
	f.declare(command)
	flags, o := command.Flags(), &f.options
	declareProperties(command, &o.Properties)
	declareSeed(command, &o.Seed)
	option(command, &o.Timeout, "timeout", "end after `TIME` (default 1m, or none with --runs)", parseTimeout)
	option(command, &o.Runs, "runs", "end after `K` runs", between[int64](1, math.MaxInt64))
	option(command, &o.Steps, "steps", "let each run take `K` steps (default: drawn for each run)",
		between(1, trace.MaxSteps))
	option(command, &o.MaxQueue, "max-queue", "end a run at a queue longer than `K` (default 1024, or 2N)",
		between(1, maxCount))
	flags.BoolVar(&o.Plain, "plain", false, `use no strategy: make only runs like those of "mcheck run"`)
	declareWorkers(command, &o.Workers)
	option(command, &o.Memory, "memory", "keep to about `SIZE` (default 512MiB a worker, up to 2GiB)", parseMemory)
	f.declareTrace(command, "the counterexample")
	f.declareCoverage(command)
	f.cluster.declare(command, "spread the runs over the agents of")
	declareJSON(command, &f.json)
	return command
}

func (a *app) hunt(name string, f *huntFlags) error {
	model, err := f.prepare(name)
	if err != nil {
		return err
	}
	options := f.options
	options.IDs = f.ids
	if options.Runs == 0 {
		options.Timeout = cmp.Or(options.Timeout, hunt.DefaultTimeout)
	}
	f.limits = limits{timeout: options.Timeout, memory: options.Memory}
	options.Progress = func(p hunt.Progress) { a.progress(report.HuntProgress(p)) }
	return a.search(&f.searchFlags, model, func(ctx context.Context) (outcome, error) {
		start := time.Now()
		pool, closePool, err := a.openPool(ctx, &f.cluster, "hunt", model)
		if err != nil {
			return outcome{}, err
		}
		defer closePool()
		options.Pool = pool
		result, err := hunt.Run(ctx, model, options)
		if err != nil {
			return outcome{}, err
		}
		elapsed := time.Since(start)
		whyNoTrace := "no violation was found"
		if result.Verdict == hunt.Violated {
			whyNoTrace = "the violation could not be replayed within the limits"
		}
		return outcome{
			verdict:   result.Verdict,
			schedules: []schedule{{f.trace, result.Trace, whyNoTrace}},
			json:      result,
			lines:     result.Lines,
			name:      name,
			shown:     result.Trace,
			text:      func(steps string) string { return a.style.Hunt(model, result, elapsed, steps) },
		}, nil
	})
}

// newHuntWorker is an agent's part in a hunt. A worker keeps its tables between
// shares, beside those of other jobs, so it takes no more than it would in a local hunt.
func newHuntWorker(model *spec.Model, memory int64) cluster.Worker {
	return hunt.NewWorker(model, min(memory, hunt.DefaultWorkerMemory)).Do
}

// huntCommandLine returns the hunt for the same instance and properties as another command.
func huntCommandLine(name string, in *instance, properties []string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	words := append([]string{"mcheck", "hunt", name}, in.words()...)
	for _, property := range properties {
		words = append(words, "--property", property)
	}
	return report.Command(words...)
}
