package grade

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

// Outcomes reads finished runs under a config's rules, with tools under their present names.
type Outcomes struct {
	outcome.Rules
	Renames map[string]string
}

func newOutcomes(c *config.Config, comparer *scorers.Comparer) *Outcomes {
	o := &Outcomes{outcome.Rules{Comparer: comparer}, c.Renames()}
	if c.ToolErrors != "" {
		o.Errors = regexp.MustCompile(c.ToolErrors) // the config has checked it
	}
	return o
}

// StepsOf returns a trace's steps with their results and accepted answers.
func (o *Outcomes) StepsOf(t *corpus.Trace) []outcome.Step {
	steps, results := make([]outcome.Step, len(t.Steps)), t.Results()
	for i, s := range t.Steps {
		steps[i] = outcome.Step{Request: s.Request, Output: change.Renamed(scorers.ReadAnswer(s.Request, s.Response).Output, o.Renames), Results: results[i]}
		for _, answer := range s.Accepted {
			steps[i].Accepted = append(steps[i].Accepted, change.Renamed(s.Request.API.Output(answer), o.Renames))
		}
	}
	return steps
}

// OfTrace returns what a trace came to.
func (o *Outcomes) OfTrace(t *corpus.Trace) outcome.Outcome { return o.Of(o.StepsOf(t)) }

// Harm returns the differences that make another outcome.
func (o *Outcomes) Harm(ctx context.Context, good, bad outcome.Outcome) ([]outcome.Difference, error) {
	differences, err := o.Compare(ctx, good, bad)
	return slices.DeleteFunc(differences, func(d outcome.Difference) bool { return !d.Harmful() }), err
}

// AnswerOfOutcome returns a run's successful writes and last words as one answer.
func AnswerOfOutcome(came outcome.Outcome) corpus.Output {
	out := corpus.Output{Text: came.Said}
	for _, write := range came.Writes {
		out.Calls = append(out.Calls, write.ToolCall)
	}
	return out
}
