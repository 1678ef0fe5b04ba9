package main

import (
	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
)

func (a *app) sealCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "seal ID...",
		Short: "Accept an edit made to a golden by hand",
		Args:  needs("the trace that was edited"),
		RunE: func(_ *cobra.Command, ids []string) error {
			goldens, err := harness.OpenCorpus(a.config)
			if err != nil {
				return err
			}
			for _, id := range ids {
				if err := goldens.Seal(id); err != nil {
					return err
				}
				a.print.Say("Sealed %s.", id)
			}
			return nil
		},
	}
}
