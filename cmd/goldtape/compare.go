package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
)

func (a *app) compareCommand() *cobra.Command {
	var o harness.CompareOptions
	var reports reportFlags
	cmd := &cobra.Command{
		Use:   "compare GOOD BAD",
		Short: "Judge finished runs by their outcome, and name the first divergence",
		Long: `Compare aligns the steps of finished runs and judges them by outcome: the writes that
succeeded, and what was finally said. GOOD and BAD are each an id, a folder or any
importable file. Traces are paired by id, and two single traces with each other.

Exit status: 0 pass, 1 regressed or tampered, 2 error, 3 a trace of GOOD was not judged.`,
		Example: `  goldtape compare refund-17 incident.json
  goldtape compare golden tonight.jsonl --trajectory superset --junit junit.xml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("name two ids, folders or files: %s", cmd.UseLine())
			}
			return nil
		},
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			o.Config = a.config
			return a.compare(cmd.Context(), args[0], args[1], o, reports)
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	filterFlags(flags, &o.Filter)
	flags.BoolVar(&o.Strict, "strict", false, "fail on any step that differs")
	flags.StringVar(&o.Trajectory, "trajectory", "", "also hold the tool calls to a `MODE`: strict, unordered, subset or superset")
	budgetFlags(flags, &o.MaxCalls, &o.MaxTokens, &o.MaxCost)
	reports.register(flags)
	return cmd
}

func (a *app) compare(ctx context.Context, good, bad string, o harness.CompareOptions, reports reportFlags) error {
	reports.Empty()
	o.Progress = a.print.Progress
	res, err := harness.Compare(ctx, good, bad, o)
	if err != nil {
		failed := output.Failure("The comparison could not be made", err)
		failed.Compared = &result.Compared{Good: good, Bad: bad}
		return errors.Join(err, a.writeFiles(failed, reports))
	}
	return a.conclude(res, reports)
}
