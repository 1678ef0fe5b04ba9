package bisect

import (
	"context"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/result"
)

// Explain narrows the working tree's changes since o.Good as Bisect does a commit's. It goes on
// with a check's sampler and budget, and no failure of it alters the verdict.
func Explain(ctx context.Context, checked *plan.Plan, s *sample.Sampler, r *result.Result, o Options) *result.Explanation {
	e, before := &result.Explanation{Since: o.Good}, checked.Project.Budget.Spent()
	var regressed project.Filter
	for _, t := range r.Traces {
		if t.Exit == result.ExitRegressed {
			regressed.IDs = append(regressed.IDs, t.ID)
		}
		o.Strict = o.Strict || slices.ContainsFunc(t.Steps, func(s result.StepResult) bool { return s.Verdict == result.Changed && s.Exit == result.ExitRegressed })
	}
	if regressed.Empty() {
		regressed = checked.Options.Filter
	}
	o.Bad = "the working tree"
	p, err := plan.Recorded(ctx, checked.Project, regressed, checked.Options.LiveWrites)
	var b *bisection
	if err == nil {
		b, err = newBisection(ctx, p, s, o)
	}
	if err == nil {
		b.suffix = "-explain"
		if from := checked.Options.Base; from != nil && from.Trusted {
			b.trusted = from
		}
		err = b.explain(ctx, e)
		e.Notes = b.found.Notes
	}
	if err != nil {
		e.Notes = append(e.Notes, fmt.Sprintf("The lines could not be found: %v.", err))
	}
	e.Spent = checked.Project.Budget.Since(before)
	return e
}

func (b *bisection) explain(ctx context.Context, e *result.Explanation) error {
	since, err := b.repo.Resolve(ctx, b.Good)
	if err != nil {
		return err
	}
	now, remove, err := b.repo.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer remove()
	good, bad, err := b.ends(ctx, since, now)
	if err != nil {
		return err
	}
	symptoms, err := b.confirm(ctx, good, bad)
	if err != nil {
		return err
	}
	if len(symptoms) == 0 {
		return fmt.Errorf("the working tree was not shown to miss more than %s; name an earlier commit with --explain=REF", b.Good)
	}
	for _, s := range symptoms {
		if err := b.start(ctx, s, since, now); err != nil {
			return err
		}
		e.Steps = append(e.Steps, s.Symptom)
	}
	edits := suspect{before: since, after: now, symptoms: symptoms}
	err = b.narrow(ctx, &edits)
	e.Hunks = edits.Hunks
	return err
}
