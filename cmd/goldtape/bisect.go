package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
)

func (a *app) bisectCommand() *cobra.Command {
	var o harness.BisectOptions
	cmd := &cobra.Command{
		Use:   "bisect GOOD BAD",
		Short: "Find the commit, and the lines in it, that brought a regression",
		Long: `Bisect confirms a regression between two commits, searches those between them with
only the steps that show it, and narrows the guilty one to its lines. Goldens and
settings come from the working tree, which is left as it is.

Exit status: 0 a commit is named, 2 error, 3 none can be named.`,
		Example: `  goldtape bisect v1.4 HEAD
  goldtape bisect main~40 main --tag refunds --setup 'npm ci' --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name a good commit and a later bad one: goldtape bisect GOOD BAD")
			}
			return nil
		},
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			o.Config, o.Good, o.Bad, o.Progress = a.config, args[0], args[1], a.print.Progress
			found, err := harness.Bisect(cmd.Context(), o)
			if err != nil {
				return err
			}
			a.exit = found.Exit
			a.print.Bisected(found)
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Float64Var(&o.Confidence, "confidence", harness.DefaultConfidence, "name a commit once its chance is at least `P`")
	flags.StringVar(&o.Setup, "setup", "", "run the shell `COMMAND` in each exported version, before its agent")
	filterFlags(flags, &o.Filter)
	flags.BoolVar(&o.Strict, "strict", false, "search for changed steps too")
	flags.BoolVar(&o.LiveWrites, "live-writes", false, "let live tools write, and the provider run remote tools")
	providerFlags(flags, "calls in flight", &o.BaseURL, &o.Concurrency)
	budgetFlags(flags, &o.MaxCalls, &o.MaxTokens, &o.MaxCost)
	flags.Uint64Var(&o.Seed, "seed", 0, "fix the order of the steps and the placebos with the number `N`")
	journalFlags(flags, &o.Journal, &o.Resume)
	flags.BoolVar(&a.print.AsJSON, "json", false, "print the result as JSON")
	return cmd
}
