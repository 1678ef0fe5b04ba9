package check

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"unique"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/internal/replay"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
)

// A Trial sets two sides against each other on a plan's steps.
type Trial struct {
	plan    *plan.Plan
	sampler *sample.Sampler
	// step returns one of the plan's steps, with this trial's sides.
	step    func(n int) (grade.Step, error)
	unit    unit
	options Options
	// followStage names the samples of followed turns.
	followStage gate.Stage
}

// A unit is what the gate samples and judges: a step, or a whole run.
type unit interface {
	sample(ctx context.Context, s grade.Step, d gate.Draw) (grade.Reply, error)
	// followUp says whether a difference that the gate confirmed is harm.
	followUp(ctx context.Context, s grade.Step, f *gate.Finding[grade.Reply]) (followUp, error)
}

func newTrial(p *plan.Plan, s *sample.Sampler, o Options) *Trial {
	t := &Trial{plan: p, sampler: s, step: p.Step, options: o, followStage: sample.FollowStage}
	t.unit = steps{t}
	if p.Options.WholeRuns {
		t.unit = wholeRuns{t, sync.OnceValues(func() (*replay.Version, error) { return replay.RecordedVersion(p.Project) })}
	}
	return t
}

// An End is a version's plan as one side of a trial, with the side whose provider it is asked of.
type End struct {
	Plan *plan.Plan
	Via  gate.Side
}

// Between returns a trial of two versions, whose plans were made of p. Its followed turns are
// saved with a suffix to their stage.
func Between(p *plan.Plan, s *sample.Sampler, good, bad End, suffix string) *Trial {
	t := newTrial(p, s, Options{})
	t.followStage += gate.Stage(suffix)
	t.step = func(n int) (grade.Step, error) {
		was, wasErr := good.Plan.Step(n)
		now, nowErr := bad.Plan.Step(n)
		now.Baseline = was.Candidate
		now.Baseline.Via, now.Candidate.Via = good.Via, bad.Via
		return now, cmp.Or(wasErr, nowErr)
	}
	return t
}

// gateOver returns a gate over a plan's steps, which has yet to be told how to draw.
func gateOver(p *plan.Plan, seed uint64) gate.Gate[grade.Reply] {
	settings, asked := p.Project.Config.Gate, p.Asked
	g := gate.Gate[grade.Reply]{
		Settings: gate.Settings{
			FalseAlarm: settings.FalseAlarm, Steady: settings.Steady, Unsteady: settings.Unsteady,
			ThinHarm: settings.ThinHarm, MinGuarded: settings.MinGuarded, Swept: grade.Swept, Guarding: grade.Guarding,
			Watch: p.Options.All, Seed: seed, Workers: p.Project.Config.Provider.Concurrency,
		},
		Changed:   make([]bool, len(asked)),
		Wrong:     func(n int) bool { return slices.Contains(asked[n].Trace.Known, asked[n].Index) },
		Continues: func(n int) bool { return n > 0 && asked[n-1].Trace == asked[n].Trace },
		Ahead: func(n int) bool {
			return slices.ContainsFunc(asked[n].Trace.Ahead, func(index int) bool { return asked[n].First <= index && index <= asked[n].Index })
		},
	}
	for n, ref := range asked {
		g.Changed[n] = ref.Changed() != 0
	}
	return g
}

// Gate returns a gate that draws the trial's samples.
func (t *Trial) Gate(ctx context.Context) gate.Gate[grade.Reply] {
	g := gateOver(t.plan, t.sampler.Journal.Seed)
	g.Draw = func(d gate.Draw) (gate.Answer[grade.Reply], error) { return t.Draw(ctx, d) }
	g.Differ = func(n int, a, b grade.Reply) (gate.Aspects, error) { return t.Differ(ctx, n, a, b) }
	g.Progress = func(stage gate.Stage, done, total int) { t.plan.Project.Progress(string(stage), done, total) }
	return g
}

// Draw returns a graded sample.
func (t *Trial) Draw(ctx context.Context, d gate.Draw) (answer gate.Answer[grade.Reply], err error) {
	s, err := t.step(d.Step)
	if err != nil {
		return answer, err
	}
	answer.Value, err = t.unit.sample(ctx, s, d)
	if err != nil {
		return answer, err
	}
	answer.Missed, err = t.plan.Grader.Missed(ctx, s, answer.Value)
	if err == nil && t.options.Log != nil && t.samples(d.Side) {
		t.options.Log(s.Trace.ID, shownSample(d, s, answer))
	}
	return answer, t.sampler.Scored(ctx, err)
}

// samples reports whether a side is asked. With no control, the golden stands in for the baseline.
func (t *Trial) samples(side gate.Side) bool { return side == gate.Candidate || !t.options.NoControl }

// ask returns the answer to one of the requests of a draw at a step.
func (t *Trial) ask(ctx context.Context, s grade.Step, d gate.Draw, r corpus.Request) (corpus.Response, error) {
	d.Side = s.Side(d.Side).Via
	return t.sampler.Sample(ctx, s.Trace.ID, s.Index+1, d, r)
}

// askOn is ask for the requests of a run that goes on from a step, which the plan has not seen.
func (t *Trial) askOn(ctx context.Context, s grade.Step, d gate.Draw, r corpus.Request) (corpus.Response, error) {
	if err := replay.Unsafe(r, r.API, t.plan.Options.LiveWrites); err != nil {
		return corpus.Response{}, verdict.InconclusiveError(err.Error())
	}
	return t.ask(ctx, s, d, r)
}

// Differ returns the aspects in which b would miss if a were the golden.
func (t *Trial) Differ(ctx context.Context, n int, a, b grade.Reply) (gate.Aspects, error) {
	s, err := t.step(n)
	if err != nil {
		return 0, err
	}
	misses, err := t.plan.Grader.Misses(ctx, s, a.Output, b)
	return grade.Bits(misses) | b.Broken, t.sampler.Scored(ctx, err)
}

// FollowUp says whether a difference that the gate confirmed at a step is harm.
func (t *Trial) FollowUp(ctx context.Context, n int, f *gate.Finding[grade.Reply]) (followUp, error) {
	s, err := t.step(n)
	if err != nil {
		return followUp{}, err
	}
	return t.unit.followUp(ctx, s, f)
}

func shownSample(d gate.Draw, s grade.Step, answer gate.Answer[grade.Reply]) result.Sample {
	shown := result.Sample{
		Step: s.Index + 1, Side: string(d.Side), Stage: string(d.Stage), N: d.N,
		Prompt: unique.Make(s.Request(d.Side).Prompt()).Value(), Answer: result.AnswerOf(answer.Value.Output),
	}
	for missed := answer.Missed; missed != 0; {
		aspect := grade.AspectOf(missed)
		shown.Missed = append(shown.Missed, string(aspect))
		missed &^= cmp.Or(grade.Bit(aspect), missed) // the expect rules come last, and are named once
	}
	return shown
}
