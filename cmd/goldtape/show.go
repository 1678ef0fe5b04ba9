package main

import (
	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
)

func (a *app) showCommand() *cobra.Command {
	var asJSON, full bool
	cmd := &cobra.Command{
		Use:   "show TRACE...",
		Short: "Print traces step by step",
		Long:  "Show prints traces step by step. A TRACE is a golden's or branch's id, a folder or any importable file.",
		Args:  needs("a trace's id, a folder or a file"),
		RunE: func(_ *cobra.Command, names []string) error {
			for _, name := range names {
				for t, err := range harness.Traces(a.config, name) {
					if err == nil && asJSON {
						err = a.print.TraceJSON(t, harness.Cuts(t))
					} else if err == nil {
						a.print.Trace(t, harness.Cuts(t), full)
					}
					if err != nil {
						return err
					}
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON a trace")
	cmd.Flags().BoolVar(&full, "full", false, "print prompts and tool results whole")
	return cmd
}
