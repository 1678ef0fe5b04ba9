package harness

import (
	"context"
	"errors"
	"fmt"
	"math"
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
	if len(c.asked) > 0 && !r.NoControl {
		r.Corpus = c.judgeCorpus(report)
	}
	c.limits.judge(r)
	if c.sampler.journal.Exists() {
		r.Journal = c.sampler.journal.Path
	}
	if r.Summary, r.Notes = summarize(r, len(c.asked)), c.allNotes(r); r.NoControl {
		r.Summary = "With no control: " + r.Summary
	}
	if model := c.sampler.retired; model != "" && r.Exit == ExitError && changed&(change.Model|change.Provider) != 0 {
		r.Summary = fmt.Sprintf("The baseline's model %s is retired or unknown to the provider, so there is no control; pass --no-control to compare the candidate with the goldens alone.", model)
	}
	return r
}

func (c *check) judgeCorpus(report gate.Report[reply]) *CorpusResult {
	sweep, guarded, settings := report.Sweep, report.Guarded, c.config.Gate
	r := &CorpusResult{
		Verdict: Unchanged, Candidate: Tally(sweep.Candidate), Baseline: Tally(sweep.Baseline), Guarded: Tally(guarded),
		Reach: c.reach(sweep), FalseAlarm: settings.FalseAlarm,
		Evidence: fmt.Sprintf("over steps taken at random, missed %d of %d with the change, %d of %d without it",
			sweep.Candidate.Misses, sweep.Candidate.Samples, sweep.Baseline.Misses, sweep.Baseline.Samples),
	}
	switch matched := guarded.Samples - guarded.Misses; {
	case sweep.Proven:
		r.Verdict = Regressed
	case errors.Is(sweep.Err, notSaved) && !c.options.Filter.empty():
		r.Evidence = "the saved samples hold no whole sweep of the filtered traces, so only their steps were judged"
	case sweep.Err != nil:
		r.Verdict, r.Evidence = verdictOn(sweep.Err), "the sweep could not finish: "+sweep.Err.Error()
	case float64(matched) < settings.MinGuarded*float64(guarded.Samples) && report.GuardErr != nil:
		r.Verdict, r.Evidence = verdictOn(report.GuardErr), "too few baseline samples to tell whether it matches often enough: "+report.GuardErr.Error()
	case float64(matched) < settings.MinGuarded*float64(guarded.Samples):
		r.Verdict = Inconclusive
		r.Evidence = fmt.Sprintf("the baseline itself matched in only %d of %d samples, under gate.min_guarded (%s), so harm could hide in the noise; loosen the rules for what varies, or import newer goldens",
			matched, guarded.Samples, percent(settings.MinGuarded))
	case sweep.Candidate.Samples == 0 && c.unswept+len(c.quarantined) > 0:
		r.Evidence = "there was nothing to sweep"
	case sweep.Candidate.Samples == 0:
		r.Evidence = "no request changed, so there was nothing to sweep"
	case sweep.Candidate.Misses > 0:
		r.Verdict = Noise
		if sweep.Candidate.Misses > sweep.Baseline.Misses {
			r.Evidence += ", which falls short of proof"
		}
	}
	if c.unswept > 0 {
		r.Evidence = fmt.Sprintf("apart from %s whose own verdict says more, %s", count(c.unswept, "step"), r.Evidence)
	}
	if len(c.quarantined) > 0 {
		r.Evidence += fmt.Sprintf(" (leaving out %s in quarantine)", count(len(c.quarantined), "step"))
	}
	r.Exit = c.exit(r.Verdict)
	return r
}

// reach says what harm the run could have seen.
func (c *check) reach(sweep gate.SweepReport) string {
	if sweep.Candidate.Samples == 0 {
		if (c.options.All || c.unswept > 0) && sweep.Err == nil {
			return "Among the steps that it judged, this run could see one that now nearly always misses."
		}
		return "This run had no pair of samples to compare."
	}
	const steps = "This run could see a steady step that now misses most of the time"
	switch {
	case sweep.Proven:
		return steps + ", and it found harm over the corpus as a whole."
	case sweep.RuledOut:
		return fmt.Sprintf("%s, and it ruled out a rise in misses of %s of all steps or more.", steps, percent(c.config.Gate.ThinHarm))
	case sweep.Reach > 1:
		return fmt.Sprintf("%s; with only %s it could not see harm spread thinly.", steps, count(sweep.Candidate.Samples, "pair"))
	}
	return fmt.Sprintf("%s, or a rise in misses of about %s of all steps.", steps, percent(sweep.Reach))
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
	switch {
	case waived == 0:
		return cause(r, asked)
	case r.Exit == ExitPass:
		return fmt.Sprintf("Passed with %s waived, in a run of %s.", count(waived, "failing step"), count(len(r.Traces), "trace"))
	}
	return fmt.Sprintf("%s (with %s waived).", strings.TrimSuffix(cause(r, asked), "."), count(waived, "other step"))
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

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func percent(share float64) string { return fmt.Sprintf("%g%%", math.Round(1000*share)/10) }
