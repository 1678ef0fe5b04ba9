package harness

import (
	"context"
	"regexp"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/scorers"
)

// outcomes reads finished runs under a config's rules, with tools under their present names.
type outcomes struct {
	outcome.Rules
	renames map[string]string
}

func newOutcomes(c *config.Config, comparer *scorers.Comparer) *outcomes {
	o := &outcomes{outcome.Rules{Comparer: comparer}, c.Renames()}
	if c.ToolErrors != "" {
		o.Errors = regexp.MustCompile(c.ToolErrors) // the config has checked it
	}
	return o
}

// stepsOf returns a trace's steps with their results and accepted answers.
func (o *outcomes) stepsOf(t *corpus.Trace) []outcome.Step {
	steps, results := make([]outcome.Step, len(t.Steps)), t.Results()
	for i, s := range t.Steps {
		steps[i] = outcome.Step{Request: s.Request, Output: change.Renamed(s.Output(), o.renames), Results: results[i]}
		for _, answer := range s.Accepted {
			steps[i].Accepted = append(steps[i].Accepted, change.Renamed(s.Request.API.Output(answer), o.renames))
		}
	}
	return steps
}

// ofTrace returns what a trace came to.
func (o *outcomes) ofTrace(t *corpus.Trace) outcome.Outcome { return o.Of(o.stepsOf(t)) }

// harm returns the differences that make another outcome.
func (o *outcomes) harm(ctx context.Context, good, bad outcome.Outcome) ([]outcome.Difference, error) {
	differences, err := o.Compare(ctx, good, bad)
	return slices.DeleteFunc(differences, func(d outcome.Difference) bool { return !d.Harmful() }), err
}

// answerOfOutcome returns a run's successful writes and last words as one answer.
func answerOfOutcome(came outcome.Outcome) corpus.Output {
	out := corpus.Output{Text: came.Said}
	for _, write := range came.Writes {
		out.Calls = append(out.Calls, write.ToolCall)
	}
	return out
}
