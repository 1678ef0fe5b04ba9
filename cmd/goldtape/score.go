package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) scoreCommand() *cobra.Command {
	var o harness.ScoreOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "score PAIRS [flags] [-- COMMAND...]",
		Short: "Try a scorer or a threshold on pairs of texts",
		Long: `PAIRS is a file, or - for stdin, with a line for each pair:

  {"golden": "...", "candidate": "..."}

A line may add "context", and a label, "same": true or false. With labels, the
accuracy and the best threshold are shown. COMMAND is the program of exec.

Exit status: 0 if every pair matches, 1 if any misses, 2 on an error.`,
		RunE: func(cmd *cobra.Command, args []string) error {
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
			return a.score(o, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Scorer, "scorer", "", "`NAME`: semantic, strict, tolerance, judge or exec (default: the config's text, or semantic)")
	flags.Float64Var(&o.Threshold, "threshold", 0, "match at a score of `T` or more")
	flags.StringVar(&o.Rubric, "rubric", "", "tell the judge in `WORDS` what to look for")
	flags.StringVar(&o.Model, "model", "", "ask `MODEL` as the judge")
	budgetFlags(flags, &o.MaxCalls, &o.MaxTokens, &o.MaxCost)
	flags.BoolVar(&asJSON, "json", false, "print a JSON line for each pair")
	return cmd
}

func (a *app) score(o harness.ScoreOptions, asJSON bool) error {
	ctx, stop := interruptible()
	defer stop()
	progress := newProgress(a.stderr)
	o.Progress = progress.update
	pairs, err := harness.Score(ctx, o)
	progress.clear()
	for _, p := range pairs {
		if !asJSON {
			a.sayScore(p)
		} else if err := a.printJSON(p); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	matches := slices.DeleteFunc(slices.Clone(pairs), func(p result.ScoredPair) bool { return !p.Match })
	if len(matches) < len(pairs) {
		a.exit = result.ExitRegressed
	}
	if !asJSON {
		a.say("\nMatched: %d of %d.", len(matches), len(pairs))
		a.sayAccuracy(result.AccuracyOf(pairs))
	}
	return nil
}

func (a *app) sayScore(p result.ScoredPair) {
	verdict, reason := "miss", plain.Line(p.Reason)
	if p.Match {
		verdict = "match"
	}
	if p.Fault != "" {
		reason = string(p.Fault) + ": " + reason
	}
	if p.Unsure {
		reason += " (unsure)"
	}
	if p.Same != nil && *p.Same != p.Match {
		reason += " (against its label)"
	}
	a.say("%4d  %-5s  %.2f  %s", p.Line, verdict, p.Score, reason)
}

func (a *app) sayAccuracy(c result.Accuracy) {
	if c.Labelled == 0 {
		return
	}
	share := func(right int) string {
		return fmt.Sprintf("%d of %d (%.1f%%)", right, c.Labelled, 100*float64(right)/float64(c.Labelled))
	}
	a.say("As labelled: %s. False matches: %d. False misses: %d.", share(c.Right), c.FalseMatches, c.FalseMisses)
	if c.BestThreshold > 0 {
		a.say("Best threshold on these scores: %g, with %s. Confirm it with --threshold %[1]g.", c.BestThreshold, share(c.BestRight))
	}
}
