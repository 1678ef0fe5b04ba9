package console

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// tracesEstimated is how many changed traces the text lists.
const tracesEstimated = 20

// Estimate prints what a check would spend.
func (c *Console) Estimate(e *result.Estimate) error {
	var traces []string
	changed := 0
	for i, t := range e.Changed {
		if changed += len(t.Steps); i < tracesEstimated {
			traces = append(traces, fmt.Sprintf("  trace %s: %s", plain.Line(t.ID), strings.Trim(fmt.Sprint(t.Steps), "[]")))
		}
	}
	if more := len(e.Changed) - tracesEstimated; more > 0 {
		traces = append(traces, fmt.Sprintf("  and %d more, which --json lists", more))
	}
	lines := append([]string{"Dry run: no model was called.", fmt.Sprintf("Changed steps: %d of %d", changed, e.Steps)}, traces...)
	if e.Unchecked > 0 {
		lines = append(lines, fmt.Sprintf("Unchecked steps: %d", e.Unchecked))
	}
	lines = append(lines, "Expected: "+spending(e.Expected), "Least:    "+spending(e.Least))
	if e.Budget != nil {
		lines = append(lines, "Budget:   "+e.Budget.Evidence)
	}
	if e.Expected.Calls > 0 {
		lines = append(lines, "", e.Method)
	}
	for _, note := range e.Notes {
		lines = append(lines, "Note: "+plain.Line(note))
	}
	c.EndProgress()
	_, err := io.WriteString(c.Out, strings.Join(lines, "\n")+"\n")
	return err
}

func spending(o result.Spending) string {
	text := fmt.Sprintf("%d calls, %d input and %d output tokens", o.Calls, o.InputTokens, o.OutputTokens)
	if o.Cost > 0 {
		text += ", costing " + strconv.FormatFloat(o.Cost, 'f', 4, 64)
	}
	return text
}
