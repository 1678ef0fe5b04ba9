package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/scorers"
)

// verdicts gives the gate's verdicts their names in a result.
var verdicts = map[gate.Verdict]result.Verdict{
	gate.Noise: result.Noise, gate.Improved: result.Improved, gate.Flaky: result.Flaky, gate.Drift: result.Drift,
	gate.Shifted: result.Shifted, gate.Regressed: result.Regressed,
}

// judgeTraces turns the gate's findings into a result for each trace.
func (r *checkRun) judgeTraces(ctx context.Context) []result.TraceResult {
	results := make([]result.TraceResult, len(r.plan.traces))
	n := 0
	for i, t := range r.plan.traces {
		res := result.TraceResult{ID: t.id, Steps: make([]result.StepResult, len(t.changed))}
		for index := range t.changed {
			s := result.StepResult{Step: index + 1, Verdict: result.Unchanged}
			_, s.Inferred = slices.BinarySearch(t.inferred, index)
			if why := t.unknown[index]; why != nil {
				s.Verdict, s.Finding = result.Unchecked, &result.Finding{Evidence: why.Error()}
				if agentFailed(why) {
					s.Verdict = result.Error
				}
			}
			if n < len(r.plan.asked) && r.plan.asked[n].trace == t && r.plan.asked[n].index == index {
				if f := r.report.Findings[n]; f != nil {
					s.Verdict, s.Finding = r.judgeStep(ctx, n, f)
					if s.Inferred && f.Err == nil {
						s.Finding.Evidence += " (request inferred from the agent's first)"
					}
				}
				n++
			}
			if index == len(t.changed)-1 && t.seen.unfinished != nil && r.policy.exit(t, s.Verdict) == result.ExitPass {
				s.Verdict, s.Finding = result.Unchecked, &result.Finding{Evidence: "the agent made every step, but did not end as recorded: " + t.seen.unfinished.Error()}
			}
			s.Exit = r.policy.exit(t, s.Verdict)
			if s.Exit != result.ExitPass {
				s.Waived = r.policy.waiver(t, index)
			}
			if s.Waived != "" {
				s.Exit = result.ExitPass
			}
			res.Steps[index] = s
		}
		verdict.Conclude(&res)
		results[i] = res
	}
	return results
}

func (r *checkRun) judgeStep(ctx context.Context, n int, f *gate.Finding[reply]) (result.Verdict, *result.Finding) {
	ref := r.plan.asked[n]
	found := verdicts[f.Verdict]
	finding := &result.Finding{
		Evidence: r.evidence(f, ref.changed()), Aspect: string(aspectOf(f.Aspect)),
		Candidate: result.Tally(f.Candidate), Baseline: result.Tally(f.Baseline),
	}
	if ref.index+1 == ref.trace.failsAt && found != result.Improved && found != result.Regressed {
		finding.Evidence = "the known failure is not shown to be mended: " + finding.Evidence
	}
	if s, confirmed := r.followUps[n]; confirmed {
		found, finding.Followed = s.verdict, s.followed
		if s.evidence != "" {
			finding.Evidence += "; " + s.evidence
		}
	}
	if r.options.NoControl {
		finding.Baseline = result.Tally{}
	}
	if f.Err != nil {
		found, finding.Evidence = verdict.On(f.Err), f.Err.Error()
	}
	if f.Example != nil {
		if err := r.illustrate(ctx, finding, n, f); err != nil {
			finding.Evidence += fmt.Sprintf("; the answers cannot be shown: %v", err)
		}
	}
	return found, finding
}

func (r *checkRun) evidence(f *gate.Finding[reply], changed change.Parts) string {
	with, without := "with the change", "without it"
	switch changed {
	case 0:
		same := "request as recorded"
		if r.plan.baseVersion() != nil {
			same = "request as at the base"
		}
		return fmt.Sprintf("missed %d of %d with the %s", f.Baseline.Misses, f.Baseline.Samples, same)
	case change.Prompt, change.User, change.Model, change.Params, change.Tools, change.Provider:
		with, without = "with the new "+changed.Names()[0], "with the old"
	}
	if r.options.NoControl {
		return fmt.Sprintf("missed %d of %d %s, with no control", f.Candidate.Misses, f.Candidate.Samples, with)
	}
	text := fmt.Sprintf("missed %d of %d %s, %d of %d %s", f.Candidate.Misses, f.Candidate.Samples, with, f.Baseline.Misses, f.Baseline.Samples, without)
	if f.Accepted > 0 {
		text += fmt.Sprintf(", accepting %s that the baseline gives too", plain.Count(f.Accepted, "other answer"))
	}
	return text
}

// illustrate adds the golden, the sample and their differences, the proven aspect first.
func (r *checkRun) illustrate(ctx context.Context, finding *result.Finding, n int, f *gate.Finding[reply]) error {
	s, err := r.trial.step(n)
	if err != nil {
		return err
	}
	golden := r.plan.grader.goldenOutput(s)
	misses, err := r.plan.grader.misses(ctx, s, golden, *f.Example)
	if err != nil {
		return err
	}
	rank := func(m scorers.Miss) gate.Aspects {
		if m.Aspect == aspectOf(f.Aspect) {
			return 0
		}
		return cmp.Or(bit(m.Aspect), ruleBits)
	}
	slices.SortStableFunc(misses, func(a, b scorers.Miss) int { return cmp.Compare(rank(a), rank(b)) })
	for _, m := range misses {
		finding.Misses = append(finding.Misses, verdict.MissOf(m))
	}
	finding.Input = verdict.LastInput(s.golden().Request)
	finding.Golden, finding.Sample, finding.SampleSide = new(result.AnswerOf(golden)), new(result.AnswerOf(f.Example.Output)), string(f.Side)
	return nil
}
