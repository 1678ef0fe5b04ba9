package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/scorers"
)

// briefRunes is how much of a step an AlignedStep shows.
const briefRunes = 160

// A runPair is two runs of one case, while they are judged.
type runPair struct {
	*comparison
	good, bad []outcome.Step
	rows      []outcome.Row
	// place has, for each bad step, the good step that answers for it: its partner, or
	// else the next one, or else the last.
	place []int
	// differs has, for each good step, whether a row that it answers for differs.
	differs []bool
	result  result.TraceResult
}

// align gives every good step the verdict that it has by itself, whatever the outcome.
func (p *runPair) align(ctx context.Context) {
	p.rows, p.place, p.differs = outcome.Align(p.good, p.bad), make([]int, len(p.bad)+1), make([]bool, len(p.good)+1)
	for i := range p.good {
		p.result.Steps = append(p.result.Steps, result.StepResult{Step: i + 1, Verdict: result.Unchanged})
	}
	aligned, next := make([]result.AlignedStep, len(p.rows)), 1
	for i, row := range p.rows {
		at := min(next, len(p.good))
		if row.Bad > 0 {
			p.place[row.Bad] = at
		}
		mark, finding, err := p.compareRow(ctx, row)
		aligned[i] = result.AlignedStep{Good: p.brief(p.good, row.Good), Bad: p.brief(p.bad, row.Bad), Mark: mark}
		if err != nil {
			p.blame(at, verdict.On(err), &result.Finding{Evidence: err.Error()})
		} else if finding != nil {
			p.blame(at, result.Changed, finding)
			p.differs[at] = true
			if p.result.FirstDivergence == nil {
				p.result.FirstDivergence = new(next)
			}
		}
		if row.Good > 0 {
			next++
		}
	}
	if slices.ContainsFunc(aligned, func(s result.AlignedStep) bool { return s.Mark != "=" }) {
		p.result.Comparison.Aligned = aligned
	}
}

// compareRow returns no finding for steps that are the same.
func (p *runPair) compareRow(ctx context.Context, row outcome.Row) (mark string, f *result.Finding, _ error) {
	switch {
	case row.Bad == 0:
		return "<", p.finding(row, "the bad run lacks this step", nil), nil
	case row.Good == 0:
		return ">", p.finding(row, fmt.Sprintf("the bad run adds its step %d", row.Bad), nil), nil
	}
	bad := p.bad[row.Bad-1]
	good, misses, err := p.rules.Nearest(ctx, p.good[row.Good-1], bad)
	switch {
	case err != nil:
		return "?", nil, p.scorerFailed(ctx, err)
	case len(misses) > 0:
		return "|", p.finding(row, fmt.Sprintf("differs from the bad run's step %d", row.Bad), misses), nil
	}
	if !slices.Equal(p.failures(good), p.failures(bad)) {
		return "|", p.finding(row, "the same calls were made, but failed in only one run", nil), nil
	}
	return "=", nil, nil
}

func (p *runPair) failures(s outcome.Step) (tools []string) {
	for k, call := range s.Output.Calls {
		if p.rules.Failed(s, k) {
			tools = append(tools, call.Name)
		}
	}
	slices.Sort(tools)
	return tools
}

func (p *runPair) finding(row outcome.Row, evidence string, misses []scorers.Miss) *result.Finding {
	f := &result.Finding{Evidence: evidence, Golden: &result.Answer{}, Sample: &result.Answer{}, SampleSide: "bad"}
	if row.Good > 0 {
		*f.Golden, f.Input = result.AnswerOf(p.good[row.Good-1].Output), verdict.LastInput(p.good[row.Good-1].Request)
	}
	if row.Bad > 0 {
		*f.Sample, f.Input = result.AnswerOf(p.bad[row.Bad-1].Output), verdict.LastInput(p.bad[row.Bad-1].Request)
	}
	for _, m := range misses {
		f.Misses = append(f.Misses, verdict.MissOf(m))
	}
	if len(misses) > 0 {
		f.Aspect = f.Misses[0].Aspect
	}
	return f
}

// blame gives a good step a verdict, unless it has a graver one. A step that regressed
// in several ways keeps the misses of all.
func (p *runPair) blame(step int, v result.Verdict, f *result.Finding) {
	if step == 0 {
		return
	}
	s := &p.result.Steps[step-1]
	if s.Verdict == result.Regressed && v == result.Regressed {
		s.Finding.Misses = append(s.Finding.Misses, f.Misses...)
	} else if verdict.GraverThan(v, s.Verdict) {
		s.Verdict, s.Exit, s.Finding = v, p.exit(v), f
	}
}

func (p *runPair) brief(steps []outcome.Step, number int) result.BriefStep {
	if number == 0 {
		return result.BriefStep{}
	}
	s := steps[number-1]
	var parts []string
	for k, call := range result.AnswerOf(s.Output).ToolCalls {
		part := call.Name + "(" + string(call.Arguments) + ")"
		if p.rules.Failed(s, k) {
			part = "failed: " + part
		}
		parts = append(parts, part)
	}
	if words := strings.Fields(plain.Cut(s.Output.Text, 2*briefRunes)); len(words) > 0 {
		parts = append(parts, strings.Join(words, " "))
	}
	return result.BriefStep{Step: number, Did: plain.Cut(strings.Join(parts, "; "), briefRunes)}
}

func shownOutcome(t *corpus.Trace, o outcome.Outcome) *result.Outcome {
	return &result.Outcome{ID: t.ID, Steps: len(t.Steps), Answer: result.AnswerOf(grade.AnswerOfOutcome(o))}
}
