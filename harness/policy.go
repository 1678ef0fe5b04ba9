package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
)

// restStage is the sweep of the steps that the allowed share does not count. Journals store the name.
const restStage gate.Stage = "rest"

// exitIn is exit for a step of a trace, whose tags may add to what fails.
func (c *check) exitIn(t *plannedTrace, v result.Verdict) int {
	for _, policy := range c.config.Gate.Tags {
		if slices.Contains(t.tags, policy.Tag) && slices.Contains(policy.FailOn, string(v)) {
			if v == result.Unchecked {
				return result.ExitInconclusive
			}
			return result.ExitRegressed
		}
	}
	return c.exit(v)
}

// readPolicy gathers what the run's limits need to know before any call.
func (c *check) readPolicy(ctx context.Context) error {
	settings := c.config.Gate
	for _, policy := range settings.Tags {
		if c.options.Filter.empty() && !slices.ContainsFunc(c.picked, func(t *plannedTrace) bool { return slices.Contains(t.tags, policy.Tag) }) {
			c.notes = append(c.notes, fmt.Sprintf("No trace has the tag %q of gate.tags. Check the spelling.", policy.Tag))
		}
	}
	c.limits.Unasked = c.options.base != nil && c.options.base.unasked
	if settings.MaxRegressedShare > 0 {
		c.limits.Share = c.newShareLimit()
	}
	switch growth := settings.MaxTokenGrowth; {
	case growth == config.Growth{}:
	case c.options.NoControl:
		c.notes = append(c.notes, "gate.max_token_growth cannot be applied with --no-control, since the baseline is not sampled.")
	default:
		c.limits.Growth = &growthLimit{Input: growth.Input, Output: growth.Output, Level: growthAlarm * settings.FalseAlarm}
	}
	return c.readWatch(ctx)
}

func (c *check) newShareLimit() *shareLimit {
	limit := &shareLimit{Allowed: c.config.Gate.MaxRegressedShare}
	var last *plannedTrace
	for _, n := range c.gating {
		if t := c.asked[n].trace; t != last {
			last = t
			limit.Traces++
			if slices.ContainsFunc(c.config.Gate.Tags, func(p config.TagPolicy) bool { return slices.Contains(t.tags, p.Tag) }) {
				limit.Strict = append(limit.Strict, t.id)
			}
		}
	}
	return limit
}

func (c *check) readWatch(ctx context.Context) error {
	globs, o := c.config.Gate.Watch, c.options
	if len(globs) == 0 {
		return nil
	}
	if o.base == nil {
		c.notes = append(c.notes, "gate.watch cannot be applied without --base, which says what files have changed.")
		return nil
	}
	limit := &watchLimit{Changed: c.changedSteps()}
	c.limits.Watch = limit
	for _, file := range o.base.touched {
		// A folder stands for all that is in it.
		if slices.ContainsFunc(globs, func(glob string) bool {
			return glob == file || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
		}) {
			limit.Touched = append(limit.Touched, file)
		}
	}
	if len(limit.Touched) == 0 || limit.Changed > 0 || o.Filter.empty() {
		return nil
	}
	// The edit may well show in a trace that the filter leaves out.
	o.Filter, o.LiveWrites, o.budget = Filter{}, false, c.budget
	all, err := newPlan(ctx, c.config, o)
	if err != nil {
		return fmt.Errorf("gate.watch needs the requests of the traces outside the filter too: %w", err)
	}
	limit.Changed = all.changedSteps()
	return nil
}

func (p *plan) changedSteps() (n int) {
	for _, t := range p.traces {
		for _, parts := range t.changed {
			if parts != 0 {
				n++
			}
		}
	}
	return n
}

// sweepRest sweeps again without the steps that fail by themselves. The allowed share counts
// those, and would mean nothing if the sweep held them against the corpus too.
func (c *check) sweepRest(ctx context.Context, g gate.Gate[reply], report *gate.Report[reply]) {
	if c.limits.Share == nil || !report.Sweep.Proven {
		return
	}
	g.Changed = slices.Clone(g.Changed)
	left := 0
	for n, f := range report.Findings {
		if g.Changed[n] && c.failsAlone(n, f) {
			g.Changed[n] = false
			left++
		}
	}
	if left == 0 {
		return
	}
	g.Draw = func(d gate.Draw) (gate.Answer[reply], error) {
		d.Stage = restStage
		return c.draw(ctx, d)
	}
	report.Sweep, c.unswept = g.Sweep(), left
}

func (c *check) failsAlone(n int, f *gate.Finding[reply]) bool {
	return f.Verdict == gate.Regressed || f.Verdict == gate.Shifted && c.exitIn(c.asked[n].trace, result.Shifted) != result.ExitPass
}
