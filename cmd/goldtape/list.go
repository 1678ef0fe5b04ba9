package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) listCommand() *cobra.Command {
	var filter harness.Filter
	var asJSON, forks bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the traces in the corpus",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.list(filter, asJSON, forks) },
	}
	filterFlags(cmd.Flags(), &filter)
	cmd.Flags().BoolVar(&forks, "forks", false, "list the branches that forks have made")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON a trace")
	return cmd
}

type listed struct {
	ID        string         `json:"id"`
	Steps     int            `json:"steps"`
	ToolCalls int            `json:"tool_calls"`
	Models    []string       `json:"models"`
	Agents    []string       `json:"agents"`
	Tags      []string       `json:"tags"`
	Parent    *corpus.Parent `json:"parent,omitzero"`
	Gaps      []string       `json:"gaps,omitempty"`
}

func listingOf(t *corpus.Trace) listed {
	row := listed{ID: t.ID, Steps: len(t.Steps), Tags: t.Tags, Parent: t.Parent, Gaps: t.Gaps}
	note := func(names *[]string, name string) {
		if name != "" && !slices.Contains(*names, name) {
			*names = append(*names, name)
		}
	}
	for _, step := range t.Steps {
		row.ToolCalls += len(step.Output().Calls)
		note(&row.Models, step.Request.Model)
		note(&row.Agents, step.Agent)
	}
	return row
}

func (a *app) list(filter harness.Filter, asJSON, forks bool) error {
	open := harness.OpenCorpus
	if forks {
		open = harness.OpenBranches
	}
	traces, err := open(a.config)
	if err != nil {
		return err
	}
	var rows []listed
	total := 0
	for t, err := range traces.All() {
		if err != nil {
			return err
		}
		if total++; filter.Keeps(t) {
			rows = append(rows, listingOf(t))
		}
	}
	switch {
	case total == 0 && forks:
		return errors.New("there are no branches yet; make some with `goldtape fork TRACE --at STEP`")
	case total == 0:
		return errEmptyCorpus
	case len(rows) == 0:
		return errors.New("the filter picks no trace; leave it out to see the ids and tags")
	case asJSON:
		for _, row := range rows {
			if err := a.printJSON(row); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	if forks {
		fmt.Fprintln(table, "ID\tPARENT\tAT\tSTEPS\tWHOLE\tCHANGES")
		for _, row := range rows {
			parent := cmp.Or(row.Parent, &corpus.Parent{})
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%t\t%s\n", plain.Line(row.ID), plain.Line(parent.ID), parent.At, row.Steps, len(row.Gaps) == 0, plain.Cut(cell(parent.Changes), shownRunes))
		}
		return table.Flush()
	}
	fmt.Fprintln(table, "ID\tSTEPS\tTOOL CALLS\tMODELS\tAGENTS\tTAGS")
	for _, row := range rows {
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\t%s\n", plain.Line(row.ID), row.Steps, row.ToolCalls, cell(row.Models), cell(row.Agents), cell(row.Tags))
	}
	return table.Flush()
}

func cell(names []string) string {
	if len(names) == 0 {
		return "-"
	}
	return plain.Line(strings.Join(names, ","))
}
