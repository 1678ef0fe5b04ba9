package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/replay"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/scorers"
)

// wholeRuns is the unit that runs a trace from its first step, with the model live and the tools
// on tape. The run's outcome is the last step's answer, so grading and reports work as for steps.
type wholeRuns struct {
	*Trial
	recorded func() (*replay.Version, error)
}

func (t wholeRuns) sample(ctx context.Context, s grade.Step, d gate.Draw) (got grade.Reply, err error) {
	g := t.plan.Grader
	if !t.samples(d.Side) {
		return grade.Reply{Answer: g.GoldenAnswer(s)}, nil
	}
	v, err := t.version(s, d.Side)
	if err != nil {
		return got, err
	}
	r, err := replay.NewRunner(v, s.Trace, replay.RunOptions{At: "1", LiveWrites: t.plan.Options.LiveWrites})
	if err != nil {
		return got, err
	}
	d.Stage = "run-" + d.Stage
	run, withAgent, err := r.Run(ctx, func(ctx context.Context, request corpus.Request) (corpus.Response, error) {
		if d.Side == gate.Baseline && !s.AtBase && r.Agent != nil {
			request = asRecorded(s, request)
		}
		return t.askOn(ctx, s, d, request)
	})
	switch {
	case err != nil:
		return got, err
	case v.Agent != nil && d.Side == gate.Candidate && !withAgent:
		// Without the program, the run had the recorded prompt and not the one in its code.
		return got, verdict.InconclusiveError("whole runs of agent.command need hooks, and replies in the recorded API")
	}
	if n := len(run.Trace.Steps); n > 0 {
		got.Answer = scorers.ReadAnswer(run.Trace.Steps[n-1].Request, run.Trace.Steps[n-1].Response)
	}
	got.Output = grade.AnswerOfOutcome(g.Outcomes.OfTrace(run.Trace))
	accepting, err := g.Outcomes.Accepting(ctx, g.Outcomes.StepsOf(s.Trace), g.Outcomes.StepsOf(run.Trace))
	if err != nil {
		return got, t.sampler.Scored(ctx, err)
	}
	if accepting != nil {
		got.Accepted = []corpus.Output{grade.AnswerOfOutcome(g.Outcomes.Of(accepting))}
	}
	var handoffs []scorers.Miss
	for _, made := range run.Trace.Steps {
		handoffs = append(handoffs, g.WrongHandoffs(s.Trace, change.Renamed(made.Output(), g.Outcomes.Renames))...)
		got.Usage.Input += made.Response.Usage.Input
		got.Usage.Output += made.Response.Usage.Output
	}
	off, left := errors.AsType[*tape.Off](run.Err)
	switch {
	case len(handoffs) > 0:
		got.Invalid = handoffs
		// An effect is no part of the outcome, so a run that stopped at one has none yet.
	case left && !slices.ContainsFunc(got.Calls, func(write corpus.ToolCall) bool { return write.Name == off.Name }):
		got.Strayed = off
		got.Invalid = []scorers.Miss{{Aspect: scorers.Read, Path: off.Name, Candidate: off.Arguments, Rule: "tape", Reason: "the tape has no result for this call"}}
	case errors.Is(run.Err, replay.ErrStepCap):
		got.Invalid = []scorers.Miss{{Aspect: scorers.Reply, Path: "run", Rule: "step cap", Reason: run.Err.Error()}}
	case run.Err != nil && !left:
		return got, run.Err
	}
	rules := g.Expect.Of(s.Trace)
	for _, b := range g.Expect.Broken(run.Trace) {
		if !left || !rules[b.Rule].Eventual() {
			got.Breaks(b)
		}
	}
	return got, nil
}

// version runs the candidate, and a base's baseline, through their programs if those have hooks.
// A recorded baseline runs without one, unless only the program can pass between the trace's agents.
func (t wholeRuns) version(s grade.Step, side gate.Side) (*replay.Version, error) {
	switch {
	case side == gate.Candidate:
		return t.plan.Version, nil
	case s.AtBase:
		return t.plan.BaseVersion(), nil
	}
	v, err := t.recorded()
	if err == nil && slices.ContainsFunc(s.Trace.Steps, func(other corpus.Step) bool { return other.Agent != s.Trace.Steps[0].Agent }) {
		v = new(*v)
		v.Agent = t.plan.Version.Agent
	}
	return v, err
}

// asRecorded gives a program's request its recorded prompt, tools, model and parameters back.
func asRecorded(s grade.Step, r corpus.Request) corpus.Request {
	if at := slices.IndexFunc(s.Candidate.Steps, func(c change.Step) bool { return c.Request.Prompt() == r.Prompt() }); at >= 0 {
		recorded := s.Trace.Steps[at].Request
		recorded.Messages = r.Messages
		return recorded
	}
	return r
}

func (wholeRuns) known(grade.Step) []grade.Reply { return nil }

func (wholeRuns) fails(_ context.Context, _ grade.Step, f *gate.Finding[grade.Reply]) bool {
	return f.Aspect != grade.Bit(scorers.Read)
}

// followUp takes back a regression that was only proven to leave the tape.
func (wholeRuns) followUp(_ context.Context, _ grade.Step, f *gate.Finding[grade.Reply]) (followUp, error) {
	if f.Aspect != grade.Bit(scorers.Read) {
		return followUp{Verdict: result.Regressed}, nil
	}
	off := f.Example.Strayed
	return followUp{Verdict: result.Inconclusive, evidence: fmt.Sprintf("the runs leave the tape at %s; add this stub:\n%s", off.Name, off.Stub)}, nil
}
