package check

import (
	"cmp"
	"context"

	"github.com/goldtape/goldtape/harness/internal/sample"
)

// noisyAnswers is how many answers are remembered of a step that misses. That shows most of its
// other answers twice, which is what excuses them.
const noisyAnswers = 6

// Remember asks the baseline each step that the memory lacks. Grading the answer learns the
// step's claims, if it needs any.
func (c *Check) Remember(ctx context.Context, s *sample.Sampler) error {
	t := newTrial(c.Plan, s, c.options)
	errs := make([]error, len(c.Plan.Asked))
	c.Plan.Project.Each("remember", len(errs), func(n int) { errs[n] = s.Scored(ctx, t.remember(ctx, n)) })
	return cmp.Or(errs...)
}

func (t *Trial) remember(ctx context.Context, n int) error {
	s, err := t.step(n)
	if err != nil || len(t.Known(s)) > 0 {
		return err
	}
	got, err := t.Ask(ctx, s, 0)
	if err != nil {
		return err
	}
	answer, _, err := t.plan.Grader.Grade(ctx, s, got)
	for i := 1; i < noisyAnswers && answer.Missed != 0 && err == nil; i++ {
		_, err = t.Ask(ctx, s, i)
	}
	return err
}
