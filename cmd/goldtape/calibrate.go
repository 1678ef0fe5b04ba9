package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) calibrateCommand() *cobra.Command {
	var o harness.CalibrateOptions
	cmd := &cobra.Command{
		Use:   "calibrate",
		Short: "Measure the baseline's own noise, and propose tolerances for it",
		Long: `Calibrate asks the model each golden step several times, as it was recorded. It shows which
steps are steady, flaky or drifted, and proposes rules and further accepted answers.
Neither the agent nor a tool is run, and nothing changes without --accept.

Exit status: 0 measured, 1 tampered, 2 error, 3 samples are lacking.`,
		Example: `  goldtape calibrate --runs 20 --tag refunds --journal noise.jsonl
  goldtape calibrate --samples noise.jsonl --tag refunds --accept T00001:2`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("calibrate takes no arguments; to calibrate one trace, use --id %s", args[0])
			}
			return nil
		},
		RunE: interruptible(func(cmd *cobra.Command, _ []string) error {
			o.Config, o.Progress = a.config, a.print.Progress
			res, err := harness.Calibrate(cmd.Context(), o)
			if err != nil {
				return err
			}
			var commands []string
			for _, name := range acceptable(res.Answers) {
				commands = append(commands, acceptCommand(o, cmd.Flag("directory").Value.String(), res, name))
			}
			a.exit = res.Exit
			a.print.Calibrated(res, commands, len(o.Accept) > 0)
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&o.Runs, "runs", 0, "draw `N` samples of each step (default 10, or all that --samples holds)")
	filterFlags(flags, &o.Filter)
	flags.BoolVar(&o.LiveWrites, "live-writes", false, "ask requests with tools that the provider runs itself, such as remote MCP")
	providerFlags(flags, "calls in flight", &o.BaseURL, &o.Concurrency)
	budgetFlags(flags, &o.MaxCalls, &o.MaxTokens, &o.MaxCost)
	flags.Uint64Var(&o.Seed, "seed", 0, "fix the placebos with the number `N`")
	journalFlags(flags, &o.Journal, &o.Resume)
	flags.StringVar(&o.Samples, "samples", "", "score the samples saved in `FILE`, with no model call")
	flags.StringArrayVar(&o.Accept, "accept", nil, "write the answer proposed for `TRACE:STEP` into its golden, or all those with no warning; repeatable")
	flags.BoolVar(&a.print.AsJSON, "json", false, "print the result as JSON")
	return cmd
}

// acceptable returns the values of --accept that would change something.
func acceptable(answers []result.ProposedAnswer) []string {
	var all, warned []string
	for _, answer := range answers {
		switch {
		case answer.Accepted:
		case answer.Warning == "":
			all = []string{"all"}
		default:
			warned = append(warned, answer.Name)
		}
	}
	return append(all, warned...)
}

// acceptCommand repeats every flag that decides which answers are proposed.
func acceptCommand(o harness.CalibrateOptions, dir string, res *result.Calibration, name string) string {
	words := []string{"goldtape"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	add("-C", dir)
	words = append(words, "calibrate")
	add("--config", o.Config)
	add("--id", o.Filter.IDs...)
	for _, tag := range o.Filter.Tags {
		if strings.ContainsAny(tag, `,"`) { // the flag reads CSV
			tag = `"` + strings.ReplaceAll(tag, `"`, `""`) + `"`
		}
		add("--tag", tag)
	}
	if o.Runs != 0 {
		add("--runs", strconv.Itoa(o.Runs))
	}
	if o.LiveWrites {
		words = append(words, "--live-writes")
	}
	add("--samples", res.Journal)
	add("--accept", name)
	return plain.Shell(words...)
}
