package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
)

var errEmptyCorpus = errors.New("the corpus holds no traces; add some with `goldtape record -- COMMAND` or `goldtape import FILE`")

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check that no golden was edited since it was written or signed",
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
	signed, unchecked := harness.VerifySignatures(a.config)
	for _, problem := range slices.Concat(problems, signed.Problems) {
		a.print.Say("%v", problem)
	}
	switch err = cmp.Or(err, unchecked); {
	case len(problems) > 0:
		a.print.Say("Not as written: %d of %d. %s", len(problems), traces, output.TamperHint)
	case len(signed.Problems) > 0:
		a.print.Say("The corpus is not as signed. Restore it from git or, if the change was meant, accept it with `goldtape sign`.")
	case err != nil:
		return err
	case traces == 0:
		return errEmptyCorpus
	default:
		a.print.Say("Every trace is as it was written: %d of %d.", traces, traces)
		a.print.Signers(signed)
		return nil
	}
	if err != nil {
		a.print.Warn("goldtape: %v", err)
	}
	a.exit = result.ExitRegressed
	return nil
}
