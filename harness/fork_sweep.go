package harness

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/whatif"
	"github.com/goldtape/goldtape/harness/result"
)

// ForkSweep forks once for each what-if in a file, laid over the options. All are checked
// before a call is paid for, and they share one budget. On an error it returns those
// that have run.
func ForkSweep(ctx context.Context, o ForkOptions, file string) (all []*result.Forked, err error) {
	whatIfs, err := whatif.Read(file)
	if err != nil {
		return nil, err
	}
	if o.Parent == nil {
		if o.Parent, err = onlyTrace(o.Config, o.Trace); err != nil {
			return nil, err
		}
	}
	forkers := make([]*forker, len(whatIfs))
	var shared *budget.Budget
	for i, w := range whatIfs {
		if forkers[i], err = newForker(o.with(w), shared); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", file, w.Name, err)
		}
		forkers[i].result.Name, shared = w.Name, forkers[i].budget
	}
	for _, f := range forkers {
		forked, err := f.fork(ctx)
		if forked != nil {
			all = append(all, forked)
		}
		if err != nil {
			return all, fmt.Errorf("%s: %s: %w", file, f.result.Name, err)
		}
	}
	return all, nil
}

// with lays a what-if over the options.
func (o ForkOptions) with(w whatif.WhatIf) ForkOptions {
	o.At, o.Model, o.API = cmp.Or(w.At, o.At), cmp.Or(w.Model, o.Model), cmp.Or(w.API, o.API)
	o.Prompt, o.User, o.Tools = cmp.Or(w.Prompt, o.Prompt), cmp.Or(w.User, o.User), cmp.Or(w.Tools, o.Tools)
	o.Params, o.Say, o.Overrides = overlaid(o.Params, w.Params), overlaid(o.Say, w.Say), slices.Clip(o.Overrides)
	for _, override := range w.Overrides {
		o.Overrides = append(o.Overrides, Override(override))
	}
	if w.State != nil {
		o.State = w.State
	}
	return o
}

func overlaid[K comparable](under, over map[K]string) map[K]string {
	both := map[K]string{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}
