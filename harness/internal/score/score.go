package score

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

// Pairs is harness.Score, with the project's text scorer. Name is what errors call the input.
func Pairs(ctx context.Context, proj *project.Project, input io.Reader, name string) ([]result.ScoredPair, error) {
	pairs, err := readPairs(input, name)
	if err != nil {
		return nil, err
	}
	c, comparer := proj.Config, proj.Comparer
	text := proj.Scorer(c.Text)
	var loosest scorers.Text
	if c.Text.Scorer == "semantic" || c.Text.Scorer == "tolerance" {
		loosest = proj.Scorer(config.Text{Scorer: c.Text.Scorer, Threshold: 0.01})
	}
	proj.Progress("score", 0, len(pairs))
	var done atomic.Int64
	scored := make([]result.ScoredPair, len(pairs))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(c.JudgeProvider().Concurrency)
	for i, p := range pairs {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			s, err := p.score(running, text, comparer)
			loose := scorers.Score{Match: true}
			if err == nil && !s.Match && p.same != nil && loosest != nil {
				loose, err = p.score(running, loosest, comparer)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", p.origin, err)
			}
			scored[i] = result.ScoredPair{Line: p.line, Match: s.Match, Score: s.Score, Reason: proj.Redactor.Text(s.Reason), Fault: s.Fault, Unsure: s.Unsure, Same: p.same, Firm: !loose.Match}
			proj.Progress("score", int(done.Add(1)), len(pairs))
			return nil
		})
	}
	err = group.Wait()
	if first := slices.IndexFunc(scored, func(s result.ScoredPair) bool { return s.Line == 0 }); first >= 0 {
		return scored[:first], cmp.Or(err, ctx.Err())
	}
	return scored, nil
}

// jsonMode has a Comparer read any value as JSON, a bare number too.
var jsonMode = corpus.Request{API: wire.Chat, Params: []byte(`{"response_format":{"type":"json_object"}}`)}

func (p pairLine) score(ctx context.Context, text scorers.Text, comparer *scorers.Comparer) (scorers.Score, error) {
	if jsonx.Equal(p.golden, p.candidate) {
		return scorers.Score{Match: true, Score: 1, Reason: "the two are equal"}, nil
	}
	if p.golden.Kind() == '"' && p.candidate.Kind() == '"' {
		return text.Compare(ctx, scorers.Pair{Golden: jsonx.String(p.golden), Candidate: jsonx.String(p.candidate), Context: p.context})
	}
	misses, err := comparer.Compare(ctx, jsonMode, corpus.Output{Text: asJSON(p.golden)}, corpus.Output{Text: asJSON(p.candidate)})
	if len(misses) == 0 {
		return scorers.Score{Match: true, Score: 1, Reason: "the values match as JSON"}, err
	}
	reasons := make([]string, len(misses))
	for i, m := range misses {
		reasons[i] = fmt.Sprintf("%s: %s (%.80s → %.80s)", strings.TrimPrefix(m.Path, "output "), m.Reason, cmp.Or(m.Golden, "nothing"), cmp.Or(m.Candidate, "nothing"))
	}
	return scorers.Score{Reason: strings.Join(reasons, "; ")}, err
}
