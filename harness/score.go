package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

// ScoreOptions are the settings of one Score. A zero field leaves the config's value.
type ScoreOptions struct {
	// Config is the config file; the default is goldtape.yaml, if there is one.
	Config string
	// Pairs holds JSON objects with "golden" and "candidate", and optionally "context"
	// and a label, "same". Name is what errors call it.
	Pairs io.Reader
	Name  string

	// Scorer is "semantic", "strict", "tolerance", "judge" or "exec".
	Scorer    string
	Threshold float64
	// Rubric and Model are the judge's.
	Rubric, Model string
	// Command is the program of exec. It runs in the working directory.
	Command []string
	// MaxCalls, MaxTokens and MaxCost replace the gate's budgets, which bind the judge.
	MaxCalls, MaxTokens int
	MaxCost             float64

	// Progress is told how far each stage has come, from many goroutines.
	Progress func(stage string, done, total int)
}

// Score tries a scorer on pairs, and returns its answers in their order. Bad input fails
// before any pair is scored. If the scorer fails, the leading pairs that were finished
// come with the error.
func Score(ctx context.Context, o ScoreOptions) ([]result.ScoredPair, error) {
	c, err := o.load()
	if err != nil {
		return nil, err
	}
	pairs, err := readPairs(o.Pairs, cmp.Or(o.Name, "pairs"))
	if err != nil {
		return nil, err
	}
	kit := newScorerKit(c, scoringEnv{progress: o.Progress, budget: budget.New(c.Gate, "")})
	output := kit.rules(c.Output)
	if len(o.Command) > 0 {
		kit.dir = ""
	}
	text := kit.text(c.Text)
	var loosest scorers.Text
	if c.Text.Scorer == "semantic" || c.Text.Scorer == "tolerance" {
		loosest = kit.text(config.Text{Scorer: c.Text.Scorer, Threshold: 0.01})
	}
	comparer, err := scorers.New(scorers.Options{Text: text, Output: output})
	if err != nil {
		return nil, err
	}
	progress := func(done int64) {
		if o.Progress != nil {
			o.Progress("score", int(done), len(pairs))
		}
	}
	progress(0)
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
			scored[i] = result.ScoredPair{Line: p.line, Match: s.Match, Score: s.Score, Reason: kit.redactor.Text(s.Reason), Fault: s.Fault, Unsure: s.Unsure, Same: p.same, Firm: !loose.Match}
			progress(done.Add(1))
			return nil
		})
	}
	err = group.Wait()
	if first := slices.IndexFunc(scored, func(s result.ScoredPair) bool { return s.Line == 0 }); first >= 0 {
		return scored[:first], cmp.Or(err, ctx.Err())
	}
	return scored, nil
}

// load keeps the settings under the config's text only for the scorer that they are for.
func (o ScoreOptions) load() (*config.Config, error) {
	c, err := loadOptional(o.Config)
	if err != nil {
		return nil, err
	}
	t := &c.Text
	if o.Scorer == "" && len(o.Command) > 0 {
		o.Scorer = "exec"
	}
	if o.Scorer != "" && o.Scorer != t.Scorer {
		*t = config.Text{Scorer: o.Scorer}
	}
	t.Threshold, t.Rubric, c.Judge.Model = cmp.Or(o.Threshold, t.Threshold), cmp.Or(o.Rubric, t.Rubric), cmp.Or(o.Model, c.Judge.Model)
	if len(o.Command) > 0 {
		t.Command = o.Command
	}
	switch {
	case !slices.Contains([]string{"semantic", "strict", "tolerance", "judge", "exec"}, t.Scorer):
		return nil, fmt.Errorf("%q gives no scores; write --scorer semantic, strict, tolerance, judge or exec", t.Scorer)
	case !(o.Threshold >= 0 && o.Threshold <= 1):
		return nil, fmt.Errorf("--threshold is %v; write a number above 0 and at most 1", o.Threshold)
	case o.Threshold != 0 && !t.Takes("threshold"):
		return nil, fmt.Errorf("--threshold has no effect on %s; remove it", t.Scorer)
	case o.Rubric+o.Model != "" && !t.UsesJudge():
		return nil, errors.New("--rubric and --model are for the judge; add --scorer judge, or remove them")
	case len(o.Command) > 0 && !t.Takes("command"):
		return nil, fmt.Errorf("a command has no effect on %s; remove it, or write --scorer exec", t.Scorer)
	case t.Scorer == "exec" && len(t.Command) == 0:
		return nil, errors.New("exec needs a program; name it last, as in `--scorer exec -- python3 score.py`")
	case t.UsesJudge() && c.Judge.Model == "":
		return nil, errors.New("the judge has no model; name one with --model, or as judge.model in goldtape.yaml")
	}
	return c, setLimits(&c.Gate, o.MaxCalls, o.MaxTokens, o.MaxCost)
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
