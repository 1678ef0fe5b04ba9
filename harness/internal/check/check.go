package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/internal/policy"
	"github.com/goldtape/goldtape/harness/result"
)

// Options are those of harness.CheckOptions that the plan does not hold.
type Options struct {
	Strict, NoControl bool
	// Config is the --config flag, for the commands that a report prints.
	Config string
	// Log, if set, is given every sample that is judged, from many goroutines.
	Log func(trace string, s result.Sample)
}

// A Check is a plan that is ready for the gate. Nothing has been asked yet.
type Check struct {
	Plan    *plan.Plan
	policy  *policy.Policy
	options Options
	notes   []string
	// runID is a shard's name for the run that it is part of.
	runID string
}

// New does all that comes before a call.
func New(ctx context.Context, p *plan.Plan, o Options) (_ *Check, err error) {
	c := &Check{Plan: p, options: o}
	if p.Options.Shard.Count > 0 {
		c.runID, err = c.runDigest(ctx)
		if err != nil {
			return nil, fmt.Errorf("--shard cannot tell what this run depends on: %w", err)
		}
	}
	c.policy, c.notes, err = policy.New(ctx, p, o.Strict, o.NoControl)
	return c, err
}

// sides lists those that are sampled.
func (c *Check) sides() []gate.Side {
	if c.options.NoControl {
		return []gate.Side{gate.Candidate}
	}
	return []gate.Side{gate.Candidate, gate.Baseline}
}

// CheckPrices finds a model with no price before any call is paid for.
func (c *Check) CheckPrices() error {
	p := c.Plan.Project
	if p.Config.Gate.MaxCost == 0 {
		return nil
	}
	if judge := p.Config.Judge.Model; judge != "" {
		if err := p.Budget.CheckPrice(judge); err != nil {
			return err
		}
	}
	return c.Plan.EachRequest(c.sides(), func(_ int, s grade.Step, side gate.Side) error { return p.Budget.CheckPrice(s.Request(side).Model) })
}

// tune gives a gate over the plan the check's own settings.
func (c *Check) tune(g gate.Gate[grade.Reply]) gate.Gate[grade.Reply] {
	g.FalseAlarm, g.Shards = c.policy.GateAlarm(), c.Plan.Options.Shard.Count
	if c.options.NoControl {
		g.NoSweep = true // against a baseline that never misses, any noise would be proof
	}
	if c.policy.Limits.Share != nil {
		g.Fails = nil // the allowed share may excuse any step
	}
	return g
}

// runGate judges quarantined steps apart and last, so that they count neither in the sweep
// nor toward gate.min_guarded.
func (c *Check) runGate(g gate.Gate[grade.Reply]) gate.Report[grade.Reply] {
	if len(c.policy.Quarantined) == 0 {
		return g.Run()
	}
	report := g.RunOn(c.policy.Gating)
	g.NoSweep, g.MinGuarded, g.Fails = true, 0, nil
	maps.Copy(report.Findings, g.RunOn(c.policy.Quarantined).Findings)
	return report
}

// allNotes returns the warnings about the run itself, given the models that have no price.
func (c *Check) allNotes(unpriced []string) []string {
	notes := slices.Concat(c.notes, c.Plan.Notes())
	if c.options.NoControl {
		notes = append(notes, "No control: the baseline was not sampled, so a step that was always noisy can fail, and the bound on false alarms does not hold.")
	}
	if len(unpriced) > 0 && len(c.Plan.Project.Config.Gate.Prices) > 0 {
		notes = append(notes, fmt.Sprintf("The cost leaves out %s, for which gate.prices has no entry.", strings.Join(unpriced, ", ")))
	}
	return append(notes, c.Plan.Grader.Notes()...)
}
