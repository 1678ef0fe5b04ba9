package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
)

func (c *check) result(ctx context.Context, report gate.Report[reply]) *Result {
	r := &Result{
		Traces: c.judgeTraces(ctx, report.Findings),
		Spent:  c.sampler.total(), Seed: c.sampler.journal.Seed, NoControl: c.options.NoControl,
		Models: Models{Baseline: c.sampler.served[gate.Baseline], Candidate: c.sampler.served[gate.Candidate]},
	}
	var changed change.Parts
	for _, t := range c.traces {
		for _, model := range t.models {
			r.Models.Recorded = including(r.Models.Recorded, model)
		}
		for _, parts := range t.changed {
			changed |= parts
		}
	}
	r.Changed = changed.Names()
	if c.part.count > 0 {
		c.concludeShard(r, report)
		r.Summary = shardSummary(r, len(c.asked))
	} else {
		if len(c.asked) > 0 && !r.NoControl {
			r.Corpus = c.corpusTerms().judge(report)
		}
		c.limits.judge(r)
		r.Summary = summarize(r, len(c.asked))
	}
	if c.sampler.journal.Exists() {
		r.Journal = c.sampler.journal.Path
	}
	r.Notes = c.allNotes(r)
	if model := c.sampler.retired; model != "" && r.Exit == ExitError && changed&(change.Model|change.Provider) != 0 {
		r.Summary = fmt.Sprintf("The baseline's model %s is retired or unknown to the provider, so there is no control; pass --no-control to compare the candidate with the goldens alone.", model)
	}
	return r
}

// summarize says in one sentence why a run, which asked so many steps, has its verdict.
func summarize(r *Result, asked int) string {
	waived := 0
	for _, t := range r.Traces {
		for _, s := range t.Steps {
			if s.Waived != "" {
				waived++
			}
		}
	}
	summary := cause(r, asked)
	if waived > 0 && r.Exit == ExitPass {
		summary = fmt.Sprintf("Passed with %s waived, in a run of %s.", count(waived, "failing step"), count(len(r.Traces), "trace"))
	} else if waived > 0 {
		summary = fmt.Sprintf("%s (with %s waived).", strings.TrimSuffix(summary, "."), count(waived, "other step"))
	}
	if r.NoControl {
		return "With no control: " + summary
	}
	return summary
}

func cause(r *Result, asked int) string {
	var steps, found, traces int
	var first string
	for _, t := range r.Traces {
		before := found
		for _, s := range t.Steps {
			if s.Verdict == r.Verdict && s.Exit == r.Exit && s.Finding != nil {
				if found++; found == 1 {
					first = s.Finding.Evidence
				}
			}
		}
		steps += len(t.Steps)
		traces += min(1, found-before)
	}
	some := fmt.Sprintf("%d of %s", found, count(steps, "step"))
	limit := slices.IndexFunc(r.Policy, func(p PolicyResult) bool { return p.Exit == r.Exit })
	switch {
	case r.Exit != ExitPass && found == 0 && limit >= 0 && (r.Corpus == nil || r.Corpus.Exit != r.Exit):
		return fmt.Sprintf("The run does not pass %s: %s.", r.Policy[limit].Rule, r.Policy[limit].Evidence)
	case r.Verdict == Unchanged && asked == 0:
		return fmt.Sprintf("No request changed in %s, so no model was called.", count(len(r.Traces), "trace"))
	case r.Verdict == Unchecked, r.Exit >= ExitError && found > 0:
		return fmt.Sprintf("%s could not be judged: %s.", some, strings.TrimSuffix(first, "."))
	case r.Exit == ExitPass && r.Verdict == Changed:
		return fmt.Sprintf("No regression in %s of %s; %d changed, with the same outcome.", count(asked, "step"), count(len(r.Traces), "trace"), found)
	case r.Exit == ExitPass:
		return fmt.Sprintf("No regression in %s of %s.", count(asked, "step"), count(len(r.Traces), "trace"))
	case found == 0 && r.Verdict == Regressed:
		return "The corpus as a whole regressed: " + r.Corpus.Evidence + "."
	case found == 0:
		return "The run proves nothing: " + strings.TrimSuffix(r.Corpus.Evidence, ".") + "."
	case r.Verdict == Drift:
		return fmt.Sprintf("%s drifted, in %s.", some, count(traces, "trace"))
	}
	return fmt.Sprintf("%s %s, in %s.", some, r.Verdict, count(traces, "trace"))
}
