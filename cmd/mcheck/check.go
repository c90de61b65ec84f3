package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"mcheck/algorithms"
	"mcheck/cmd/mcheck/internal/report"
	"mcheck/internal/cluster"
	"mcheck/internal/run"
	"mcheck/spec"
	"mcheck/statespace"
)

type checkFlags struct {
	searchFlags
	options statespace.Options
	cluster clusterFlags
	witness output
}

// checkJSON is a result with the settings that it depends on.
type checkJSON struct {
	*statespace.Result
	Topology string `json:"topology"`
	spec.Faults
	Lossy    bool              `json:"lossy,omitempty"`
	NoBounds bool              `json:"no_bounds,omitempty"`
	Params   map[string]string `json:"params,omitempty"`
}

func (a *app) checkCommand() *cobra.Command {
	f := &checkFlags{witness: output{flag: "--witness"}}
	command := &cobra.Command{
		Use:   "check MODEL",
		Short: "Explore every state and judge every property",
		Long: `Explore every state of a model and judge every property. Without --ids, every
arrangement of the ids 1..N is covered. Settings default to the model's own.

Exit codes: 0 holds, 10 violated, 11 incomplete. Anything else is an error.`,
		Example: `  mcheck check burns -n 5
  mcheck check lelann --delay any --trace lelann.json
  mcheck check commit --crashes 1 --property all-decide
  mcheck check burns --ids 1,5,3,2,6,4 --delay 2 --safety --memory 256MiB --store search`,
		RunE: func(_ *cobra.Command, args []string) error { return a.check(args[0], f) },
	}
	f.declare(command)
	flags := command.Flags()
	o := &f.options
	flags.BoolVar(&o.SafetyOnly, "safety", false, "skip liveness and the message count")
	declareProperties(command, &o.Properties)
	flags.BoolVar(&o.KeepGoing, "keep-going", false, "judge all properties and arrangements, even after a violation")
	flags.BoolVar(&o.Strict, "strict", false, "end as incomplete if the check would hold with a warning")
	reductions := statespace.Reductions()
	option(command, &o.Without, "without",
		"switch off some reductions, by their `NAMES`: "+strings.Join(reductions, ", "),
		severalOf(&o.Without, reductions...),
		reductions...)
	declareSearch(command, o)
	pathOption(command, &o.Store, "store", "keep the search in `DIR`, so that the same command resumes it")
	f.declareTrace(command, "the counterexample")
	pathOption(command, &f.witness.path, "witness", "write a schedule that sends the most messages to `FILE`")
	f.declareCoverage(command)
	f.cluster.declare(command, "spread the arrangements over the agents of")
	declareJSON(command, &f.json)
	return command
}

// declareSearch adds the options of any exhaustive search.
func declareSearch(command *cobra.Command, o *statespace.Options) {
	command.Flags().BoolVar(&o.NoReduce, "no-reduce", false, "explore the literal state space")
	declareWorkers(command, &o.Workers)
	declareMemory(command, &o.Memory)
	option(command, &o.MaxStates, "max-states", "end as incomplete after `K` states", between[int64](1, math.MaxInt64))
	option(command, &o.MaxQueue, "max-queue",
		"end as incomplete at a queue longer than `K` (default 64, or 2N)", between(1, maxCount))
	option(command, &o.Timeout, "timeout", "end as incomplete after `TIME`, such as 90s or 10m", parseTimeout)
}

func declareProperties(command *cobra.Command, names *[]string) {
	command.Flags().StringArrayVar(names, "property", nil, "judge only the property `NAME`; may be repeated")
	complete(command, "property", completeProperty)
}

func declareWorkers(command *cobra.Command, workers *int) {
	option(command, workers, "workers", "use `W` threads (default: all cores)", between(1, 1024))
}

func declareMemory(command *cobra.Command, budget *int64) {
	option(command, budget, "memory",
		"keep to `SIZE`, such as 2GiB, by using the disk (default: from the machine's limit)", parseMemory)
}

func declareJSON(command *cobra.Command, json *bool) {
	command.Flags().BoolVar(json, "json", false, "write the result as one JSON object")
}

