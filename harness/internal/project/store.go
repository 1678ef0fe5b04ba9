package project

import (
	"iter"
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
	promptsOnly := *c
	promptsOnly.Candidate = config.Candidate{Prompts: c.Candidate.Prompts, User: c.Candidate.User}
	prompts, err := change.Load(&promptsOnly, r)
	if err != nil {
		return result.Imported{}, err
	}
	done := result.Imported{Folder: c.Path(c.Corpus), Mismatches: map[string]int{}, Gaps: map[string][]string{}}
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

func bind(done *result.Imported, prompts *change.Change, t *corpus.Trace) error {
	mismatch, err := prompts.Bind(t)
	if mismatch != "" {
		done.Mismatches[mismatch]++
	}
	if slices.ContainsFunc(t.Steps, func(s corpus.Step) bool {
		return s.Request.Tools == nil && len(s.Output().Calls) > 0 && len(s.Request.Functions()) == 0
	}) {
		done.Toolless++
	}
	return err
}
