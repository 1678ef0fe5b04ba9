package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) bisectCommand() *cobra.Command {
	var o harness.BisectOptions
	var asJSON bool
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
		RunE: func(_ *cobra.Command, args []string) error {
			ctx, stop := interruptible()
			defer stop()
			progress := newProgress(a.stderr)
			o.Config, o.Good, o.Bad, o.Progress = a.config, args[0], args[1], progress.update
			result, err := harness.Bisect(ctx, o)
			progress.clear()
			if err != nil {
				return err
			}
			if a.exit = result.Exit; asJSON {
				return a.printJSON(result)
			}
			a.sayBisected(result)
			return nil
		},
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
	flags.BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

func (a *app) sayBisected(r *result.BisectResult) {
	a.say("%s  %s", strings.ToUpper(r.Verdict), plain.Line(r.Summary))
	for _, c := range r.Culprits {
		// Rounded down, so that a doubt never reads as none.
		sure := fmt.Sprintf("%.1f%% sure", math.Floor(1000*c.Confidence)/10)
		if c.Commit != "" {
			a.say("\n%.12s %s (%s)", c.Commit, plain.Line(c.Subject), sure)
		} else {
			a.say("\nOne of these (%s):\n  %s", sure, strings.Join(c.Among, "\n  "))
		}
		for _, merge := range c.Merges {
			a.say("  merged by %.12s", merge)
		}
		for _, s := range c.Steps {
			a.say("  %s %s: missed %d of %d at the bad end, %d of %d at the good", plain.Line(s.Name()), s.Verdict, s.BadMisses, s.BadSamples, s.GoodMisses, s.GoodSamples)
		}
		a.sayHunks(c.Hunks)
	}
	for _, s := range r.Drifted {
		a.say("  %s: missed %d of %d at the good end too", plain.Line(s.Name()), s.GoodMisses, s.GoodSamples)
	}
	a.say("")
	for _, s := range r.Changed {
		a.say("Not searched for: %s takes another path to the same outcome.", plain.Line(s.Name()))
	}
	for _, s := range r.Skipped {
		a.say("Skipped %.12s: %s", s.Commit, plain.Line(s.Why))
	}
	for _, note := range r.Notes {
		a.say("%s", plain.Line(note))
	}
	if r.Spent.Reused == 0 {
		a.say("%d model calls.", r.Spent.Calls)
	} else {
		a.say("%d model calls, and %d samples from the journal.", r.Spent.Calls, r.Spent.Reused)
	}
}

func (a *app) sayHunks(hunks []result.Hunk) {
	for _, h := range hunks {
		a.say("\n  %s:%d", plain.Line(h.File), h.Line)
		if h.Removed != "" {
			a.say("%s", plain.Block(h.Removed, "  - "))
		}
		if h.Added != "" {
			a.say("%s", plain.Block(h.Added, "  + "))
		}
	}
}
