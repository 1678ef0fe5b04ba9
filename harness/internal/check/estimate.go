package check

import (
	"fmt"
	"math"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/wire"
)

const estimateMethod = "The gate was run on made-up answers to a harmless change. For the least, each repeats its golden. For the expected figures, " +
	"all text is reworded, so that claims are learned unless the memory holds them; one step in 4 gives a second answer half the time; " +
	"a judge reads one text step in 4, or all under `text: judge`, and finds one of a pair worse half the time; and 8 such runs are averaged. " +
	"Tokens are as recorded, scaled by the request's size, or else one for 4 bytes, and none is cached. " +
	"Not counted: a judge's calls on fields, retries, saved samples, and the samples that prove a regression."

// A judge's instructions and its verdict take about so many tokens.
const judgeGuidance, judgeVerdict = 250, 50

func likelyUsage(golden *corpus.Step, r corpus.Request) wire.Usage {
	size := func(r corpus.Request) int {
		n := len(r.System) + len(r.Tools)
		for _, m := range r.Messages {
			n += len(m)
		}
		return max(1, n)
	}
	usage := golden.Response.Usage
	if usage.Input > 0 {
		usage.Input = int(math.Round(float64(usage.Input) * float64(size(r)) / float64(size(golden.Request))))
	} else {
		usage.Input = 1 + size(r)/wire.BytesPerToken
	}
	if usage.Output == 0 {
		usage.Output = 1 + size(corpus.Request{Messages: golden.Response.Messages})/wire.BytesPerToken
	}
	return usage
}

func fit(limits config.Gate, b *budget.Budget, e *result.Estimate) *result.BudgetFit {
	if limits.MaxCalls == 0 && limits.MaxTokens == 0 && limits.MaxCost == 0 {
		return nil
	}
	// A budget that the last call uses up has sufficed.
	passed := func(o result.Spending) string {
		limit, key := b.Reached(result.Spent{Calls: o.Calls - 1, InputTokens: o.InputTokens - 1, OutputTokens: o.OutputTokens, Cost: math.Nextafter(o.Cost, 0)})
		return strings.TrimSuffix(limit+" ("+key+")", " ()")
	}
	if limit := passed(e.Least); limit != "" {
		return &result.BudgetFit{Evidence: "the budget of " + limit + " would run out"}
	}
	if limit := passed(e.Expected); limit != "" {
		return &result.BudgetFit{Evidence: "the budget of " + limit + " would run out, unless the model hardly varies"}
	}
	return &result.BudgetFit{Suffices: true, Evidence: "the budget would suffice"}
}

// Estimate says what a run would ask and spend.
func (c *Check) Estimate() (*result.Estimate, error) {
	p := c.Plan
	e := &result.Estimate{Changed: []result.ChangedSteps{}, Method: estimateMethod}
	for _, t := range p.Traces {
		changed := result.ChangedSteps{ID: t.ID}
		for index, parts := range t.Changed {
			if parts != 0 && t.Unknown[index] == nil && !t.PastFailure(index) {
				changed.Steps = append(changed.Steps, index+1)
			}
		}
		e.Steps += t.Steps
		e.Unchecked += len(t.Unknown)
		if changed.Steps != nil {
			e.Changed = append(e.Changed, changed)
		}
	}
	steps, unpriced, err := c.price()
	if err != nil {
		return nil, err
	}
	e.Least, e.Expected = c.rehearse(steps, false), c.rehearse(steps, true)
	e.Budget, e.Notes = fit(p.Project.Config.Gate, p.Project.Budget, e), c.allNotes(unpriced)
	if shard := p.Options.Shard; shard.Count > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("These figures are for shard %d of %d alone.", shard.Index, shard.Count))
	} else if watch := c.policy.Limits.Watch; watch != nil && watch.Judge().Exit != result.ExitPass {
		e.Notes = append(e.Notes, "The check would be inconclusive: "+watch.Judge().Evidence+".")
	}
	return e, nil
}

// price returns what each of the gate's steps would cost, and the models that have no price.
func (c *Check) price() (steps []pricedStep, unpriced []string, _ error) {
	p := c.Plan
	call := func(model string, usage wire.Usage) result.Spent {
		cost, priced := p.Project.Budget.Cost(model, wire.Bill{Usage: usage})
		if !priced {
			unpriced = lists.Including(unpriced, model)
		}
		return result.Spent{Calls: 1, InputTokens: usage.Input, OutputTokens: usage.Output, Cost: cost}
	}
	steps = make([]pricedStep, len(p.Asked))
	err := p.EachRequest(c.sides(), func(n int, s grade.Step, side gate.Side) error {
		step, request := &steps[n], s.Request(side)
		usage := likelyUsage(s.Golden(), request)
		addSpent(step.sample(side), call(request.Model, usage))
		if side != gate.Candidate || s.Index != p.Asked[n].Index {
			return nil
		}
		s.Whole = p.Options.WholeRuns
		var known []grade.Reply
		if !s.Whole && !c.options.NoControl {
			for _, response := range sample.Remembered(p.Project, s.Trace, s.Index+1, s.Request(gate.Baseline)) {
				known = append(known, p.Grader.Read(s, gate.Baseline, response))
			}
		}
		step.remembered = len(known)
		if !p.Grader.ReadsText(s) {
			return nil
		}
		step.toLearn = p.Grader.ToLearn(s, known)
		if p.Grader.HasJudge() && p.Asked[n].Changed() != 0 {
			// It reads the context, the golden and both answers.
			step.verdict = call(p.Project.Config.Judge.Model, wire.Usage{Input: judgeGuidance + usage.Input + 3*usage.Output, Output: judgeVerdict})
		}
		return nil
	})
	return steps, unpriced, err
}
