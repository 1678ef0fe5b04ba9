package harness

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"unique"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
)

// A trial sets two sides against each other on a plan's steps.
type trial struct {
	plan    *plan
	sampler *sampler
	// step returns one of the plan's steps, with this trial's sides.
	step    func(n int) (step, error)
	unit    unit
	options checkOptions
	// followStage names the samples of followed turns.
	followStage gate.Stage
}

// A unit is what the gate samples and judges: a step, or a whole run.
type unit interface {
	sample(ctx context.Context, s step, d gate.Draw) (reply, error)
	// followUp says whether a difference that the gate confirmed is harm.
	followUp(ctx context.Context, s step, f *gate.Finding[reply]) (followUp, error)
}

func newTrial(p *plan, s *sampler, o checkOptions) *trial {
	t := &trial{plan: p, sampler: s, step: p.step, options: o, followStage: followStage}
	t.unit = steps{t}
	if p.options.WholeRuns {
		t.unit = wholeRuns{t, sync.OnceValues(func() (*version, error) { return recordedVersion(p.project) })}
	}
	return t
}

// An end is a version's plan as one side of a trial, with the side whose provider it is asked of.
type end struct {
	plan *plan
	via  gate.Side
}

// between returns a trial of two versions, whose plans were made of p. Its followed turns are
// saved with a suffix to their stage.
func between(p *plan, s *sampler, good, bad end, suffix string) *trial {
	t := newTrial(p, s, checkOptions{})
	t.followStage += gate.Stage(suffix)
	t.step = func(n int) (step, error) {
		was, wasErr := good.plan.step(n)
		now, nowErr := bad.plan.step(n)
		now.baseline = was.candidate
		now.baseline.via, now.candidate.via = good.via, bad.via
		return now, cmp.Or(wasErr, nowErr)
	}
	return t
}

// gateOver returns a gate over a plan's steps, which has yet to be told how to draw.
func gateOver(p *plan, seed uint64) gate.Gate[reply] {
	settings, asked := p.project.config.Gate, p.asked
	g := gate.Gate[reply]{
		Settings: gate.Settings{
			FalseAlarm: settings.FalseAlarm, Steady: settings.Steady, Unsteady: settings.Unsteady,
			ThinHarm: settings.ThinHarm, MinGuarded: settings.MinGuarded, Swept: swept, Guarding: guarding,
			Watch: p.options.All, Seed: seed, Workers: p.project.config.Provider.Concurrency,
		},
		Changed:   make([]bool, len(asked)),
		Wrong:     func(n int) bool { return slices.Contains(asked[n].trace.known, asked[n].index) },
		Continues: func(n int) bool { return n > 0 && asked[n-1].trace == asked[n].trace },
		Ahead: func(n int) bool {
			return slices.ContainsFunc(asked[n].trace.ahead, func(index int) bool { return asked[n].first <= index && index <= asked[n].index })
		},
	}
	for n, ref := range asked {
		g.Changed[n] = ref.changed() != 0
	}
	return g
}

// gate returns a gate that draws the trial's samples.
func (t *trial) gate(ctx context.Context) gate.Gate[reply] {
	g := gateOver(t.plan, t.sampler.journal.Seed)
	g.Draw = func(d gate.Draw) (gate.Answer[reply], error) { return t.draw(ctx, d) }
	g.Differ = func(n int, a, b reply) (gate.Aspects, error) { return t.differ(ctx, n, a, b) }
	g.Progress = func(stage gate.Stage, done, total int) { t.plan.project.progress(string(stage), done, total) }
	return g
}

// draw returns a graded sample.
func (t *trial) draw(ctx context.Context, d gate.Draw) (answer gate.Answer[reply], err error) {
	s, err := t.step(d.Step)
	if err != nil {
		return answer, err
	}
	answer.Value, err = t.unit.sample(ctx, s, d)
	if err != nil {
		return answer, err
	}
	answer.Missed, err = t.plan.grader.missed(ctx, s, answer.Value)
	if err == nil && t.options.Log != nil && t.samples(d.Side) {
		t.options.Log(s.trace.ID, shownSample(d, s, answer))
	}
	return answer, t.sampler.scored(ctx, err)
}

// samples reports whether a side is asked. With no control, the golden stands in for the baseline.
func (t *trial) samples(side gate.Side) bool { return side == gate.Candidate || !t.options.NoControl }

// ask returns the answer to one of the requests of a draw at a step.
func (t *trial) ask(ctx context.Context, s step, d gate.Draw, r corpus.Request) (corpus.Response, error) {
	d.Side = s.side(d.Side).via
	return t.sampler.sample(ctx, s.trace.ID, s.index+1, d, r)
}

// differ returns the aspects in which b would miss if a were the golden.
func (t *trial) differ(ctx context.Context, n int, a, b reply) (gate.Aspects, error) {
	s, err := t.step(n)
	if err != nil {
		return 0, err
	}
	misses, err := t.plan.grader.misses(ctx, s, a.Output, b)
	return bits(misses) | b.broken, t.sampler.scored(ctx, err)
}

// followUp says whether a difference that the gate confirmed at a step is harm.
func (t *trial) followUp(ctx context.Context, n int, f *gate.Finding[reply]) (followUp, error) {
	s, err := t.step(n)
	if err != nil {
		return followUp{}, err
	}
	return t.unit.followUp(ctx, s, f)
}

func shownSample(d gate.Draw, s step, answer gate.Answer[reply]) result.Sample {
	shown := result.Sample{
		Step: s.index + 1, Side: string(d.Side), Stage: string(d.Stage), N: d.N,
		Prompt: unique.Make(s.request(d.Side).Prompt()).Value(), Answer: result.AnswerOf(answer.Value.Output),
	}
	for missed := answer.Missed; missed != 0; {
		aspect := aspectOf(missed)
		shown.Missed = append(shown.Missed, string(aspect))
		missed &^= cmp.Or(bit(aspect), missed) // the expect rules come last, and are named once
	}
	return shown
}
