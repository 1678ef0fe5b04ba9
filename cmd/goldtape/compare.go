package main

import (
	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
)

func (a *app) compareCommand() *cobra.Command {
	var o harness.CompareOptions
	cmd := &cobra.Command{
		Use:   "compare GOOD BAD",
		Short: "Judge finished runs by their outcome, and name the first divergence",
		Long: `Compare aligns the steps of finished runs and judges them by outcome: the writes that
succeeded, and what was finally said. GOOD and BAD are each an id, a folder or any
importable file. Traces are paired by id, and two single traces with each other.

Exit status: 0 pass, 1 regressed or tampered, 2 error, 3 a trace of GOOD was not judged.`,
		Example: `  goldtape compare refund-17 incident.json
  goldtape compare golden tonight.jsonl --trajectory superset --junit junit.xml`,
		Args: needsExactly(2, "two ids, folders or files"),
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			a.reports.Empty()
			o.Config, o.Progress = a.config, a.print.Progress
			res, err := harness.Compare(cmd.Context(), args[0], args[1], o)
			if err != nil {
				failed := output.Failure("The comparison could not be made", err)
				failed.Compared = &result.Compared{Good: args[0], Bad: args[1]}
				return a.abandon(failed, err)
			}
			return a.conclude(res)
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	filterFlags(flags, &o.Filter)
	flags.BoolVar(&o.Strict, "strict", false, "fail on any step that differs")
	flags.StringVar(&o.Trajectory, "trajectory", "", "also hold the tool calls to a `MODE`: strict, unordered, subset or superset")
	budgetFlags(flags, &o.MaxCalls, &o.MaxTokens, &o.MaxCost)
	a.reportFlags(flags)
	return cmd
}
