package harness

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// CheckOptions are the settings of one Check. A zero field leaves the config's value.
// Paths are relative to the working directory.
type CheckOptions struct {
	// Config is the config file; the default is goldtape.yaml.
	Config string

	// Prompt, User and Tools name files that replace the candidate's.
	Prompt, User, Tools string
	Model               string
	// API is the wire format to which candidate requests are translated.
	API string
	// Params is laid over the candidate's. A value is JSON, or else taken as a string;
	// null removes the parameter.
	Params map[string]string
	// BaseURL replaces provider.base_url.
	BaseURL     string
	Concurrency int
	// MaxCalls, MaxTokens and MaxCost replace the gate's budgets.
	MaxCalls  int
	MaxTokens int
	MaxCost   float64

	// Base names a git commit. The baseline is then the request as it would be at the merge
	// base of that and HEAD, in place of the recorded one.
	Base string
	// TrustBase takes the goldens, and all settings but the candidate, from there too.
	TrustBase bool
	// Setup is a shell command that readies the base's files for agent.command.
	Setup string

	Filter Filter
	// Shard, as "2/4", checks that part of the traces. Merge then gives the run's verdict.
	Shard string
	// All asks unchanged requests too, and fails on drift.
	All bool
	// Strict fails on shifted steps too.
	Strict bool
	// WholeRuns samples each changed trace from start to end, with tools on tape, and
	// judges its outcome in place of its steps.
	WholeRuns bool
	// NoControl compares the candidate with the goldens alone, for when the baseline's
	// model is retired. The bound on false alarms does not hold then.
	NoControl bool
	// LiveWrites allows requests with tools that the provider runs itself.
	LiveWrites bool
	// Explain names a commit. A regression is then narrowed to the lines changed since. It
	// is for a candidate that the config gives, judged step by step on live samples.
	Explain string

	// Seed fixes the order of the sweep and the placebos. Zero picks one.
	Seed uint64
	// Journal is where samples are written; the default is a new file under .goldtape.
	Journal string
	// Resume goes on from the samples in Journal, or in the last run's.
	Resume bool
	// Reuse goes on from the samples of an earlier run with the same requests, goldens,
	// settings and build, and so comes to its verdict. It has no effect with All.
	Reuse bool
	// Samples names a journal to score again. No model is called.
	Samples string
	// SampleLog, if set, is given every sample that is judged, for ViewResult.
	SampleLog *SampleLog

	// Progress is told how far each stage has come, from many goroutines.
	Progress func(stage string, done, total int)

	budget *budget.Budget
	// base is Base once it has been opened, or nil.
	base *base
}

func (o CheckOptions) load() (*config.Config, error) {
	switch {
	case o.Samples != "" && (o.Resume || o.Journal != ""):
		return nil, errors.New("--samples makes no calls, so it does not go with --resume or --journal; to go on from a file, use --resume --journal FILE")
	case o.Reuse && (o.Resume || o.Samples != ""):
		return nil, errors.New("--reuse finds an earlier run's samples by itself, so it does not go with --resume or --samples")
	case o.NoControl && o.All:
		return nil, errors.New("--all watches the baseline, so it does not go with --no-control")
	case o.Concurrency < 0:
		return nil, errors.New("--concurrency must be above 0")
	}
	c, err := config.Load(cmp.Or(o.Config, config.FileName))
	if err != nil {
		return nil, err
	}
	if o.Prompt != "" {
		c.Candidate.Prompts = []config.Prompt{{Name: "*", File: rebase(c, o.Prompt), Origin: "--prompt"}}
	}
	c.Candidate.User = cmp.Or(rebase(c, o.User), c.Candidate.User)
	c.Candidate.Tools = cmp.Or(rebase(c, o.Tools), c.Candidate.Tools)
	c.Candidate.Model = cmp.Or(o.Model, c.Candidate.Model)
	if err := setLimits(&c.Gate, o.MaxCalls, o.MaxTokens, o.MaxCost); err != nil {
		return nil, err
	}
	if c.Candidate.Params, err = o.overlayParams(c.Candidate.Params); err != nil {
		return nil, err
	}
	if err = o.overrideProviders(c); err == nil && o.API != "" {
		err = c.SwapAPI(o.API)
	}
	return c, err
}

// rebase turns a path from the working directory into one that Config.Path resolves.
func rebase(c *config.Config, path string) string {
	if path == "" || c.Dir == "." {
		return path
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	return absolute
}

func (o CheckOptions) overlayParams(params jsontext.Value) (jsontext.Value, error) {
	merged := jsonx.Members(params)
	for _, name := range slices.Sorted(maps.Keys(o.Params)) {
		if slices.Contains([]string{"", "model", "messages", "tools"}, name) {
			return nil, fmt.Errorf("--param cannot set %q; use --model, --prompt or --tools", name)
		}
		value, err := jsonx.Compact([]byte(o.Params[name]))
		if err != nil {
			value = jsonx.Quote(o.Params[name])
		}
		merged = merged.With(name, value)
	}
	return merged.OrNil(), nil
}

func (o CheckOptions) overrideProviders(c *config.Config) error {
	if o.BaseURL != "" {
		if u, err := url.Parse(o.BaseURL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("--base-url must be an http or https URL, such as http://127.0.0.1:8080/v1")
		}
	}
	configured := c.Provider.BaseURL
	for _, p := range []*config.Provider{&c.Provider, c.Candidate.Provider} {
		if p == nil {
			continue
		}
		p.Concurrency = cmp.Or(o.Concurrency, p.Concurrency)
		if p.BaseURL == configured && o.BaseURL != "" {
			p.BaseURL, p.Vendors = o.BaseURL, nil
		}
	}
	return nil
}

// resumeFlags are those that would go on with the run.
func (o CheckOptions) resumeFlags() string {
	switch {
	case o.Reuse && !o.All:
		return "--reuse"
	case o.Journal != "":
		return "--resume --journal " + o.Journal
	}
	return "--resume"
}

func setLimits(g *config.Gate, calls, tokens int, cost float64) error {
	if calls < 0 || tokens < 0 || cost < 0 || math.IsNaN(cost) {
		return errors.New("--max-calls, --max-tokens and --max-cost must be above 0")
	}
	g.MaxCalls, g.MaxTokens, g.MaxCost = cmp.Or(calls, g.MaxCalls), cmp.Or(tokens, g.MaxTokens), cmp.Or(cost, g.MaxCost)
	return nil
}
