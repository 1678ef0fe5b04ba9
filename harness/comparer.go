package harness

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/provider"
	"github.com/goldtape/goldtape/internal/redact"
	"github.com/goldtape/goldtape/internal/translate"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

// scoringEnv is what scorers need from the command that uses them. Its zero value works.
type scoringEnv struct {
	progress func(stage string, done, total int)
	// offline lets a judge use only its cache.
	offline bool
	// budget is needed unless the judge is offline.
	budget *budget.Budget
	// dir, if set, is where programs run in place of the config's folder.
	dir string
}

// stopsRun reports whether every later pair would meet a scorer's error too.
func stopsRun(err error) bool {
	_, fatal := errors.AsType[*provider.FatalError](err)
	return fatal || errors.Is(err, scorers.ErrNoModel) || errors.Is(err, scorers.ErrNoProgram)
}

func newComparer(c *config.Config, env scoringEnv) (*scorers.Comparer, error) {
	kit := newScorerKit(c, env)
	o := scorers.Options{Text: kit.text(c.Text), Output: kit.rules(c.Output)}
	for _, tool := range c.Tools {
		o.Tools = append(o.Tools, scorers.Tool{Name: tool.Name, Effect: tool.Effect, Args: kit.rules(tool.Args), Origin: tool.Origin})
	}
	return scorers.New(o)
}

// A scorerKit builds text scorers that share one local model and one client of each
// kind. Nothing is loaded or called until a pair needs it.
type scorerKit struct {
	config *config.Config
	env    scoringEnv
	// dir is where programs run.
	dir         string
	redactor    *redact.Redactor
	semantic    scorers.SemanticOptions
	judgeAPI    wire.API
	judgeClient *provider.Client
	// judges is by rubric, and programs by command and threshold.
	judges   map[string]scorers.Text
	programs map[programKey]scorers.Text
}

type programKey struct {
	command   string
	threshold float64
}

func newScorerKit(c *config.Config, env scoringEnv) *scorerKit {
	judge := c.JudgeProvider()
	k := &scorerKit{
		config: c, env: env, dir: cmp.Or(env.dir, c.Dir), redactor: redact.New(c, os.Environ()),
		judgeAPI: cmp.Or(wire.API(judge.API), wire.Chat), judgeClient: provider.New(judge, os.Getenv),
		judges: map[string]scorers.Text{}, programs: map[programKey]scorers.Text{},
	}
	if model := c.Semantic.Embeddings.Model; model != "" {
		embedder := provider.New(c.EmbeddingsProvider(), os.Getenv).Embedder(model)
		k.semantic.Embedder = func(ctx context.Context, texts []string) ([][]float64, error) {
			clean := make([]string, len(texts))
			for i, text := range texts {
				clean[i] = k.redactor.Text(text)
			}
			return embedder.Embed(ctx, clean)
		}
		return k
	}
	local := scorers.ModelOptions{Progress: inMegabytes(env.progress)}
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
		for ; progress != nil && next <= int(done/megabyte); next++ {
			progress("download", next, max(int(total/megabyte), 1))
		}
	}
}

// text returns nil for "ignore".
func (k *scorerKit) text(t config.Text) (scorer scorers.Text) {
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
			k.programs[key] = scorers.Exec(scorers.ExecOptions{Command: t.Command, Dir: k.dir, Threshold: t.Threshold, Redact: k.redactor.Text})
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

func (k *scorerKit) judge(rubric string) scorers.Text {
	settings := k.config.Judge
	if rubric = cmp.Or(rubric, settings.Rubric); k.judges[rubric] == nil {
		// One name may be another model at another address.
		model := k.config.JudgeProvider().BaseURL + " " + settings.Model + string(settings.Params)
		k.judges[rubric] = scorers.Judge(scorers.JudgeOptions{
			Ask: k.askJudge, Model: model, Rubric: rubric, Redact: k.redactor.Text,
			CacheDir: filepath.Join(string(journal.FolderOf(k.config.Dir)), "judge"),
		})
	}
	return k.judges[rubric]
}

func (k *scorerKit) askJudge(ctx context.Context, system, user string) (string, error) {
	if k.env.offline {
		return "", errors.New("the judge has no cached verdict on this pair, and --samples calls no model; use --resume --journal FILE to let it ask")
	}
	message := jsonx.Object{{Name: "role", Value: jsonx.Quote(wire.RoleUser)}, {Name: "content", Value: jsonx.Quote(user)}}
	chat := wire.Request{API: wire.Chat, Model: k.config.Judge.Model, Messages: []jsontext.Value{message.Value()}}
	request, _, err := translate.Request(chat.WithPrompt(system), k.judgeAPI)
	if err != nil {
		return "", err
	}
	response, err := k.env.budget.Ask(ctx, k.judgeClient, request.WithParams(jsonx.Members(k.config.Judge.Params)))
	return k.judgeAPI.Output(response.Messages).Text, err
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
			rule = scorers.FreeText(r.Path, k.text(r.Text))
		}
		rule.Origin = r.Origin
		all = append(all, rule)
	}
	return all
}
