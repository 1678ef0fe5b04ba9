package harness

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
)

// checkOptions are those of harness.CheckOptions that the plan does not hold.
type checkOptions struct {
	Strict, NoControl bool
	// Config is the --config flag, for the commands that a report prints.
	Config string
	// Log, if set, is given every sample that is judged, from many goroutines.
	Log func(trace string, s result.Sample)
}

// A check is a plan that is ready for the gate. Nothing has been asked yet.
type check struct {
	plan    *plan
	policy  *policy
	options checkOptions
	notes   []string
	// runID is a shard's name for the run that it is part of.
	runID string
}

// newCheck does all that comes before a call.
func newCheck(ctx context.Context, p *plan, o checkOptions) (_ *check, err error) {
	c := &check{plan: p, options: o}
	if p.options.Shard.count > 0 {
		c.runID, err = c.runDigest(ctx)
		if err != nil {
			return nil, fmt.Errorf("--shard cannot tell what this run depends on: %w", err)
		}
	}
	c.policy, c.notes, err = newPolicy(ctx, p, o.Strict, o.NoControl)
	return c, err
}

// sides lists those that are sampled.
func (c *check) sides() []gate.Side {
	if c.options.NoControl {
		return []gate.Side{gate.Candidate}
	}
	return []gate.Side{gate.Candidate, gate.Baseline}
}

// checkPrices finds a model with no price before any call is paid for.
func (c *check) checkPrices() error {
	p := c.plan.project
	if p.config.Gate.MaxCost == 0 {
		return nil
	}
	if judge := p.config.Judge.Model; judge != "" {
		if err := p.budget.CheckPrice(judge); err != nil {
			return err
		}
	}
	return c.plan.eachRequest(c.sides(), func(_ int, s step, side gate.Side) error { return p.budget.CheckPrice(s.request(side).Model) })
}

// tune gives a gate over the plan the check's own settings.
func (c *check) tune(g gate.Gate[reply]) gate.Gate[reply] {
	g.FalseAlarm, g.Shards = c.policy.gateAlarm(), c.plan.options.Shard.count
	if c.options.NoControl {
		g.Swept = 0 // against a baseline that never misses, any noise would be proof
	}
	return g
}

// runGate judges quarantined steps apart and last, so that they count neither in the sweep
// nor toward gate.min_guarded.
func (c *check) runGate(g gate.Gate[reply]) gate.Report[reply] {
	if len(c.policy.quarantined) == 0 {
		return g.Run()
	}
	report := g.RunOn(c.policy.gating)
	g.NoSweep, g.MinGuarded = true, 0
	maps.Copy(report.Findings, g.RunOn(c.policy.quarantined).Findings)
	return report
}

// allNotes returns the warnings about the run itself, given the models that have no price.
func (c *check) allNotes(unpriced []string) []string {
	notes := slices.Concat(c.notes, c.plan.notes())
	if c.options.NoControl {
		notes = append(notes, "No control: the baseline was not sampled, so a step that was always noisy can fail, and the bound on false alarms does not hold.")
	}
	if len(unpriced) > 0 && len(c.plan.project.config.Gate.Prices) > 0 {
		notes = append(notes, fmt.Sprintf("The cost leaves out %s, for which gate.prices has no entry.", strings.Join(unpriced, ", ")))
	}
	return append(notes, c.plan.grader.notes()...)
}
