package harness

import (
	"errors"
	"os/exec"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/provider"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

// scoringEnv is what scorers need from the command that uses them. Its zero value works.
type scoringEnv struct {
	progress func(stage string, done, total int)
	// offline lets a judge use only its cache.
	offline bool
	// spend, if set, is called for each judge call.
	spend func(wire.Usage) error
}

// stopsRun reports whether every later pair would meet a scorer's error too.
func stopsRun(err error) bool {
	var fatal *provider.FatalError
	return errors.As(err, &fatal) || errors.Is(err, exec.ErrNotFound)
}

func newComparer(c *config.Config, env scoringEnv) (*scorers.Comparer, error) {
	o := scorers.Options{Text: textScorer(c.Text), Output: rules(c.Output)}
	for _, tool := range c.Tools {
		o.Tools = append(o.Tools, scorers.Tool{Name: tool.Name, Effect: tool.Effect, Args: rules(tool.Args), Origin: tool.Origin})
	}
	return scorers.New(o)
}

func textScorer(t config.Text) scorers.Text {
	switch t.Scorer {
	case "ignore":
		return nil
	case "strict":
		return scorers.Strict()
	}
	return scorers.Tolerance(t.Threshold)
}

func rules(configured []config.Rule) (all []scorers.Rule) {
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
			rule = scorers.FreeText(r.Path, textScorer(r.Text))
		}
		rule.Origin = r.Origin
		all = append(all, rule)
	}
	return all
}
