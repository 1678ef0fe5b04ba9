package check

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

const (
	// In a noisy rehearsal, one step in borderline gives a second answer half the time.
	borderline = 4
	rehearsals = 8
	// bytesPerToken is for traces that hold no usage.
	bytesPerToken = 4
)

const estimateMethod = "The gate was run on made-up answers to a harmless change. For the least, none misses. For the expected figures, " +
	"one step in 4 gives a second answer half the time, and 8 such runs are averaged. Tokens are as recorded, scaled by the request's size, " +
	"or else one for 4 bytes. Not counted: a judge's calls, retries, saved samples, and the samples that prove a regression."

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
		usage.Input = 1 + size(r)/bytesPerToken
	}
	if usage.Output == 0 {
		usage.Output = 1 + size(corpus.Request{Messages: golden.Response.Messages})/bytesPerToken
	}
	return usage
}

// rehearse runs the gate itself, so the figures follow its settings. Its seeds are fixed, so
// they do not vary from one estimate to the next.
func (c *Check) rehearse(draws map[gate.Side][]result.Spent, noisy bool) result.Spending {
	var mu sync.Mutex
	var sum result.Spent
	for seed := range uint64(rehearsals) {
		g := c.tune(gateOver(c.Plan, seed))
		g.Workers = 1
		g.Differ = func(int, grade.Reply, grade.Reply) (gate.Aspects, error) { return 0, nil } // a step has one other answer
		g.Draw = func(d gate.Draw) (answer gate.Answer[grade.Reply], _ error) {
			one := draws[d.Side][d.Step]
			if noisy && one.Calls > 0 && (d.Step+int(seed))%borderline == 0 && tossed(seed, d) {
				answer.Missed = grade.Bit(scorers.Write)
			}
			mu.Lock()
			defer mu.Unlock()
			addSpent(&sum, one)
			return answer, nil
		}
		c.runGate(g)
	}
	mean := func(total int) int { return (total + rehearsals - 1) / rehearsals }
	return result.Spending{Calls: mean(sum.Calls), InputTokens: mean(sum.InputTokens), OutputTokens: mean(sum.OutputTokens), Cost: budget.Rounded(sum.Cost / rehearsals)}
}

func tossed(seed uint64, d gate.Draw) bool {
	name := fnv.New64a()
	_, _ = fmt.Fprint(name, d)
	return rand.NewPCG(name.Sum64(), seed).Uint64()&1 == 1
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
	// What one sample spends, by side and by the gate's step.
	draws := map[gate.Side][]result.Spent{gate.Baseline: make([]result.Spent, len(p.Asked)), gate.Candidate: make([]result.Spent, len(p.Asked))}
	var unpriced []string
	err := p.EachRequest(c.sides(), func(n int, s grade.Step, side gate.Side) error {
		request := s.Request(side)
		usage := likelyUsage(s.Golden(), request)
		cost, priced := p.Project.Budget.Cost(request.Model, usage)
		if !priced {
			unpriced = lists.Including(unpriced, request.Model)
		}
		addSpent(&draws[side][n], result.Spent{Calls: 1, InputTokens: usage.Input, OutputTokens: usage.Output, Cost: cost})
		return nil
	})
	if err != nil {
		return nil, err
	}
	e.Least, e.Expected = c.rehearse(draws, false), c.rehearse(draws, true)
	e.Budget, e.Notes = fit(p.Project.Config.Gate, p.Project.Budget, e), c.allNotes(unpriced)
	if shard := p.Options.Shard; shard.Count > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("These figures are for shard %d of %d alone.", shard.Index, shard.Count))
	} else if watch := c.policy.Limits.Watch; watch != nil && watch.Judge().Exit != result.ExitPass {
		e.Notes = append(e.Notes, "The check would be inconclusive: "+watch.Judge().Evidence+".")
	}
	return e, nil
}
