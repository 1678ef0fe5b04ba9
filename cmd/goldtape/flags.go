package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goldtape/goldtape/harness"
)

// needs is cobra.MinimumNArgs(1) with a message that says what is missing.
func needs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name %s: %s", what, cmd.UseLine())
		}
		return nil
	}
}

// needsExactly is cobra.ExactArgs with a message that says what is wanted.
func needsExactly(n int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != n {
			return fmt.Errorf("name %s: %s", what, cmd.UseLine())
		}
		return nil
	}
}

func filterFlags(flags *pflag.FlagSet, filter *harness.Filter) {
	flags.StringArrayVar(&filter.IDs, "id", nil, "only traces with this `ID`, which may be a glob; repeatable")
	flags.StringSliceVar(&filter.Tags, "tag", nil, "only traces with this `TAG`; repeatable")
}

// providerFlags takes what the concurrency bounds: "calls in flight", or "runs going".
func providerFlags(flags *pflag.FlagSet, bounded string, baseURL *string, concurrency *int) {
	flags.StringVar(baseURL, "base-url", "", "use the provider at `URL`")
	flags.IntVar(concurrency, "concurrency", 0, "keep at most `N` "+bounded)
}

func budgetFlags(flags *pflag.FlagSet, calls, tokens *int, cost *float64) {
	flags.IntVar(calls, "max-calls", 0, "make at most `N` model calls")
	flags.IntVar(tokens, "max-tokens", 0, "stop calling once `N` tokens are used")
	flags.Float64Var(cost, "max-cost", 0, "stop calling once `AMOUNT` is spent, at the prices in the config")
}

func journalFlags(flags *pflag.FlagSet, journal *string, resume *bool) {
	flags.StringVar(journal, "journal", "", "write the samples to `FILE` (default: under .goldtape/samples)")
	flags.BoolVar(resume, "resume", false, "go on from the samples of the last run, or of --journal")
}

// parseParams reads the values of --param.
func parseParams(pairs []string) (map[string]string, error) {
	params := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--param %s has no value; write it as %[1]s=VALUE, or %[1]s=null to remove it", pair)
		}
		params[name] = value
	}
	return params, nil
}
