package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) approveCommand() *cobra.Command {
	var o harness.ApproveOptions
	cmd := &cobra.Command{
		Use:   "approve BRANCH",
		Short: "Make a fork's run a golden",
		Long: `Approve puts a branch in the corpus, in place of the golden that it descends from.
It refuses one that left the tape or was cut short.`,
		Args: needsOne("one branch, from `goldtape list --forks`"),
		RunE: func(_ *cobra.Command, args []string) error {
			o.Config, o.Branch = a.config, args[0]
			done, err := harness.Approve(o)
			if err != nil {
				return err
			}
			switch id := plain.Line(done.ID); {
			case done.Replaced > 0:
				a.say("Replaced the golden %s in %s.", id, done.Folder)
			case done.New > 0:
				a.say("Added the golden %s to %s.", id, done.Folder)
			default:
				a.say("The golden %s is this run already.", id)
			}
			for _, note := range done.Notes {
				a.warn("note: %s", note)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&o.As, "as", "", "add it under this `ID`, and keep the old golden")
	cmd.Flags().BoolVar(&o.Replace, "replace", false, "let --as overwrite another golden")
	return cmd
}

// needsOne is cobra.ExactArgs(1) with a message that says what is wanted.
func needsOne(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("name %s: %s", what, cmd.UseLine())
		}
		return nil
	}
}
