package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
)

func (a *app) scoreCommand() *cobra.Command {
	var o harness.ScoreOptions
	cmd := &cobra.Command{
		Use:   "score PAIRS [flags] [-- COMMAND...]",
		Short: "Try a scorer or a threshold on pairs of texts",
		Long: `PAIRS is a file, or - for stdin, with a line for each pair:

  {"golden": "...", "candidate": "..."}

A line may add "context", and a label, "same": true or false. With labels, the
accuracy and the best threshold are shown. COMMAND is the program of exec.

Exit status: 0 if every pair matches, 1 if any misses, 2 on an error.`,
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, o.Command = args[:dash], args[dash:]
			}
			if len(args) != 1 {
				return fmt.Errorf("name one file of pairs, or - for stdin: %s", cmd.UseLine())
			}
			if cmd.Flags().Changed("threshold") && o.Threshold == 0 {
				return errors.New("--threshold is 0; write a number above 0 and at most 1")
			}
			o.Config, o.Name, o.Pairs = a.config, "stdin", cmd.InOrStdin()
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				o.Name, o.Pairs = args[0], file
			}
			return a.score(cmd.Context(), o)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Scorer, "scorer", "", "`NAME`: semantic, strict, tolerance, judge or exec (default: the config's text, or semantic)")
	flags.Float64Var(&o.Threshold, "threshold", 0, "match at a score of `T` or more")
	flags.StringVar(&o.Rubric, "rubric", "", "tell the judge in `WORDS` what to look for")
	flags.StringVar(&o.Model, "model", "", "ask `MODEL` as the judge")
	budgetFlags(flags, &o.MaxCalls, &o.MaxTokens, &o.MaxCost)
	flags.BoolVar(&a.print.AsJSON, "json", false, "print a JSON line for each pair")
	return cmd
}

func (a *app) score(ctx context.Context, o harness.ScoreOptions) error {
	o.Progress = a.print.Progress
	pairs, err := harness.Score(ctx, o)
	for _, p := range pairs {
		a.print.Scored(p)
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(pairs, func(p result.ScoredPair) bool { return !p.Match }) {
		a.exit = result.ExitRegressed
	}
	if !a.print.AsJSON {
		a.print.ScoreTotals(pairs)
	}
	return nil
}
