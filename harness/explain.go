package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/result"
)

// ExplainSinceBase, as CheckOptions.Explain, stands for the merge base if there is a Base,
// and otherwise for HEAD. No commit can have this name.
const ExplainSinceBase = ":base"

// explain narrows the working tree's changes as Bisect does a commit's. It goes on in the
// check's journal and budget, and no failure of it alters the verdict.
func explain(ctx context.Context, o CheckOptions, spending *budget.Budget, checked *result.Result) *result.Explanation {
	e := &result.Explanation{Since: o.Explain}
	if o.Explain == ExplainSinceBase {
		if e.Since = "HEAD"; o.base != nil {
			e.Since = fmt.Sprintf("%.12s", o.base.Commit)
		}
	}
	var regressed []string
	for _, t := range checked.Traces {
		if t.Exit == result.ExitRegressed {
			regressed = append(regressed, t.ID)
		}
		o.Strict = o.Strict || slices.ContainsFunc(t.Steps, func(s result.StepResult) bool { return s.Verdict == result.Changed && s.Exit == result.ExitRegressed })
	}
	if regressed != nil {
		o.Filter = Filter{IDs: regressed}
	}
	b, err := newBisection(ctx, BisectOptions{
		Config: o.Config, Good: e.Since, Bad: "the working tree", Setup: o.Setup, Filter: o.Filter, BaseURL: o.BaseURL, Concurrency: o.Concurrency,
		MaxCalls: o.MaxCalls, LiveWrites: o.LiveWrites, Journal: checked.Journal, Resume: true, Strict: o.Strict, Progress: o.Progress,
	}, o.base, spending)
	if err == nil {
		before := spending.Spent()
		offers, _ := journal.ReadOffers(checked.Journal) // the check has said why there are none
		err = b.explain(ctx, e)
		b.closeJournal(journal.FolderOf(b.working.Dir))
		// Offers count only at a journal's end, and these samples change no verdict.
		if err := b.sampler.journal.Offer(offers); err != nil {
			b.note("Nothing can be approved from this run's journal: %v.", err)
		}
		e.Notes, e.Spent = b.notes, spending.Since(before)
	}
	if err != nil {
		e.Notes = append(e.Notes, fmt.Sprintf("The lines could not be found: %v.", err))
	}
	return e
}

// keepExplained ends the journal with the offers again, since the samples that explain added
// have voided them, and keeps those samples for --reuse too.
func (c *check) keepExplained(offers journal.Offers) error {
	s := c.sampler
	if c.options.Samples != "" || !s.journal.Exists() {
		return nil
	}
	grown, err := journal.Read(s.journal.Path)
	if err == nil {
		err = grown.Offer(offers)
	}
	if err == nil && c.reuse != nil {
		err = copyJournal(s.journal.Path, c.reuse.path(!s.lacking))
	}
	return err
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
