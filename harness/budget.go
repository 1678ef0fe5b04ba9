package harness

import (
	"github.com/goldtape/goldtape/harness/internal/gate"
)

// checkPrices finds a model with no price before any call is paid for.
func (c *check) checkPrices() error {
	b := c.budget
	if c.config.Gate.MaxCost == 0 || c.options.Samples != "" {
		return nil
	}
	if judge := c.config.Judge.Model; judge != "" {
		if err := b.CheckPrice(judge); err != nil {
			return err
		}
	}
	return c.eachRequest(func(_ int, s step, side gate.Side) error { return b.CheckPrice(s.request(side).Model) })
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
