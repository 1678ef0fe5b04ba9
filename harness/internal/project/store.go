package project

import (
	"iter"
	"os"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
)

// StoreOptions say which traces may enter.
type StoreOptions struct{ Replace, AllowGaps bool }

// Store is the one way by which traces enter a corpus.
func Store(c *config.Config, r *redact.Redactor, traces iter.Seq2[*corpus.Trace, error], o StoreOptions) (result.Imported, error) {
	prompts, done, err := openPrompts(c, r)
	if err != nil {
		return done, err
	}
	done.Added, err = corpus.Open(done.Folder).Add(func(yield func(*corpus.Trace, error) bool) {
		for t, err := range traces {
			if err == nil {
				if t.Redact(r); len(t.Gaps) > 0 && !o.AllowGaps {
					done.Gaps[t.ID] = t.Gaps
					continue
				}
				err = bind(&done, prompts, t)
			}
			if !yield(t, err) {
				return
			}
		}
	}, o.Replace)
	return done, err
}

// TryPrompts is harness.TryPrompts.
func TryPrompts(c *config.Config, r *redact.Redactor) (result.Imported, error) {
	prompts, done, err := openPrompts(c, r)
	if _, missing := os.Stat(done.Folder); err != nil || missing != nil {
		return done, err
	}
	for t, err := range corpus.Open(done.Folder).All() {
		if err == nil {
			err = bind(&done, prompts, t)
		}
		if err != nil {
			return done, err
		}
		done.Same++
	}
	return done, nil
}

func openPrompts(c *config.Config, r *redact.Redactor) (*change.Change, result.Imported, error) {
	promptsOnly := *c
	promptsOnly.Candidate = config.Candidate{Prompts: c.Candidate.Prompts, User: c.Candidate.User, Vars: c.Candidate.Vars}
	prompts, err := change.Load(&promptsOnly, r)
	return prompts, result.Imported{
		Folder: c.Path(c.Corpus), Mismatches: map[string]int{}, Unplaced: map[string]string{}, Surrounded: map[string]int{}, Gaps: map[string][]string{},
	}, err
}

func bind(done *result.Imported, prompts *change.Change, t *corpus.Trace) error {
	placings, err := prompts.Bind(t)
	for _, p := range placings {
		if p.Missing {
			done.Mismatches[p.File]++
		} else {
			done.Surrounded[p.File]++
		}
		if p.Unplaced != nil {
			done.Unplaced[p.File] = p.Unplaced.Error()
		}
	}
	if slices.ContainsFunc(t.Steps, func(s corpus.Step) bool {
		return s.Request.Tools == nil && len(s.Output().Calls) > 0 && len(s.Request.Functions()) == 0
	}) {
		done.Toolless++
	}
	return err
}
