package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"mcheck/simulate"
	"mcheck/statespace"
)

type runFlags struct {
	searchFlags
	options simulate.Options
}

type runJSON struct {
	Verdict statespace.Verdict `json:"verdict"`
	*simulate.Result
	Log []simulate.Entry `json:"log"`
}

func (a *app) runCommand() *cobra.Command {
	f := &runFlags{options: simulate.Options{Seed: 1}}
	command := &cobra.Command{
		Use:   "run MODEL",
		Short: "Make one random run and show what the processes print",
		Long: `Make one seeded random run, with every process's prints in one log. It judges safety
on the way, and liveness if the run comes to rest. It works at sizes far past "check",
but one run proves nothing. Without --ids, the ids are 1..N in order.

Exit codes: 0 no violation in this run, 10 violated, 11 cut short.`,
		Example: `  mcheck run burns -n 100 --seed 7
  mcheck run commit --events
  mcheck run commit --crash 0@5 --trace crash.json`,
		RunE: func(_ *cobra.Command, args []string) error { return a.run(args[0], f) },
	}
	f.declare(command)
	o := &f.options
	declareSeed(command, &o.Seed)
	option(command, &o.Steps, "steps", "end the run after `K` steps (default: grows with N)", between(1, math.MaxInt32))
	f.declareLimits(command)
	declareCrashes(command, &o.Crashes, "crash the process with index P at a step, as `P@STEP`")
	option(command, &o.MaxQueue, "max-queue", "end the run at a queue longer than `K` (default 1024, or 2N)",
		between(1, maxCount))
	f.declareRecording(command, &o.Events)
	declareJSON(command, &f.json)
	return command
}

func declareSeed(command *cobra.Command, seed *uint64) {
	usage := fmt.Sprintf("the same `S` gives the same result (default %d)", *seed)
	option(command, seed, "seed", usage, func(text string) (uint64, error) {
		n, err := between[int64](0, math.MaxInt64)(text)
		return uint64(n), err
	})
}

func (a *app) run(name string, f *runFlags) error {
	system, err := f.loadSystem(name)
	if err != nil {
		return err
	}
	log := a.newRunLog(&f.searchFlags, system)
	log.report.Options = f.options
	options := f.options
	options.Trace = f.needsTrace()
	options.Log = log.add
	return a.search(&f.searchFlags, system.Model, func(ctx context.Context) (outcome, error) {
		result, err := simulate.Run(ctx, system, options)
		if err != nil {
			return outcome{}, err
		}
		found := log.outcome(ctx, result, "the run could not be replayed within the limits")
		found.json = runJSON{found.verdict, result, log.entries}
		return found, nil
	})
}
