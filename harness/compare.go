package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
)

// CompareOptions are the settings of one Compare.
type CompareOptions struct {
	// Config is the config file; the default is goldtape.yaml, if there is one.
	Config string
	// Filter picks among the good traces.
	Filter Filter
	// Strict fails on any step that differs.
	Strict bool
	// Trajectory also holds the tool calls to "strict", "unordered", "subset" or "superset".
	Trajectory string
	// MaxCalls, MaxTokens and MaxCost replace the gate's budgets, which bind the judge.
	MaxCalls, MaxTokens int
	MaxCost             float64
	// Progress is told how far each stage has come, from many goroutines. A total of -1
	// is not known.
	Progress func(stage string, done, total int)
}

// A comparison is one run of Compare.
type comparison struct {
	budget   *budget.Budget
	options  CompareOptions
	config   *config.Config
	rules    *outcomes
	expect   *expectations
	redactor *redact.Redactor
	// stopScorers keeps a failure that every pair would meet from being met again.
	stopScorers context.CancelCauseFunc

	mu     sync.Mutex
	result result.Result
	// gaps has a note for each trace whose source lacked something.
	gaps []string
}

// Compare judges finished runs by their outcome: the writes that succeeded, and what was
// finally said. Good and bad are names as for Traces. Their traces are paired by id, and
// two single traces with each other. No agent's model is asked and no tool runs.
//
// An error means that the traces could not be read or paired. A failing scorer shows in
// the Result as Error.
func Compare(ctx context.Context, good, bad string, o CompareOptions) (*result.Result, error) {
	c, err := newComparison(o)
	if err != nil {
		return nil, err
	}
	c.result.Compared = &result.Compared{Good: good, Bad: bad, Trajectory: o.Trajectory, Strict: o.Strict}
	scoring, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c.stopScorers = stop

	var workers errgroup.Group
	workers.SetLimit(max(1, c.config.Provider.Concurrency))
	p := &pairing{good: newSource(o.Config, good), bad: newSource(o.Config, bad), filter: o.Filter}
	p.found = func(good, bad *corpus.Trace) {
		workers.Go(func() error {
			c.add(c.judge(scoring, good, bad))
			return nil
		})
	}
	c.tell(0)
	err = p.run(ctx)
	_ = workers.Wait() // a pair's failure is in its result
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the comparison was interrupted: %w", ctx.Err())
	}
	if err != nil {
		return nil, err
	}
	c.finish(p)
	c.result.Spent = c.budget.Spent()
	return &c.result, nil
}

func newComparison(o CompareOptions) (*comparison, error) {
	modes := []outcome.Trajectory{"", outcome.Strict, outcome.Unordered, outcome.Subset, outcome.Superset}
	if !slices.Contains(modes, outcome.Trajectory(o.Trajectory)) {
		return nil, fmt.Errorf("--trajectory is %q; use strict, unordered, subset or superset", o.Trajectory)
	}
	cfg, err := loadOptional(o.Config)
	if err != nil {
		return nil, err
	}
	if err := setLimits(&cfg.Gate, o.MaxCalls, o.MaxTokens, o.MaxCost); err != nil {
		return nil, err
	}
	c := &comparison{budget: budget.New(cfg.Gate, ""), options: o, config: cfg, redactor: redact.New(cfg, os.Environ())}
	comparer, err := newComparer(cfg, scoringEnv{progress: o.Progress, budget: c.budget})
	if err != nil {
		return nil, err
	}
	c.rules = newOutcomes(cfg, comparer)
	c.expect, err = newExpectations(cfg)
	return c, err
}

func (c *comparison) add(t result.TraceResult) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.result.Traces = append(c.result.Traces, t)
	c.tell(len(c.result.Traces))
}

func (c *comparison) tell(done int) {
	if c.options.Progress != nil {
		c.options.Progress("compare", done, -1)
	}
}

// scorerFailed returns the error to report: the first fatal one, for those that it cut short.
func (c *comparison) scorerFailed(ctx context.Context, err error) error {
	if stopsRun(err) {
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
	case v == result.Unchecked && !c.config.Gate.AllowUnchecked:
		return result.ExitInconclusive
	}
	return verdict.Exit(v)
}
