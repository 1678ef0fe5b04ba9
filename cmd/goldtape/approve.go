package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// Limits on what approve prints of a group and of an answer. The git diff has the rest.
const (
	listedNames   = 8
	approvedRunes = 400
)

func (a *app) approveCommand() *cobra.Command {
	var o harness.ApproveOptions
	cmd := &cobra.Command{
		Use:   "approve [TRACE[:STEP]... | BRANCH]",
		Short: "Accept intended changes as goldens",
		Long: `Approve makes the candidate's typical answer the golden of each chosen step, from
the samples of the last check or of a CI run. Later steps keep their recorded
history, and no model is called. With no argument it lists what can be approved.

Given a fork's branch, it puts that in place of the golden that it descends from.`,
		RunE: func(_ *cobra.Command, args []string) error {
			o.Config, o.Names = a.config, args
			done, err := harness.Approve(o)
			switch {
			case err != nil:
				return err
			case done.ID != "":
				a.printApprovedBranch(done)
			case len(done.Steps) > 0:
				a.printApprovedSteps(done, o.DryRun)
			default:
				a.printOffered(done.Offered)
			}
			for _, note := range done.Notes {
				a.warn("note: %s", plain.Line(note))
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.All, "all", false, "approve every difference that the run proved")
	flags.StringSliceVar(&o.Groups, "group", nil, "approve the group of like differences with this `ID`")
	flags.BoolVar(&o.Also, "also", false, "keep the golden, and accept the new answer too")
	flags.StringVar(&o.From, "from", "", "take the run from this journal, or CI artifact as a folder or zip, at `PATH` (default the last check)")
	flags.BoolVar(&o.DryRun, "dry-run", false, "show what would change, and change nothing")
	flags.StringVar(&o.As, "as", "", "add a branch under this `ID`, and keep the old golden")
	flags.BoolVar(&o.Replace, "replace", false, "let --as overwrite another golden")
	return cmd
}

func (a *app) printApprovedBranch(done result.Approved) {
	switch id := plain.Line(done.ID); {
	case done.Replaced > 0:
		a.say("Replaced the golden %s in %s.", id, done.Folder)
	case done.New > 0:
		a.say("Added the golden %s to %s.", id, done.Folder)
	default:
		a.say("The golden %s is this run already.", id)
	}
}

func (a *app) printOffered(groups []result.Approval) {
	if len(groups) == 0 {
		a.say("The run proved no difference at any step, or did not finish, so there is nothing to approve. --from names another run, or a folder of shards.")
		return
	}
	for _, g := range groups {
		a.say("%s\n  at %s\n  %s\n", plain.Line(g.Difference), firstNames(g.Steps), plain.Line(g.Command))
	}
	a.say("Nothing was changed. Add --dry-run to a command to see its answers first.")
}

func (a *app) printApprovedSteps(done result.Approved, dry bool) {
	var fresh []string
	for _, s := range done.Steps {
		name, old := plain.Line(s.Name), "-"
		if s.Already {
			a.say("%s has this answer already.", name)
			continue
		}
		if fresh = append(fresh, s.Name); s.Also {
			old = " "
		}
		a.say("%s  %s", name, plain.Line(s.Difference))
		a.printSigned(old, s.Golden)
		a.printSigned("+", s.Answer)
	}
	heading := "Approved"
	if dry {
		heading = "Would approve"
	}
	if fresh != nil {
		a.say("%s %s.", heading, firstNames(fresh))
	}
	if done.Moved != nil {
		a.say("%s the new prompt and settings too, as the baseline of %s.", heading, firstNames(done.Moved))
	}
}

func firstNames(names []string) string {
	text := strings.Join(names[:min(len(names), listedNames)], ", ")
	if more := len(names) - listedNames; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return plain.Line(text)
}

func (a *app) printSigned(sign string, answer result.Answer) {
	if answer.Text != "" || len(answer.ToolCalls) == 0 {
		a.say("  %s %q", sign, plain.Cut(answer.Text, approvedRunes))
	}
	for _, call := range answer.ToolCalls {
		a.say("  %s %s", sign, plain.Line(plain.Cut(call.Name+" "+string(call.Arguments), approvedRunes)))
	}
}
