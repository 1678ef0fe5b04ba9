package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/scorers"
)

// inputRunes is how much of a step's last input a Finding shows.
const inputRunes = 400

var verdicts = map[gate.Verdict]Verdict{
	gate.Noise: Noise, gate.Improved: Improved, gate.Flaky: Flaky, gate.Drift: Drift,
	gate.Shifted: Shifted, gate.Regressed: Regressed,
}

// judgeTraces turns the gate's findings into a result for each trace.
func (c *check) judgeTraces(ctx context.Context, findings map[int]*gate.Finding[reply]) []TraceResult {
	results := make([]TraceResult, len(c.traces))
	n := 0
	for i, t := range c.traces {
		result := TraceResult{ID: t.id, Steps: make([]StepResult, len(t.changed))}
		for index := range t.changed {
			s := StepResult{Step: index + 1, Verdict: Unchanged}
			_, s.Inferred = slices.BinarySearch(t.inferred, index)
			if why := t.unknown[index]; why != nil {
				if s.Verdict, s.Finding = Unchecked, (&Finding{Evidence: why.Error()}); agentFailed(why) {
					s.Verdict = Error
				}
			}
			if n < len(c.asked) && c.asked[n] == (stepRef{t, index}) {
				if f := findings[n]; f != nil {
					s.Verdict, s.Finding = c.judgeStep(ctx, n, f)
					if s.Inferred && f.Err == nil {
						s.Finding.Evidence += " (request inferred from the agent's first)"
					}
				}
				n++
			}
			if index == len(t.changed)-1 && t.unfinished != nil && c.exitIn(t, s.Verdict) == ExitPass {
				s.Verdict, s.Finding = Unchecked, &Finding{Evidence: "the agent made every step, but did not end as recorded: " + t.unfinished.Error()}
			}
			if s.Exit = c.exitIn(t, s.Verdict); s.Exit != ExitPass {
				if s.Waived = c.waiver(t, index); s.Waived != "" {
					s.Exit = ExitPass
				}
			}
			result.Steps[index] = s
		}
		result.conclude()
		results[i] = result
	}
	return results
}

// conclude sets what follows from the trace's steps.
func (t *TraceResult) conclude() {
	t.Verdict, t.Exit, t.FirstDivergence = Unchanged, ExitPass, firstDivergence(t.Steps)
	for _, s := range t.Steps {
		t.Verdict, t.Exit = graver(t.Verdict, t.Exit, s.Verdict, s.Exit)
	}
}

// firstDivergence prefers a step that fails the run to an earlier one that only warns.
func firstDivergence(steps []StepResult) *int {
	at := slices.IndexFunc(steps, func(s StepResult) bool { return s.Exit == ExitRegressed })
	if at < 0 {
		at = slices.IndexFunc(steps, func(s StepResult) bool { return s.Verdict == Shifted || s.Verdict == Changed || s.Verdict == Regressed })
	}
	if at < 0 {
		return nil
	}
	return new(steps[at].Step)
}

func (c *check) exit(v Verdict) int {
	switch {
	case (v == Shifted || v == Changed) && c.options.Strict, v == Drift && c.options.All,
		slices.Contains(c.config.Gate.FailOn, string(v)):
		return ExitRegressed
	case v == Unchecked && !c.config.Gate.AllowUnchecked:
		return ExitInconclusive
	}
	return exitOf(v)
}

func (c *check) judgeStep(ctx context.Context, n int, f *gate.Finding[reply]) (Verdict, *Finding) {
	ref := c.asked[n]
	verdict := verdicts[f.Verdict]
	finding := &Finding{
		Evidence: c.evidence(f, ref.trace.changed[ref.index]), Aspect: string(aspectOf(f.Aspect)),
		Candidate: Tally(f.Candidate), Baseline: Tally(f.Baseline),
	}
	if ref.index+1 == ref.trace.failsAt && verdict != Improved && verdict != Regressed {
		finding.Evidence = "the known failure is not shown to be mended: " + finding.Evidence
	}
	if s, confirmed := c.sequels[n]; confirmed {
		if verdict, finding.Followed = s.verdict, s.followed; s.evidence != "" {
			finding.Evidence += "; " + s.evidence
		}
	}
	if c.options.NoControl {
		finding.Baseline = Tally{}
	}
	if f.Err != nil {
		verdict, finding.Evidence = verdictOn(f.Err), f.Err.Error()
	}
	if f.Example != nil {
		if err := c.illustrate(ctx, finding, n, f); err != nil {
			finding.Evidence += fmt.Sprintf("; the answers cannot be shown: %v", err)
		}
	}
	return verdict, finding
}

func (c *check) evidence(f *gate.Finding[reply], changed change.Parts) string {
	with, without := "with the change", "without it"
	switch changed {
	case 0:
		same := "request as recorded"
		if c.baselines != nil {
			same = "request as at the base"
		}
		return fmt.Sprintf("missed %d of %d with the %s", f.Baseline.Misses, f.Baseline.Samples, same)
	case change.Prompt, change.User, change.Model, change.Params, change.Tools, change.Provider:
		with, without = "with the new "+changed.Names()[0], "with the old"
	}
	if c.options.NoControl {
		return fmt.Sprintf("missed %d of %d %s, with no control", f.Candidate.Misses, f.Candidate.Samples, with)
	}
	text := fmt.Sprintf("missed %d of %d %s, %d of %d %s", f.Candidate.Misses, f.Candidate.Samples, with, f.Baseline.Misses, f.Baseline.Samples, without)
	if f.Accepted > 0 {
		text += fmt.Sprintf(", accepting %s that the baseline gives too", count(f.Accepted, "other answer"))
	}
	return text
}

// illustrate adds the golden, the sample and their differences, the proven aspect first.
func (c *check) illustrate(ctx context.Context, finding *Finding, n int, f *gate.Finding[reply]) error {
	s, err := c.step(n)
	if err != nil {
		return err
	}
	golden := c.goldenOutput(s)
	misses, err := c.misses(ctx, s, golden, *f.Example)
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
		finding.Misses = append(finding.Misses, missOf(m))
	}
	finding.Input = lastInput(s.golden.Request)
	finding.Golden, finding.Sample, finding.SampleSide = new(AnswerOf(golden)), new(AnswerOf(f.Example.Output)), string(f.Side)
	return nil
}

func lastInput(r corpus.Request) string {
	if len(r.Messages) == 0 {
		return ""
	}
	m := r.API.Read(r.Messages[len(r.Messages)-1])
	for _, result := range m.Results {
		m.Text += result.Content
	}
	return plain.Cut(m.Text, inputRunes)
}
