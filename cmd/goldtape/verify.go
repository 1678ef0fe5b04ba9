package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/corpus"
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
		a.say("%v", problem)
	}
	switch err = cmp.Or(err, unchecked); {
	case len(problems) > 0:
		a.say("Not as written: %d of %d. %s", len(problems), traces, output.TamperHint)
	case len(signed.Problems) > 0:
		a.say("The corpus is not as signed. Restore it from git or, if the change was meant, accept it with `goldtape sign`.")
	case err != nil:
		return err
	case traces == 0:
		return errEmptyCorpus
	default:
		a.say("Every trace is as it was written: %d of %d.", traces, traces)
		a.saySigners(signed)
		return nil
	}
	if err != nil {
		a.warn("goldtape: %v", err)
	}
	a.exit = result.ExitRegressed
	return nil
}

func (a *app) saySigners(signed corpus.Signatures) {
	for _, signer := range signed.Signers {
		a.say("Signed by %s.", signer)
	}
	switch {
	case signed.Trusted:
	case signed.NeedsSecret:
		a.warn("A signature made with a shared secret was not checked; set GOLDTAPE_SIGNING_SECRET to check it.")
	case len(signed.Signers) > 0:
		a.warn("Any key would pass; list the ones that you trust under signatures.keys in goldtape.yaml.")
	}
}
