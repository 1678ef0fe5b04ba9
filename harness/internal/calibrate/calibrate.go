package calibrate

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/internal/propose"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
)

const (
	defaultRuns = 10
	// MaxRuns bounds the samples of a step.
	MaxRuns = 1000
)

// A calibration samples every step of the recording alike.
type calibration struct {
	plan    *plan.Plan
	sampler *sample.Sampler
	runs    int
	// asked lists the plan's steps that have a right answer to measure against, and sampled goes with it.
	asked   []int
	sampled []sampledStep
	// further holds the answers that are proposed.
	further []furtherAnswer
	notes   []string
}

// suggest fills in the proposal and the further answers.
func (c *calibration) suggest(ctx context.Context, r *result.Calibration, before []propose.Step) error {
	if r.Baseline.Samples == 0 {
		return nil
	}
	trial := propose.Trial{
		Config: c.plan.Project.Config, IsWrite: c.plan.Grader.Comparer.IsWrite,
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
	scorer := c.plan.Grader
	if slices.ContainsFunc(r.Rules, func(rule result.ProposedRule) bool { return rule.Warning == "" }) {
		if scorer, err = c.graderFor(proposal.Apply(c.plan.Project.Config)); err != nil {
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

// A furtherAnswer is a proposed one, with the indexes of its step and its sample.
type furtherAnswer struct {
	result.ProposedAnswer
	asked, sample int
}

// Run is harness.Calibrate, on the plan of the recording. It closes the sampler.
func Run(ctx context.Context, p *plan.Plan, s *sample.Sampler, runs int, accept []string) (*result.Calibration, error) {
	c := &calibration{plan: p, sampler: s, runs: runs}
	for n, ref := range p.Asked {
		if ref.Index+1 != ref.Trace.FailsAt {
			c.asked = append(c.asked, n)
		}
	}
	if !s.Live() && runs == 0 {
		c.runs = c.savedRuns()
	}
	c.runs = cmp.Or(c.runs, defaultRuns)
	c.sampleAll(ctx)
	c.notes = s.Close()
	before := c.scoreFirst(ctx)
	r := c.describe(ctx, before)
	if err := c.suggest(ctx, r, before); err != nil {
		err = s.Scored(ctx, err)
		stop(r, verdict.On(err), "Nothing could be proposed: "+err.Error())
	} else if err := c.accept(r, accept); err != nil {
		return nil, err
	}
	r.Notes, r.Spent = slices.Concat(c.notes, p.Grader.Comparer.Notes()), p.Project.Budget.Spent()
	return r, nil
}

func (c *calibration) step(n int) (grade.Step, error) {
	s, err := c.plan.Step(c.asked[n])
	if c.sampled != nil {
		s.Samples = c.sampled[n]
	}
	return s, err
}

// graderFor returns a grader under other settings.
func (c *calibration) graderFor(cfg *config.Config) (*grade.Grader, error) {
	comparer, err := c.plan.Project.ComparerFor(cfg)
	if err != nil {
		return nil, err
	}
	return grade.New(cfg, comparer)
}
