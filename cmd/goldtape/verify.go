package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
)

const tamperHint = "Restore it from git or, if the edit was meant, accept it with `goldtape seal ID`."

var errEmptyCorpus = errors.New("the corpus holds no traces; add some with `goldtape import FILE`")

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check that no golden was edited since it was written",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.verify() },
	}
}

func (a *app) verify() error {
	goldens, err := harness.OpenCorpus(a.config)
	if err != nil {
		return err
	}
	traces, problems, err := goldens.Verify()
	for _, problem := range problems {
		a.say("%v", problem)
	}
	switch {
	case len(problems) > 0:
		if err != nil {
			a.warn("goldtape: %v", err)
		}
		a.say("Not as written: %d of %d. %s", len(problems), traces, tamperHint)
		a.exit = harness.ExitRegressed
	case err != nil:
		return err
	case traces == 0:
		return errEmptyCorpus
	default:
		a.say("Every trace is as it was written: %d of %d.", traces, traces)
	}
	return nil
}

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
				a.say("Sealed %s.", id)
			}
			return nil
		},
	}
}