func (a *app) check(name string, f *checkFlags) error {
	model, err := f.load(name)
	if err != nil {
		return err
	}
	if err := f.validate(name, model); err != nil {
		return err
	}
	check := report.Check{Style: a.style, Model: model, Options: f.options}
	check.Options.IDs = f.ids
	check.Options.Witness = f.witness.path != ""
	check.Options.OwnsProcess = true
	f.limits = limits{timeout: f.options.Timeout, memory: f.options.Memory, governed: true}
	check.Options.Progress = func(p statespace.Progress) { a.progress(report.Progress(p)) }
	return a.search(&f.searchFlags, model, func(ctx context.Context) (outcome, error) {
		start := time.Now()
		result, err := a.checkOn(ctx, &f.cluster, model, check.Options)
		if err != nil {
			return outcome{}, err
		}
		check.Elapsed = time.Since(start)
		check.Result = report.ForUsers(result, huntCommandLine(name, &f.instance, f.options.Properties))
		return outcome{
			verdict:   result.Verdict,
			schedules: []schedule{{f.trace, result.Trace, check.NoTrace()}, {f.witness, result.Witness, check.NoWitness()}},
			json:      checkJSON{check.Result, model.Topology, model.Faults, model.Lossy, model.NoBounds, model.Source.Params},
			lines:     result.Lines,
			name:      name,
			shown:     result.Trace,
			text:      check.Text,
		}, nil
	})
}

// checkOn runs a check, with the cluster's help if there is one and it can help.
func (a *app) checkOn(
	ctx context.Context, server *clusterFlags, model *spec.Model, options statespace.Options,
) (*statespace.Result, error) {
	cannotHelp := sync.OnceFunc(func() {
		if server.named() {
			a.note("The cluster cannot help: it shares out arrangements, and this check is a search of one.\n")
		}
	})
	if len(options.IDs) > 0 {
		cannotHelp()
		return statespace.Check(ctx, model, options)
	}
	pool, closePool, err := a.openPool(ctx, server, "check", model)
	if err != nil {
		return nil, err
	}
	defer closePool()
	options.Pool = pool
	// Nothing tells how many arrangements are needed until the model's code has run.
	showProgress := options.Progress
	options.Progress = func(p statespace.Progress) {
		if p.Elapsed > 2*time.Second && model.Reads()&spec.ReadsID == 0 && p.Arrangements == 1 {
			cannotHelp()
		}
		if queue, isQueue := pool.(*cluster.Queue); isQueue && queue.IsCrowdedOut() {
			p.Left = 0 // The time so far says nothing while other jobs have the agents.
		}
		showProgress(p)
	}
	result, err := statespace.Check(ctx, model, options)
	if err == nil && result.OneSearch {
		cannotHelp()
	}
	return result, err
}

func (f *checkFlags) validate(name string, model *spec.Model) error {
	if f.options.SafetyOnly && f.witness.path != "" {
		return errors.New("--witness needs the message count, which --safety skips; drop one of them")
	}
	if f.options.NoReduce && f.options.Without != nil {
		return errors.New("--no-reduce switches off every reduction, and --without only some; drop one of them")
	}
	for _, wanted := range f.options.Properties {
		claim, err := run.FindClaim(model, wanted)
		if err != nil {
			return err
		}
		if f.options.SafetyOnly && claim.Form.IsLiveness() {
			return fmt.Errorf("%s is a liveness property, which --safety skips; drop one of the two options", wanted)
		}
	}
	store := f.options.Store
	for _, o := range []output{f.trace, f.witness, f.coverage} {
		inStore := sameFile(filepath.Dir(o.path), store) || sameFile(o.path, store)
		if store != "" && o.path != "" && inStore {
			return fmt.Errorf("%s %s: the folder of --store holds nothing but the search", o.flag, o.path)
		}
	}
	return checkOutputs(sourcePaths(name, model), f.json, f.trace, f.witness, f.coverage)
}

func completeProperty(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 1 {
		if model, err := algorithms.Load(args[0], nil); err == nil {
			return run.ClaimNames(model), cobra.ShellCompDirectiveNoFileComp
		}
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
