package project

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/provider"
	"github.com/goldtape/goldtape/internal/redact"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

// StopsRun reports whether every later pair would meet a scorer's error too.
func StopsRun(err error) bool {
	_, fatal := errors.AsType[*provider.FatalError](err)
	return fatal || errors.Is(err, scorers.ErrNoModel) || errors.Is(err, scorers.ErrNoProgram)
}

// A scorerKit builds text scorers that share one local model and one client of each
// kind. Nothing is loaded or called until a pair needs it.
type scorerKit struct {
	config  *config.Config
	budget  *budget.Budget
	offline bool
	// dir is where programs run, and textDir where that of the config's text does.
	dir, textDir string
	redactor     *redact.Redactor
	semantic     scorers.SemanticOptions
	judgeAPI     wire.API
	judgeClient  *provider.Client
	// judges is by rubric, and programs by command and threshold.
	judges   map[string]scorers.Text
	programs map[programKey]scorers.Text
}

type programKey struct {
	command   string
	threshold float64
}

func newScorerKit(p *Project, e Env) *scorerKit {
	c := p.Config
	judge := c.JudgeProvider()
	k := &scorerKit{
		config: c, budget: p.Budget, offline: e.Offline, dir: cmp.Or(e.ScorersDir, c.Dir), textDir: cmp.Or(e.TextDir, e.ScorersDir, c.Dir), redactor: p.Redactor,
		judgeAPI: cmp.Or(wire.API(judge.API), wire.Chat), judgeClient: p.Client(judge),
		judges: map[string]scorers.Text{}, programs: map[programKey]scorers.Text{},
	}
	if model := c.Semantic.Embeddings.Model; model != "" {
		embedder := p.Client(c.EmbeddingsProvider()).Embedder(model)
		k.semantic.Embedder = func(ctx context.Context, texts []string) ([][]float64, error) {
			clean := make([]string, len(texts))
			for i, text := range texts {
				clean[i] = k.redactor.Text(text)
			}
			return embedder.Embed(ctx, clean)
		}
		return k
	}
	local := scorers.ModelOptions{Progress: inMegabytes(p.Progress)}
	if c.Semantic.ModelDir != "" {
		local.Dir = c.Path(c.Semantic.ModelDir)
	}
	k.semantic.Reader = scorers.LocalModel(local)
	return k
}

// inMegabytes reports each megabyte once, from zero, as the other stages do their items.
func inMegabytes(progress func(stage string, done, total int)) func(done, total int64) {
	const megabyte = 1e6
	var mu sync.Mutex
	next := 0
	return func(done, total int64) {
		mu.Lock()
		defer mu.Unlock()
		for ; next <= int(done/megabyte); next++ {
			progress("download", next, max(int(total/megabyte), 1))
		}
	}
}

// text returns nil for "ignore".
func (k *scorerKit) text(t config.Text, dir string) (scorer scorers.Text) {
	switch t.Scorer {
	case "ignore":
		return nil
	case "strict":
		return scorers.Strict()
	case "tolerance":
		return scorers.Tolerance(t.Threshold)
	case "judge":
		return k.judge(t.Rubric)
	case "exec":
		key := programKey{strings.Join(t.Command, "\x00"), t.Threshold}
		if k.programs[key] == nil {
			k.programs[key] = scorers.Exec(scorers.ExecOptions{Command: t.Command, Dir: dir, Threshold: t.Threshold, Redact: k.redactor.Text})
		}
		scorer = k.programs[key]
	default:
		o := k.semantic
		o.Threshold = t.Threshold
		scorer = scorers.Semantic(o)
	}
	if t.UnsureToJudge {
		return scorers.Settle(scorer, k.judge(t.Rubric))
	}
	return scorer
}

func (k *scorerKit) rules(configured []config.Rule) (all []scorers.Rule) {
	for _, r := range configured {
		rule := scorers.Exact(r.Path)
		switch r.Kind {
		case "ignore":
			rule = scorers.Ignore(r.Path)
		case "unordered":
			rule = scorers.Unordered(r.Path)
		case "number":
			rule = scorers.Number(r.Path, r.Abs, r.Rel)
		case "time":
			rule = scorers.Time(r.Path, r.Within)
		case "regex":
			rule = scorers.Regex(r.Path, r.Pattern)
		case "text":
			rule = scorers.FreeText(r.Path, k.text(r.Text, k.dir))
		}
		rule.Origin = r.Origin
		all = append(all, rule)
	}
	return all
}

// ComparerFor returns a comparer under another config's rules, with this project's models,
// judge and budget. It is not safe for concurrent use.
func (p *Project) ComparerFor(c *config.Config) (*scorers.Comparer, error) {
	o := scorers.Options{Text: p.kit.text(c.Text, p.kit.textDir), Output: p.kit.rules(c.Output)}
	for _, tool := range c.Tools {
		o.Tools = append(o.Tools, scorers.Tool{Name: tool.Name, Effect: tool.Effect, Args: p.kit.rules(tool.Args), Origin: tool.Origin})
	}
	return scorers.New(o)
}

// Scorer returns a text scorer, or nil for "ignore". It is not safe for concurrent use.
func (p *Project) Scorer(t config.Text) scorers.Text { return p.kit.text(t, p.kit.textDir) }
