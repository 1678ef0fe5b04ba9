package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/reporters/console"
)

func (a *app) listCommand() *cobra.Command {
	var filter harness.Filter
	var forks bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the traces in the corpus",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.list(filter, forks) },
	}
	filterFlags(cmd.Flags(), &filter)
	cmd.Flags().BoolVar(&forks, "forks", false, "list the branches that forks have made")
	cmd.Flags().BoolVar(&a.print.AsJSON, "json", false, "print a line of JSON a trace")
	return cmd
}

func (a *app) list(filter harness.Filter, forks bool) error {
	open := harness.OpenCorpus
	if forks {
		open = harness.OpenBranches
	}
	traces, err := open(a.config)
	if err != nil {
		return err
	}
	var rows []console.Listing
	total := 0
	for t, err := range traces.All() {
		if err != nil {
			return err
		}
		if total++; filter.Keeps(t) {
			rows = append(rows, console.ListingOf(t))
		}
	}
	switch {
	case total == 0 && forks:
		return errors.New("there are no branches yet; make some with `goldtape fork TRACE --at STEP`")
	case total == 0:
		return errEmptyCorpus
	case len(rows) == 0:
		return errors.New("the filter picks no trace; leave it out to see the ids and tags")
	}
	a.print.List(rows, forks)
	return nil
}
