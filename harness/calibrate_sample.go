package harness

import (
	"bytes"
	"cmp"
	"context"
	mathbits "math/bits"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/propose"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/scorers"
)

const calibrating gate.Stage = "calibrate"

// A sampledStep holds each different answer once.
type sampledStep struct {
	answers []sampledAnswer
	// err is why samples are lacking.
	err error
}

type sampledAnswer struct {
	reply
	messages []jsontext.Value
	times    int
}

// spread does n pieces of work, as many at once as the provider allows.
func (c *calibration) spread(stage string, n int, work func(i int)) {
	tell := func(done int64) {
		if c.options.Progress != nil && n > 0 {
			c.options.Progress(stage, int(done), n)
		}
	}
	var group errgroup.Group
	var done atomic.Int64
	group.SetLimit(max(1, c.config.Provider.Concurrency))
	tell(0)
	for i := range n {
		group.Go(func() error {
			work(i)
			tell(done.Add(1))
			return nil
		})
	}
	_ = group.Wait() // work keeps its own errors
}

func (c *calibration) ask(ctx context.Context, from *sampler, n, run int) (step, corpus.Response, error) {
	s, err := c.step(n)
	if err != nil {
		return s, corpus.Response{}, err
	}
	response, err := from.sample(ctx, c.asked[n], gate.Draw{Step: n, Side: gate.Baseline, Stage: calibrating, N: run}, s.golden.Request)
	return s, response, err
}

// savedRuns returns the most samples that any step has in a row, or 0 if that is too few.
func (c *calibration) savedRuns(ctx context.Context, saved *sampler) (runs int) {
	for n := range c.asked {
		for ; runs < maxRuns; runs++ {
			if _, _, err := c.ask(ctx, saved, n, runs); err != nil {
				break
			}
		}
	}
	if runs < 2 {
		return 0
	}
	return runs
}

// sampleAll goes step by step, so that a spent budget leaves whole steps.
func (c *calibration) sampleAll(ctx context.Context) {
	drawn, errs := make([]sampledAnswer, len(c.asked)*c.runs), make([]error, len(c.asked)*c.runs)
	c.spread(string(calibrating), len(drawn), func(i int) {
		s, response, err := c.ask(ctx, c.sampler, i/c.runs, i%c.runs)
		if err == nil {
			drawn[i] = sampledAnswer{c.read(s, gate.Baseline, response), response.Messages, 1}
			// Scoring one now stops the run early if the scorer cannot work at all.
			if i%c.runs == 0 {
				_, err = nearestMisses(ctx, c.plan, s, drawn[i].reply)
				err = c.sampler.scored(ctx, err)
			}
		}
		errs[i] = err
	})
	c.sampled = make([]sampledStep, len(c.asked))
	for i, answer := range drawn {
		s := &c.sampled[i/c.runs]
		if errs[i] != nil {
			s.fail(errs[i])
		} else if at := slices.IndexFunc(s.answers, answer.equal); at >= 0 {
			s.answers[at].times++
		} else {
			s.answers = append(s.answers, answer)
		}
	}
}

func (a sampledAnswer) equal(b sampledAnswer) bool {
	return a.Text == b.Text && slices.EqualFunc(a.Calls, b.Calls, func(x, y corpus.ToolCall) bool { return x.Name == y.Name && x.Arguments == y.Arguments })
}

// fail keeps the first error, but a failure before a shortfall.
func (s *sampledStep) fail(err error) {
	if s.err == nil || verdict.On(s.err) != result.Error && verdict.On(err) == result.Error {
		s.err = err
	}
}

// scoreFirst scores under the config as it is. A step that cannot be scored has no samples.
func (c *calibration) scoreFirst(ctx context.Context) []propose.Step {
	steps := make([]propose.Step, len(c.asked))
	c.spread("score", len(steps), func(n int) {
		var err error
		if steps[n], err = c.score(ctx, c.plan, n); err != nil {
			c.sampled[n].fail(c.sampler.scored(ctx, err))
			c.sampled[n].answers, steps[n] = nil, propose.Step{Goldens: make([]corpus.Output, 1)}
		}
	})
	return steps
}

func (c *calibration) scoreAgain(ctx context.Context, cfg *config.Config, before []propose.Step, only func(propose.Step) bool) ([]propose.Step, error) {
	scorer, err := c.scorerFor(cfg)
	if err != nil {
		return nil, err
	}
	steps, errs := slices.Clone(before), make([]error, len(before))
	c.spread("score the proposal", len(steps), func(n int) {
		if len(steps[n].Samples) > 0 && only(steps[n]) {
			steps[n], errs[n] = c.score(ctx, scorer, n)
		}
	})
	return steps, cmp.Or(errs...)
}

// scorerFor returns a plan that is good only for scoring, under other settings.
func (c *calibration) scorerFor(cfg *config.Config) (*plan, error) {
	comparer, err := newComparer(cfg, c.scoringEnv())
	return &plan{change: c.change, comparer: comparer}, err
}

func (c *calibration) score(ctx context.Context, scorer *plan, n int) (propose.Step, error) {
	s, err := c.step(n)
	if err != nil {
		return propose.Step{}, err
	}
	scored := propose.Step{Goldens: c.goldenOutputs(s), Told: func(text string) bool { return c.told(n, text) }}
	for _, answer := range c.sampled[n].answers {
		misses, err := nearestMisses(ctx, scorer, s, answer.reply)
		if err != nil {
			return scored, err
		}
		scored.Samples = append(scored.Samples, propose.Sample{Output: answer.Output, Times: answer.times, Misses: misses})
	}
	return scored, nil
}

// told errs toward yes, under which less is proposed.
func (c *calibration) told(n int, text string) bool {
	s, err := c.step(n)
	if err != nil {
		return true
	}
	quoted := jsonx.Quote(text)
	holds := func(part jsontext.Value) bool { return bytes.Contains(part, quoted[1:len(quoted)-1]) }
	return holds(s.golden.Request.System) || slices.ContainsFunc(s.golden.Request.Messages, holds)
}

// nearestMisses returns those against the right answer with the least grave ones.
func nearestMisses(ctx context.Context, scorer *plan, s step, got reply) (least []scorers.Miss, err error) {
	gravity := func(misses []scorers.Miss) uint64 { return mathbits.Reverse64(uint64(bits(misses))) }
	for i, want := range scorer.goldenOutputs(s) {
		misses, err := guardedMisses(ctx, scorer, s, want, got)
		if err != nil || len(misses) == 0 {
			return nil, err
		}
		if i == 0 || gravity(misses) < gravity(least) {
			least = misses
		}
	}
	return least, nil
}

// guardedMisses keeps those that a check counts against the baseline.
func guardedMisses(ctx context.Context, scorer *plan, s step, want corpus.Output, got reply) ([]scorers.Miss, error) {
	misses, err := scorer.misses(ctx, s, want, got)
	return slices.DeleteFunc(misses, func(m scorers.Miss) bool { return bit(m.Aspect)&guarding == 0 }), err
}
