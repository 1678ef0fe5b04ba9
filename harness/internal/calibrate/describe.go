package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/propose"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/plain"
)

// stop keeps the first reason of the gravest kind.
func stop(r *result.Calibration, v result.Verdict, why string) {
	exit := result.ExitInconclusive
	if v == result.Error {
		exit = result.ExitError
	}
	if verdict.Outranks(exit, r.Exit) {
		r.Exit, r.Problem = exit, why
	}
}

func (c *calibration) describe(ctx context.Context, steps []propose.Step) *result.Calibration {
	r := &result.Calibration{Runs: c.runs, Baseline: tallyOf(steps...), Seed: c.sampler.Journal.Seed, Journal: c.sampler.Path()}
	r.Proposed = r.Baseline
	n, failed, counts := 0, 0, map[result.Verdict]int{}
	for _, t := range c.plan.Traces {
		for index := range t.Changed {
			s := result.CalibratedStep{Trace: t.ID, Step: index + 1}
			switch {
			case t.FailsAt > 0 && s.Step >= t.FailsAt:
				failed++
				continue
			case t.Unknown[index] != nil:
				s.Verdict, s.Problem = result.Unchecked, t.Unknown[index].Error()
			default:
				c.measure(&s, steps[n], cmp.Or(c.sampled[n].err, c.listClaims(ctx, &s, n)))
				n++
			}
			if s.Problem != "" && (s.Verdict != result.Unchecked || !c.plan.Project.Config.Gate.AllowUnchecked) {
				stop(r, s.Verdict, s.Problem)
			}
			counts[s.Verdict]++
			r.Steps = append(r.Steps, s)
		}
	}
	r.Summary = fmt.Sprintf("%s, %d samples each: %d steady, %d flaky, %d drifted", plain.Count(len(r.Steps), "step"), c.runs, counts[result.Steady], counts[result.Flaky], counts[result.Drift])
	if lacking := counts[result.Unchecked] + counts[result.Inconclusive] + counts[result.Error]; lacking > 0 {
		r.Summary += fmt.Sprintf(", %d not measured", lacking)
	}
	r.Summary += "."
	if failed > 0 {
		c.notes = append(c.notes, fmt.Sprintf("Left out, as at or after a run's failure: %s.", plain.Count(failed, "step")))
	}
	return r
}

func (c *calibration) measure(s *result.CalibratedStep, scored propose.Step, lack error) {
	s.Baseline, s.Fields = tallyOf(scored), missedFields(scored)
	switch {
	case lack != nil:
		s.Verdict, s.Problem = verdict.On(lack), lack.Error()
	case s.Baseline.Misses == s.Baseline.Samples:
		s.Verdict = result.Drift
	case float64(s.Baseline.Misses) > c.plan.Project.Config.Gate.Steady*float64(s.Baseline.Samples):
		s.Verdict = result.Flaky
	default:
		s.Verdict = result.Steady
	}
}

func tallyOf(steps ...propose.Step) (t result.Tally) {
	for _, s := range steps {
		for _, sample := range s.Samples {
			t.Samples += sample.Times
			if len(sample.Misses) > 0 {
				t.Misses += sample.Times
			}
		}
	}
	return t
}

func missedFields(s propose.Step) (fields []result.MissedField) {
	for _, sample := range s.Samples {
		var paths []string
		for _, m := range sample.Misses {
			paths = lists.Including(paths, propose.General(m.Path))
		}
		for _, path := range paths {
			if at := slices.IndexFunc(fields, func(f result.MissedField) bool { return f.Path == path }); at >= 0 {
				fields[at].Misses += sample.Times
			} else {
				fields = append(fields, result.MissedField{Path: path, Misses: sample.Times})
			}
		}
	}
	slices.SortStableFunc(fields, func(a, b result.MissedField) int { return b.Misses - a.Misses })
	return fields
}

// listClaims leaves alone a step that has no text, or another scorer.
func (c *calibration) listClaims(ctx context.Context, into *result.CalibratedStep, n int) error {
	s, err := c.step(n)
	if g := c.plan.Grader; err != nil || !g.ByClaims() || strings.TrimSpace(g.GoldenOutput(s).Text) == "" || c.sampled[n].err != nil {
		return err
	}
	claims, err := c.plan.Grader.Claims(ctx, s)
	into.Claims = claims.Texts()
	if len(s.Golden().Output().Calls) == 0 && !s.Rules.HoldText(s.Index) {
		into.Unguarded = claims.Unguarded()
	}
	return c.sampler.Scored(ctx, err)
}
