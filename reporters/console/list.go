package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/plain"
)

// A Listing is a trace's row in a list.
type Listing struct {
	ID        string         `json:"id"`
	Steps     int            `json:"steps"`
	ToolCalls int            `json:"tool_calls"`
	Models    []string       `json:"models"`
	Agents    []string       `json:"agents"`
	Tags      []string       `json:"tags"`
	Parent    *corpus.Parent `json:"parent,omitzero"`
	Gaps      []string       `json:"gaps,omitempty"`
}

// ListingOf keeps little of the trace, so that a large corpus is never held whole.
func ListingOf(t *corpus.Trace) Listing {
	row := Listing{ID: t.ID, Steps: len(t.Steps), Tags: t.Tags, Parent: t.Parent, Gaps: t.Gaps}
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

// List prints a table of goldens, or of the branches that forks have made.
func (c *Console) List(traces []Listing, branches bool) {
	rows := []string{"ID\tSTEPS\tTOOL CALLS\tMODELS\tAGENTS\tTAGS"}
	if branches {
		rows[0] = "ID\tPARENT\tAT\tSTEPS\tWHOLE\tCHANGES"
	}
	for _, t := range traces {
		switch parent := cmp.Or(t.Parent, &corpus.Parent{}); {
		case c.JSON(t):
		case branches:
			rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%d\t%t\t%s", plain.Line(t.ID), plain.Line(parent.ID), parent.At, t.Steps, len(t.Gaps) == 0, plain.Cut(cell(parent.Changes), shownRunes)))
		default:
			rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%s\t%s\t%s", plain.Line(t.ID), t.Steps, t.ToolCalls, cell(t.Models), cell(t.Agents), cell(t.Tags)))
		}
	}
	if !c.AsJSON {
		c.table(rows)
	}
}

func cell(names []string) string {
	if len(names) == 0 {
		return "-"
	}
	return plain.Line(strings.Join(names, ","))
}
