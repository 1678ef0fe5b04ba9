package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
)

// A comparison is one run of Compare.
type comparison struct {
	project *project.Project
	options Options
	rules   *grade.Outcomes
	expect  *grade.Expectations
	// stopScorers keeps a failure that every pair would meet from being met again.
	stopScorers context.CancelCauseFunc

	mu     sync.Mutex
	result result.Result
	// gaps has a note for each trace whose source lacked something.
	gaps []string
}

// Run is harness.Compare.
func Run(ctx context.Context, proj *project.Project, good, bad string, o Options) (*result.Result, error) {
	modes := []outcome.Trajectory{"", outcome.Strict, outcome.Unordered, outcome.Subset, outcome.Superset}
	if !slices.Contains(modes, outcome.Trajectory(o.Trajectory)) {
		return nil, fmt.Errorf("--trajectory is %q; use strict, unordered, subset or superset", o.Trajectory)
	}
	g, err := grade.New(proj.Config, proj.Comparer)
	if err != nil {
		return nil, err
	}
	c := &comparison{project: proj, options: o, rules: g.Outcomes, expect: g.Expect}
	c.result.Compared = &result.Compared{Good: good, Bad: bad, Trajectory: o.Trajectory, Strict: o.Strict}
	scoring, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c.stopScorers = stop

	var workers errgroup.Group
	workers.SetLimit(max(1, c.project.Config.Provider.Concurrency))
	p := &pairing{good: newSource(o.Config, good), bad: newSource(o.Config, bad), filter: o.Filter}
	p.found = func(good, bad *corpus.Trace) {
		workers.Go(func() error {
			c.add(c.judge(scoring, good, bad))
			return nil
		})
	}
	proj.Progress("compare", 0, -1)
	err = p.run(ctx)
	_ = workers.Wait() // a pair's failure is in its result
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the comparison was interrupted: %w", ctx.Err())
	}
	if err != nil {
		return nil, err
	}
	c.finish(p)
	c.result.Spent = c.project.Budget.Spent()
	return &c.result, nil
}

func (c *comparison) add(t result.TraceResult) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.result.Traces = append(c.result.Traces, t)
	c.project.Progress("compare", len(c.result.Traces), -1)
}

// scorerFailed returns the error to report: the first fatal one, for those that it cut short.
func (c *comparison) scorerFailed(ctx context.Context, err error) error {
	if project.StopsRun(err) {
		c.stopScorers(err)
	} else if errors.Is(err, context.Canceled) {
		return cmp.Or(context.Cause(ctx), err)
	}
	return err
}

func (c *comparison) exit(v result.Verdict) int {
	switch {
	case c.options.Strict && v == result.Changed:
		return result.ExitRegressed
	case v == result.Unchecked && !c.project.Config.Gate.AllowUnchecked:
		return result.ExitInconclusive
	}
	return verdict.Exit(v)
}

// Options are as in harness.CompareOptions.
type Options struct {
	Config     string
	Filter     project.Filter
	Strict     bool
	Trajectory string
}
