package policy

import (
	"errors"
	"fmt"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// CorpusTerms are what the verdict on the corpus needs beside the gate's report.
type CorpusTerms struct {
	FalseAlarm float64 `json:"false_alarm"`
	ThinHarm   float64 `json:"thin_harm"`
	MinGuarded float64 `json:"min_guarded"`
	All        bool    `json:"all,omitzero"`
	Filtered   bool    `json:"filtered,omitzero"`
	// Unswept and Quarantined count the steps that the sweep left out.
	Unswept     int `json:"unswept,omitzero"`
	Quarantined int `json:"quarantined,omitzero"`
}

// Judge returns the verdict on the corpus as a whole.
func (t CorpusTerms) Judge(report gate.Report[grade.Reply]) *result.CorpusResult {
	sweep, guarded := report.Sweep, report.Guarded
	r := &result.CorpusResult{
		Verdict: result.Unchanged, Candidate: result.Tally(sweep.Candidate), Baseline: result.Tally(sweep.Baseline), Guarded: result.Tally(guarded),
		Reach: t.reach(sweep), FalseAlarm: t.FalseAlarm,
		Evidence: fmt.Sprintf("over steps taken at random, missed %d of %d with the change, %d of %d without it",
			sweep.Candidate.Misses, sweep.Candidate.Samples, sweep.Baseline.Misses, sweep.Baseline.Samples),
	}
	switch matched := guarded.Samples - guarded.Misses; {
	case sweep.Proven:
		r.Verdict = result.Regressed
	case errors.Is(sweep.Err, sample.NotSaved) && t.Filtered:
		r.Evidence = "the saved samples hold no whole sweep of the filtered traces, so only their steps were judged"
	case sweep.Err != nil:
		r.Verdict, r.Evidence = verdict.On(sweep.Err), "the sweep could not finish: "+sweep.Err.Error()
	case float64(matched) < t.MinGuarded*float64(guarded.Samples) && report.GuardErr != nil:
		r.Verdict, r.Evidence = verdict.On(report.GuardErr), "too few baseline samples to tell whether it matches often enough: "+report.GuardErr.Error()
	case float64(matched) < t.MinGuarded*float64(guarded.Samples):
		r.Verdict = result.Inconclusive
		r.Evidence = fmt.Sprintf("the baseline itself matched in only %d of %d samples, under gate.min_guarded (%s), so harm could hide in the noise; loosen the rules for what varies, or import newer goldens",
			matched, guarded.Samples, plain.Percent(t.MinGuarded))
	case sweep.Candidate.Samples == 0 && t.Unswept+t.Quarantined > 0:
		r.Evidence = "there was nothing to sweep"
	case sweep.Candidate.Samples == 0:
		r.Evidence = "no request changed, so there was nothing to sweep"
	case sweep.Candidate.Misses > 0:
		r.Verdict = result.Noise
		if sweep.Candidate.Misses > sweep.Baseline.Misses {
			r.Evidence += ", which does not prove harm across the corpus"
		}
	}
	if t.Unswept > 0 {
		r.Evidence = fmt.Sprintf("apart from %s whose own verdict says more, %s", plain.Count(t.Unswept, "step"), r.Evidence)
	}
	if t.Quarantined > 0 {
		r.Evidence += fmt.Sprintf(" (leaving out %s in quarantine)", plain.Count(t.Quarantined, "step"))
	}
	r.Exit = verdict.Exit(r.Verdict)
	return r
}

// reach says what harm the run could have seen.
func (t CorpusTerms) reach(sweep gate.SweepReport) string {
	if sweep.Candidate.Samples == 0 {
		if (t.All || t.Unswept > 0) && sweep.Err == nil {
			return "Among the steps that it judged, this run could see one that now nearly always misses."
		}
		return "This run had no pair of samples to compare."
	}
	const steps = "This run could see a steady step that now misses most of the time"
	switch {
	case sweep.Proven:
		return steps + ", and it found harm over the corpus as a whole."
	case sweep.RuledOut:
		return fmt.Sprintf("%s, and it ruled out a rise in misses of %s of all steps or more.", steps, plain.Percent(t.ThinHarm))
	case sweep.Reach > 1:
		return fmt.Sprintf("%s; with only %s it could not see harm spread thinly.", steps, plain.Count(sweep.Candidate.Samples, "pair"))
	}
	return fmt.Sprintf("%s, or a rise in misses of about %s of all steps.", steps, plain.Percent(sweep.Reach))
}

// CorpusTerms returns the terms for a plan, of whose steps a second sweep left some out.
func (p *Policy) CorpusTerms(pl *plan.Plan, unswept int) CorpusTerms {
	return CorpusTerms{
		FalseAlarm: p.settings.FalseAlarm, ThinHarm: p.settings.ThinHarm, MinGuarded: p.settings.MinGuarded,
		All: p.all, Filtered: !pl.Options.Filter.Empty(), Unswept: unswept, Quarantined: len(p.Quarantined),
	}
}
