package main

import (
	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show TRACE...",
		Short: "Print traces step by step",
		Long:  "Show prints traces step by step. A TRACE is a golden's or branch's id, a folder or any importable file.",
		Args:  needs("a trace's id, a folder or a file"),
		RunE: func(_ *cobra.Command, names []string) error {
			for _, name := range names {
				for t, err := range harness.Traces(a.config, name) {
					if err != nil {
						return err
					}
					a.print.Trace(t, harness.Cuts(t))
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&a.print.AsJSON, "json", false, "print a line of JSON a trace")
	cmd.Flags().BoolVar(&a.print.Full, "full", false, "print prompts and tool results whole")
	return cmd
}
