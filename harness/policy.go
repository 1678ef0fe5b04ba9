package harness

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
)

// A policy says what a check's findings mean for its exit status.
type policy struct {
	settings    config.Gate
	strict, all bool
	// quarantine holds the entries in force. They divide the gate's steps in two.
	quarantine          []config.Quarantine
	gating, quarantined []int
	limits              limits
}

// newPolicy gathers what the config's limits need to know before any call.
func newPolicy(ctx context.Context, pl *plan, strict, noControl bool) (_ *policy, notes []string, err error) {
	settings, o := pl.project.config.Gate, pl.options
	p := &policy{settings: settings, strict: strict, all: o.All}
	notes = p.readQuarantine(pl, time.Now())
	for _, tagged := range settings.Tags {
		if o.Filter.empty() && !slices.ContainsFunc(pl.picked, func(t entry) bool { return slices.Contains(t.tags, tagged.Tag) }) {
			notes = append(notes, fmt.Sprintf("No trace has the tag %q of gate.tags. Check the spelling.", tagged.Tag))
		}
	}
	p.limits.Unasked = o.Base != nil && o.Base.unasked
	if settings.MaxRegressedShare > 0 {
		p.limits.Share = p.newShareLimit(pl)
	}
	switch growth := settings.MaxTokenGrowth; {
	case growth == config.Growth{}:
	case noControl:
		notes = append(notes, "gate.max_token_growth cannot be applied with --no-control, since the baseline is not sampled.")
	default:
		p.limits.Growth = &growthLimit{Input: growth.Input, Output: growth.Output, Level: growthAlarm * settings.FalseAlarm}
	}
	switch {
	case len(settings.Watch) == 0:
	case o.Base == nil:
		notes = append(notes, "gate.watch cannot be applied without --base, which says what files have changed.")
	default:
		p.limits.Watch, err = newWatchLimit(ctx, pl, settings.Watch)
	}
	return p, notes, err
}

// exit returns the status that a verdict gives in a trace, whose tags may add to what fails.
func (p *policy) exit(t *plannedTrace, v result.Verdict) int {
	tagged := slices.ContainsFunc(p.settings.Tags, func(rule config.TagPolicy) bool {
		return slices.Contains(t.tags, rule.Tag) && slices.Contains(rule.FailOn, string(v))
	})
	switch {
	case tagged && v == result.Unchecked:
		return result.ExitInconclusive
	case tagged, (v == result.Shifted || v == result.Changed) && p.strict, v == result.Drift && p.all, slices.Contains(p.settings.FailOn, string(v)):
		return result.ExitRegressed
	case v == result.Unchecked && !p.settings.AllowUnchecked:
		return result.ExitInconclusive
	}
	return verdict.Exit(v)
}

// gateAlarm is what the limits on growth leave of the bound on false alarms.
func (p *policy) gateAlarm() float64 {
	alarm := p.settings.FalseAlarm
	if growth := p.limits.Growth; growth != nil {
		alarm -= growth.Level * float64(len(growth.tests()))
	}
	return alarm
}

func (p *policy) newShareLimit(pl *plan) *shareLimit {
	limit := &shareLimit{Allowed: p.settings.MaxRegressedShare}
	var last *plannedTrace
	for _, n := range p.gating {
		if t := pl.asked[n].trace; t != last {
			last = t
			limit.Traces++
			if slices.ContainsFunc(p.settings.Tags, func(rule config.TagPolicy) bool { return slices.Contains(t.tags, rule.Tag) }) {
				limit.Strict = append(limit.Strict, t.id)
			}
		}
	}
	return limit
}

func newWatchLimit(ctx context.Context, pl *plan, globs []string) (*watchLimit, error) {
	limit, o := &watchLimit{Changed: pl.changedSteps()}, pl.options
	for _, file := range o.Base.touched {
		// A folder stands for all that is in it.
		if slices.ContainsFunc(globs, func(glob string) bool {
			return glob == file || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
		}) {
			limit.Touched = append(limit.Touched, file)
		}
	}
	if len(limit.Touched) == 0 || limit.Changed > 0 || o.Filter.empty() {
		return limit, nil
	}
	// The edit may well show in a trace that the filter leaves out.
	o.Filter, o.LiveWrites, o.WholeRuns = filter{}, false, false
	all, err := newPlan(ctx, pl.project, pl.version, o)
	if err != nil {
		return nil, fmt.Errorf("gate.watch needs the requests of the traces outside the filter too: %w", err)
	}
	limit.Changed = all.changedSteps()
	return limit, nil
}
