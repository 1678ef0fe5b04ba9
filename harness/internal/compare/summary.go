package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/plain"
)

// note keeps what the whole result says of one trace.
func (c *comparison) note(t *corpus.Trace, side string, models *[]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range t.Steps {
		*models = lists.Including(*models, cmp.Or(s.Response.Model, s.Request.Model))
	}
	if len(t.Gaps) > 0 {
		c.gaps = lists.Including(c.gaps, fmt.Sprintf("The %s run %s is incomplete, so its verdict may be wrong: %s.", side, t.ID, strings.Join(t.Gaps, "; ")))
	}
}

// finish adds the traces that found no partner, and the verdict on them all.
func (c *comparison) finish(p *pairing) {
	r := &c.result
	for _, id := range p.good.unpaired(p.paired) {
		why := "the bad side has no trace with this id"
		t := result.TraceResult{ID: c.project.Redactor.Text(id), Verdict: result.Unchecked, Exit: c.exit(result.Unchecked), Comparison: &result.Comparison{Evidence: why}}
		for i := range p.good.kept[id] {
			t.Steps = append(t.Steps, result.StepResult{Step: i + 1, Verdict: t.Verdict, Exit: t.Exit, Finding: &result.Finding{Evidence: why}})
		}
		r.Traces = append(r.Traces, t)
	}
	slices.SortFunc(r.Traces, func(a, b result.TraceResult) int { return cmp.Compare(a.ID, b.ID) })
	r.Verdict = result.Unchanged
	for _, t := range r.Traces {
		r.Verdict, r.Exit = verdict.Graver(r.Verdict, r.Exit, t.Verdict, t.Exit)
	}
	if extra := slices.DeleteFunc(p.bad.unpaired(p.paired), func(id string) bool { return p.good.seen[id] }); len(extra) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Not compared: %s that only the bad side has (%s).", plain.Count(len(extra), "trace"), c.project.Redactor.Text(plain.FirstFew(extra))))
	}
	r.Notes = slices.Concat(r.Notes, c.gaps)
	if r.Verdict == result.Regressed && len(c.project.Config.Tools) == 0 && slices.ContainsFunc(r.Traces, differsInWrites) {
		r.Notes = append(r.Notes, "No tool is declared, so every call counts as a write. Mark the look-ups in goldtape.yaml, as in `tools: {get_*: {effect: read}}`.")
	}
	r.Summary = summarizeComparison(r)
}

func differsInWrites(t result.TraceResult) bool {
	return slices.ContainsFunc(t.Steps, func(s result.StepResult) bool { return s.Verdict == result.Regressed && s.Finding.Aspect == "write" })
}

func summarizeComparison(r *result.Result) string {
	found := slices.DeleteFunc(slices.Clone(r.Traces), func(t result.TraceResult) bool { return t.Verdict != r.Verdict })
	some := fmt.Sprintf("%d of %s", len(found), plain.Count(len(r.Traces), "trace"))
	switch {
	case r.Verdict == result.Unchecked, r.Verdict == result.Inconclusive, r.Verdict == result.Error:
		return fmt.Sprintf("%s could not be judged: %s.", some, strings.TrimSuffix(found[0].Comparison.Evidence, "."))
	case r.Verdict == result.Unchanged:
		return fmt.Sprintf("No step differs in %s.", plain.Count(len(r.Traces), "trace"))
	case r.Exit == result.ExitPass:
		return fmt.Sprintf("No regression; %s %s.", some, r.Verdict)
	case r.Verdict != result.Regressed:
		return fmt.Sprintf("%s %s, and --strict fails on any step that differs.", some, r.Verdict)
	}
	return some + " regressed."
}
