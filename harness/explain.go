package harness

import (
	"context"
	"fmt"
	"slices"
)

// An Explanation names the edits, since some commit, that a check's regression comes from.
type Explanation struct {
	// Since is the commit as the user named it.
	Since string `json:"since"`
	// Hunks is empty if none were found, and then Notes says why.
	Hunks []Hunk    `json:"hunks"`
	Steps []Symptom `json:"steps"`
	Notes []string  `json:"notes,omitempty"`
	// Spent is beside the check's own.
	Spent Spent `json:"spent"`
}

// explain narrows the working tree's changes as Bisect does a commit's. It goes on in the
// check's journal and budget, and no failure of it alters the verdict.
func explain(ctx context.Context, o CheckOptions, checked *Result) *Explanation {
	e := &Explanation{Since: o.Explain}
	var regressed []string
	for _, t := range checked.Traces {
		if t.Exit == ExitRegressed {
			regressed = append(regressed, t.ID)
		}
		o.Strict = o.Strict || slices.ContainsFunc(t.Steps, func(s StepResult) bool { return s.Verdict == Changed && s.Exit == ExitRegressed })
	}
	if regressed != nil {
		o.Filter = Filter{IDs: regressed}
	}
	b, err := newBisection(ctx, BisectOptions{
		Config: o.Config, Good: o.Explain, Bad: "the working tree", Filter: o.Filter, BaseURL: o.BaseURL, Concurrency: o.Concurrency,
		MaxCalls: o.MaxCalls, LiveWrites: o.LiveWrites, Journal: checked.Journal, Resume: true, Strict: o.Strict, Progress: o.Progress,
	})
	if err == nil {
		b.sampler.spent.Calls = checked.Spent.Calls
		err = b.explain(ctx, e)
		b.closeJournal()
		e.Notes, e.Spent = b.notes, b.sampler.total()
		e.Spent.Calls -= checked.Spent.Calls
	}
	if err != nil {
		e.Notes = append(e.Notes, fmt.Sprintf("The lines could not be found: %v.", err))
	}
	return e
}

func (b *bisection) explain(ctx context.Context, e *Explanation) error {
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
