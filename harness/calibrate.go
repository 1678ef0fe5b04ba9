package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/internal/propose"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
)

// CalibrateOptions are the settings of one Calibrate. Those that CheckOptions has too
// mean the same.
type CalibrateOptions struct {
	Config string
	// Runs is the number of samples a step. Zero means 10 or, with Samples, as many as were saved.
	Runs int
	// Accept names proposed answers to write into the goldens: TRACE:STEP, an answer's
	// Name, or "all" for those with no warning. It needs Samples.
	Accept []string

	Filter      Filter
	BaseURL     string
	Concurrency int
	MaxCalls    int
	MaxTokens   int
	MaxCost     float64
	LiveWrites  bool
	Seed        uint64
	Journal     string
	Resume      bool
	Samples     string
	Progress    func(stage string, done, total int)
}

const (
	defaultRuns = 10
	maxRuns     = 1000
)

// A calibration is a check with no candidate, whose steps are all sampled alike.
type calibration struct {
	*check
	runs int
	// sampled is in the order of asked.
	sampled []sampledStep
	// further holds the answers that are proposed.
	further []furtherAnswer
}

// Calibrate samples the baseline, says how steady each step is, and proposes the rules
// and further answers that would cover its misses. Neither the agent nor a tool runs,
// and no golden changes unless Accept says so.
//
// As with Check, an error means that the run could not start, or that nothing was accepted.
func Calibrate(ctx context.Context, o CalibrateOptions) (*result.Calibration, error) {
	started := time.Now()
	c, err := newCalibration(ctx, o)
	if err != nil {
		return nil, err
	}
	c.sampleAll(ctx)
	c.closeJournal(journal.FolderOf(c.config.Dir))
	before := c.scoreFirst(ctx)
	r := c.describe(before)
	if err := c.suggest(ctx, r, before); err != nil {
		err = c.sampler.scored(ctx, err)
		stop(r, verdict.On(err), "Nothing could be proposed: "+err.Error())
	} else if err := c.accept(r, o.Accept); err != nil {
		return nil, err
	}
	r.Notes, r.Spent = slices.Concat(c.notes, c.comparer.Notes()), c.budget.Spent()
	r.Spent.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	return r, nil
}

func newCalibration(ctx context.Context, o CalibrateOptions) (*calibration, error) {
	switch {
	case o.Runs < 0 || o.Runs == 1 || o.Runs > maxRuns:
		return nil, fmt.Errorf("--runs must be from 2 to %d, since one sample cannot tell flaky from drifted", maxRuns)
	case len(o.Accept) > 0 && o.Samples == "":
		return nil, errors.New("--accept needs --samples FILE, so that it writes the answers that you saw; run `goldtape calibrate` first, which prints the command")
	}
	options := CheckOptions{
		Config: o.Config, Filter: o.Filter, BaseURL: o.BaseURL, Concurrency: o.Concurrency, MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens, MaxCost: o.MaxCost, All: true,
		LiveWrites: o.LiveWrites, Seed: o.Seed, Journal: o.Journal, Resume: o.Resume, Samples: o.Samples, Progress: o.Progress,
	}
	cfg, err := options.load()
	if err != nil {
		return nil, err
	}
	cfg.Candidate, cfg.Agent.Command = config.Candidate{}, nil
	c := &calibration{check: &check{config: cfg}, runs: o.Runs}
	if c.plan, err = newPlan(ctx, cfg, options); err != nil {
		return nil, err
	}
	// A step that went wrong has no right answer to measure against.
	c.asked = slices.DeleteFunc(c.asked, func(ref stepRef) bool { return ref.index+1 == ref.trace.failsAt })
	folder := journal.FolderOf(cfg.Dir)
	folder.KeepOffers()
	samples, err := c.openJournal(folder)
	if err != nil {
		return nil, err
	}
	if o.Samples != "" && o.Runs == 0 {
		c.runs = c.savedRuns(ctx, newSampler(cfg, samples, c.redactor, budget.New(cfg.Gate, ""), options))
	}
	c.runs, c.sampler = cmp.Or(c.runs, defaultRuns), newSampler(cfg, samples, c.redactor, c.budget, options)
	return c, nil
}

// suggest fills in the proposal and the further answers.
func (c *calibration) suggest(ctx context.Context, r *result.Calibration, before []propose.Step) error {
	if r.Baseline.Samples == 0 {
		return nil
	}
	trial := propose.Trial{
		Config: c.config, IsWrite: c.comparer.IsWrite,
		Score: func(cfg *config.Config, only func(propose.Step) bool) ([]propose.Step, error) {
			return c.scoreAgain(ctx, cfg, before, only)
		},
	}
	proposal, after, err := trial.Propose(before)
	if err != nil {
		return err
	}
	r.YAML, r.Proposed = proposal.YAML(), tallyOf(after...)
	for _, line := range proposal {
		key, value := line.Setting()
		r.Rules = append(r.Rules, result.ProposedRule{Tool: line.Tool, Key: cmp.Or(line.Rule.Path, key), Value: value, Evidence: line.Evidence, Warning: line.Held})
	}
	scorer := c.plan
	if slices.ContainsFunc(r.Rules, func(rule result.ProposedRule) bool { return rule.Warning == "" }) {
		if scorer, err = c.scorerFor(proposal.Apply(c.config)); err != nil {
			return err
		}
	}
	for n, s := range after {
		answers, err := c.furtherAnswers(ctx, scorer, n, s)
		if err != nil {
			return err
		}
		for _, a := range answers {
			r.Answers, c.further = append(r.Answers, a.ProposedAnswer), append(c.further, a)
		}
	}
	return nil
}
