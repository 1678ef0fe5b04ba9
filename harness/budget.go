package harness

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/wire"
)

var errNoUsage = errors.New("the provider reports no usage, so a budget in tokens or money cannot be kept; use gate.max_calls or --max-calls in its place")

// A budget bounds what a run spends. Tokens and cost are known only once a call has
// returned, so the calls in flight may pass their limits.
type budget struct{ config.Gate }

// reached names the limit that leaves no room for another call, and its key.
func (b budget) reached(spent result.Spent) (limit, key string) {
	switch {
	case b.MaxCalls > 0 && spent.Calls >= b.MaxCalls:
		return fmt.Sprintf("%d calls", b.MaxCalls), "gate.max_calls"
	case b.MaxTokens > 0 && spent.InputTokens+spent.OutputTokens >= b.MaxTokens:
		return fmt.Sprintf("%d tokens", b.MaxTokens), "gate.max_tokens"
	case b.MaxCost > 0 && spent.Cost >= b.MaxCost:
		return strconv.FormatFloat(b.MaxCost, 'f', -1, 64) + " in money", "gate.max_cost"
	}
	return "", ""
}

// charge adds a call's tokens and their cost, and reports whether the model has a price.
func (b budget) charge(spent *result.Spent, model string, usage wire.Usage) (priced bool) {
	price, priced := b.PriceOf(model)
	spent.InputTokens += usage.Input
	spent.OutputTokens += usage.Output
	spent.Cost += (price.Input*float64(usage.Input) + price.Output*float64(usage.Output)) / 1e6
	return priced
}

// allows fails if a budget in money could not count a model's calls.
func (b budget) allows(model string) error {
	if b.MaxCost == 0 {
		return nil
	}
	if _, priced := b.PriceOf(model); !priced {
		return fmt.Errorf("the budget is in money, but the model %q has no price; add it under gate.prices, as {input: PRICE, output: PRICE} for a million tokens", model)
	}
	return nil
}

// checkPrices finds a model with no price before any call is paid for.
func (c *check) checkPrices() error {
	b := budget{c.config.Gate}
	if b.MaxCost == 0 || c.options.Samples != "" {
		return nil
	}
	if judge := c.config.Judge.Model; judge != "" {
		if err := b.allows(judge); err != nil {
			return err
		}
	}
	return c.eachRequest(func(_ int, s step, side gate.Side) error { return b.allows(s.request(side).Model) })
}

// eachRequest visits the sides that the gate may sample, for each of its steps n. Where that
// stands for a whole run, it visits each of the run's steps.
func (c *check) eachRequest(visit func(n int, s step, side gate.Side) error) error {
	for n, ref := range c.asked {
		t, err := c.traceOf(ref)
		if err != nil {
			return err
		}
		first := ref.index
		if c.whole != nil {
			first = 0
		}
		for index := first; index <= ref.index; index++ {
			if err = visit(n, t.step(index), gate.Candidate); err == nil && !c.options.NoControl {
				err = visit(n, t.step(index), gate.Baseline)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// rounded drops the last digits of a cost, which depend on the order of the sum.
func rounded(cost float64) float64 { return math.Round(cost*1e9) / 1e9 }
