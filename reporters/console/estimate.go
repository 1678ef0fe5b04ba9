package console

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// tracesEstimated is how many changed traces the text lists.
const tracesEstimated = 20

// Estimate prints what a check would spend.
func (c *Console) Estimate(e *result.Estimate) {
	if c.JSON(e) {
		return
	}
	changed := 0
	for _, t := range e.Changed {
		changed += len(t.Steps)
	}
	c.Say("Dry run: no model was called.\nChanged steps: %d of %d", changed, e.Steps)
	for _, t := range e.Changed[:min(len(e.Changed), tracesEstimated)] {
		c.Say("  trace %s: %s", plain.Line(t.ID), strings.Trim(fmt.Sprint(t.Steps), "[]"))
	}
	if more := len(e.Changed) - tracesEstimated; more > 0 {
		c.Say("  and %d more, which --json lists", more)
	}
	if e.Unchecked > 0 {
		c.Say("Unchecked steps: %d", e.Unchecked)
	}
	c.Say("Expected: %s\nLeast:    %s", spending(e.Expected), spending(e.Least))
	if e.Budget != nil {
		c.Say("Budget:   %s", e.Budget.Evidence)
	}
	if e.Expected.Calls > 0 {
		c.Say("\n%s", e.Method)
	}
	for _, note := range e.Notes {
		c.Say("Note: %s", plain.Line(note))
	}
}

func spending(o result.Spending) string {
	text := fmt.Sprintf("%d calls, %d input and %d output tokens", o.Calls, o.InputTokens, o.OutputTokens)
	if o.Cost > 0 {
		text += ", costing " + strconv.FormatFloat(o.Cost, 'f', 4, 64)
	}
	return text
}

// Remembered prints what filling the memory took.
func (c *Console) Remembered(r result.Remembered) {
	if c.JSON(r) {
		return
	}
	c.Say("Remembered the baseline at %s, in %s.", plain.Count(r.Steps, "step"), plain.Count(r.Spent.Calls, "call"))
	for _, note := range r.Notes {
		c.Say("Note: %s", plain.Line(note))
	}
}
