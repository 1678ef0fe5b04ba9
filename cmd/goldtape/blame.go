package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) blameCommand() *cobra.Command {
	var o harness.BlameOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "blame TRACE",
		Short: "Say whether the model, a tool's data or the integration owns a failure",
		Long: `Blame runs a failed trace on from one cut, with taped and with live tool results.
The trace must break an expect rule, or differ in outcome from the one that --good names.
Hooked tools marked "effect: read" run for real.

Exit status: 0 an owner is named, 2 error, 3 it cannot be told.`,
		Args: needsOne("the trace that failed"),
		RunE: func(_ *cobra.Command, args []string) error {
			o.Config, o.Trace = a.config, args[0]
			return a.blame(o, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Good, "good", "", "a `TRACE` that did the same task right")
	flags.StringVar(&o.At, "at", "", "the first live `STEP`, or a cut that show lists (default: search for it)")
	flags.IntVar(&o.Runs, "runs", 5, "make `N` runs each way")
	flags.BoolVar(&o.LiveWrites, "live-writes", false, "let hooked tools that write run for real too")
	providerFlags(flags, "runs going", &o.BaseURL, &o.Concurrency)
	budgetFlags(flags, &o.MaxCalls, &o.MaxTokens, &o.MaxCost)
	flags.BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

var owners = map[result.Owner]string{
	result.OwnerModel:       "the prompt or model",
	result.OwnerData:        "the tool's data at the time",
	result.OwnerIntegration: "the integration",
	result.OwnerUnknown:     "not known",
}

func (a *app) blame(o harness.BlameOptions, asJSON bool) error {
	ctx, stop := interruptible()
	defer stop()
	progress := newProgress(a.stderr)
	o.Progress = progress.update
	blamed, err := harness.Blame(ctx, o)
	progress.clear()
	if err != nil {
		return err
	}
	if a.exit = blamed.Exit; asJSON {
		return a.printJSON(blamed)
	}
	a.say("%s fails: %s\n", plain.Line(blamed.Trace), plain.Line(blamed.Failure))
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CUT\tTAPED RESULTS\tLIVE RESULTS\tTHE GOOD RUN'S")
	for _, cut := range blamed.Cuts {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\n", cut.At, attempts(cut.Taped), attempts(cut.Live), attempts(cut.Good))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, r := range blamed.Results {
		a.say("\n%s %s\n  recorded: %s\n  live:     %s", r.Call, plain.Line(r.Tool), plain.Line(plain.Cut(r.Recorded, shownRunes)), plain.Line(plain.Cut(r.Live, shownRunes)))
	}
	for _, note := range blamed.Notes {
		a.warn("note: %s", plain.Line(note))
	}
	a.say("\nOwner: %s, from step %d (%d model calls).\n%s", owners[blamed.Owner], blamed.At, blamed.Spent.Calls, blamed.Why)
	return nil
}

func attempts(n result.Attempts) string {
	if n == (result.Attempts{}) {
		return "-"
	}
	text := fmt.Sprintf("%d of %d fail", n.Failed, n.Failed+n.Passed)
	if n.Undecided > 0 {
		text += fmt.Sprintf(", %d undecided", n.Undecided)
	}
	return text
}
