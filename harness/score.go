package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/score"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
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

// load keeps the settings under the config's text only for the scorer that they are for.
func (o ScoreOptions) load() (*config.Config, error) {
	c, err := project.Flags{Config: o.Config, Optional: true, MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens, MaxCost: o.MaxCost}.Load()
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
	return c, nil
}

// Score tries a scorer on pairs, and returns its answers in their order. Bad input fails
// before any pair is scored. If the scorer fails, the leading pairs that were finished
// come with the error.
func Score(ctx context.Context, o ScoreOptions) ([]result.ScoredPair, error) {
	c, err := o.load()
	if err != nil {
		return nil, err
	}
	e := project.Env{Progress: o.Progress}
	if len(o.Command) > 0 {
		e.TextDir = "."
	}
	p, err := project.Open(c, e)
	if err != nil {
		return nil, err
	}
	return score.Pairs(ctx, p, o.Pairs, cmp.Or(o.Name, "pairs"))
}
