package harness

import (
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/wire"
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

// An Estimate is what a Check would spend if the change is harmless.
type Estimate struct {
	// Steps counts those of the traces that the filter keeps.
	Steps int `json:"steps"`
	// Changed lists the traces with steps whose request differs from the baseline's.
	Changed []ChangedSteps `json:"changed"`
	// Unchecked counts the steps whose new request could not be learned.
	Unchecked int `json:"unchecked"`
	// Expected is for a noisy model, and Least for one that never varies.
	Expected Outlay `json:"expected"`
	Least    Outlay `json:"least"`
	// Budget is nil if none is set.
	Budget *BudgetFit `json:"budget,omitzero"`
	// Method says in plain words how the figures were made.
	Method string   `json:"method"`
	Notes  []string `json:"notes,omitzero"`
}

// ChangedSteps numbers a trace's changed steps, from 1.
type ChangedSteps struct {
	ID    string `json:"id"`
	Steps []int  `json:"steps"`
}

// An Outlay is an amount of model calls.
type Outlay struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Cost is in the currency of the config's prices, and zero without them.
	Cost float64 `json:"cost,omitzero"`
}

// A BudgetFit says whether the budget covers the expected outlay.
type BudgetFit struct {
	Suffices bool   `json:"suffices"`
	Evidence string `json:"evidence"`
}

// EstimateCheck says what Check would ask and spend. It calls no model and writes no file,
// but does run agent.command to learn its requests.
func EstimateCheck(ctx context.Context, o CheckOptions) (*Estimate, error) {
	cfg, err := o.loadWithBase(ctx)
	if err != nil {
		return nil, err
	}
	defer o.base.close()
	c, err := planCheck(ctx, cfg, o)
	if err != nil {
		return nil, err
	}
	e := &Estimate{Changed: []ChangedSteps{}, Method: estimateMethod}
	for _, t := range c.traces {
		changed := ChangedSteps{ID: t.id}
		for index, parts := range t.changed {
			if parts != 0 && t.unknown[index] == nil && !t.pastFailure(index) {
				changed.Steps = append(changed.Steps, index+1)
			}
		}
		if e.Steps, e.Unchecked = e.Steps+len(t.changed), e.Unchecked+len(t.unknown); changed.Steps != nil {
			e.Changed = append(e.Changed, changed)
		}
	}
	draws, err := c.outlayOfDraws()
	if err != nil {
		return nil, err
	}
	e.Least, e.Expected = c.rehearse(ctx, draws, false), c.rehearse(ctx, draws, true)
	e.Budget = budget{cfg.Gate}.fit(e)
	if c.part.count > 0 {
		c.notes = append(c.notes, fmt.Sprintf("These figures are for shard %d of %d alone.", c.part.index, c.part.count))
	} else if watch := c.limits.Watch; watch != nil && watch.judge().Exit != ExitPass {
		c.notes = append(c.notes, "The check would be inconclusive: "+watch.judge().Evidence+".")
	}
	e.Notes = c.allNotes(&Result{NoControl: o.NoControl})
	return e, nil
}

// outlayOfDraws returns what one sample spends, by side and by the gate's step.
func (c *check) outlayOfDraws() (map[gate.Side][]Spent, error) {
	draws := map[gate.Side][]Spent{gate.Baseline: make([]Spent, len(c.asked)), gate.Candidate: make([]Spent, len(c.asked))}
	return draws, c.eachRequest(func(n int, s step, side gate.Side) error {
		request := s.request(side)
		draws[side][n].Calls++
		c.sampler.bill(&draws[side][n], request.Model, likelyUsage(s.golden, request))
		return nil
	})
}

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
func (c *check) rehearse(ctx context.Context, draws map[gate.Side][]Spent, noisy bool) Outlay {
	var mu sync.Mutex
	var sum Spent
	for seed := range uint64(rehearsals) {
		g := c.gateWith(ctx, seed)
		g.Workers, g.Progress = 1, nil
		g.Differ = func(int, reply, reply) (gate.Aspects, error) { return 0, nil } // a step has one other answer
		g.Draw = func(d gate.Draw) (answer gate.Answer[reply], _ error) {
			one := draws[d.Side][d.Step]
			if noisy && one.Calls > 0 && (d.Step+int(seed))%borderline == 0 && tossed(seed, d) {
				answer.Missed = bit(aspects[0])
			}
			mu.Lock()
			defer mu.Unlock()
			sum.Calls, sum.Cost = sum.Calls+one.Calls, sum.Cost+one.Cost
			sum.InputTokens, sum.OutputTokens = sum.InputTokens+one.InputTokens, sum.OutputTokens+one.OutputTokens
			return answer, nil
		}
		c.runGate(&g)
	}
	mean := func(total int) int { return (total + rehearsals - 1) / rehearsals }
	return Outlay{mean(sum.Calls), mean(sum.InputTokens), mean(sum.OutputTokens), rounded(sum.Cost / rehearsals)}
}

func tossed(seed uint64, d gate.Draw) bool {
	name := fnv.New64a()
	_, _ = fmt.Fprint(name, d)
	return rand.NewPCG(name.Sum64(), seed).Uint64()&1 == 1
}

func (b budget) fit(e *Estimate) *BudgetFit {
	if b.MaxCalls == 0 && b.MaxTokens == 0 && b.MaxCost == 0 {
		return nil
	}
	// A budget that the last call uses up has sufficed.
	passed := func(o Outlay) string {
		limit, key := b.reached(Spent{Calls: o.Calls - 1, InputTokens: o.InputTokens - 1, OutputTokens: o.OutputTokens, Cost: math.Nextafter(o.Cost, 0)})
		return strings.TrimSuffix(limit+" ("+key+")", " ()")
	}
	if limit := passed(e.Least); limit != "" {
		return &BudgetFit{Evidence: "the budget of " + limit + " would run out"}
	}
	if limit := passed(e.Expected); limit != "" {
		return &BudgetFit{Evidence: "the budget of " + limit + " would run out, unless the model hardly varies"}
	}
	return &BudgetFit{Suffices: true, Evidence: "the budget would suffice"}
}
