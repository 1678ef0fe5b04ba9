package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/branch"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/scorers"
)

// wholeRuns is the unit that runs a trace from its first step, with the model live and the tools
// on tape. The run's outcome is the last step's answer, so grading and reports work as for steps.
type wholeRuns struct {
	*trial
	recorded func() (*version, error)
}

func (t wholeRuns) sample(ctx context.Context, s step, d gate.Draw) (got reply, err error) {
	g := t.plan.grader
	if !t.samples(d.Side) {
		return reply{Output: g.goldenOutput(s)}, nil
	}
	v, err := t.version(s, d.Side)
	if err != nil {
		return got, err
	}
	r, err := newRunner(v, s.trace, runOptions{At: "1", LiveWrites: t.plan.options.LiveWrites})
	if err != nil {
		return got, err
	}
	d.Stage = "run-" + d.Stage
	run, withAgent, err := r.run(ctx, func(ctx context.Context, request corpus.Request) (corpus.Response, error) {
		if d.Side == gate.Baseline && !s.atBase && r.agent != nil {
			request = asRecorded(s, request)
		}
		if err := unsafe(request, request.API, t.plan.options.LiveWrites); err != nil {
			return corpus.Response{}, verdict.InconclusiveError(err.Error())
		}
		return t.ask(ctx, s, d, request)
	})
	switch {
	case err != nil:
		return got, err
	case v.agent != nil && d.Side == gate.Candidate && !withAgent:
		// Without the program, the run had the recorded prompt and not the one in its code.
		return got, verdict.InconclusiveError("whole runs of agent.command need hooks, and replies in the recorded API")
	}
	got.Output = answerOfOutcome(g.outcomes.ofTrace(run.Trace))
	for _, made := range run.Trace.Steps {
		got.usage.Input += made.Response.Usage.Input
		got.usage.Output += made.Response.Usage.Output
	}
	off, left := errors.AsType[*tape.Off](run.Err)
	switch {
	// An effect is no part of the outcome, so a run that stopped at one has none yet.
	case left && !slices.ContainsFunc(got.Calls, func(write corpus.ToolCall) bool { return write.Name == off.Name }):
		got.strayed = off
		got.invalid = []scorers.Miss{{Aspect: scorers.Read, Path: off.Name, Candidate: off.Arguments, Rule: "tape", Reason: "the tape has no result for this call"}}
	case errors.Is(run.Err, branch.ErrStepCap):
		got.invalid = []scorers.Miss{{Aspect: scorers.Reply, Path: "run", Rule: "step cap", Reason: run.Err.Error()}}
	case run.Err != nil && !left:
		return got, run.Err
	}
	rules := g.expect.of(s.trace)
	for _, b := range g.expect.broken(run.Trace) {
		if !left || !rules[b.rule].eventual() {
			got.breaks(b)
		}
	}
	return got, nil
}

// version runs the candidate, and a base's baseline, through their programs if those have hooks.
// A recorded baseline runs without one, unless only the program can pass between the trace's agents.
func (t wholeRuns) version(s step, side gate.Side) (*version, error) {
	switch {
	case side == gate.Candidate:
		return t.plan.version, nil
	case s.atBase:
		return t.plan.baseVersion(), nil
	}
	v, err := t.recorded()
	if err == nil && slices.ContainsFunc(s.trace.Steps, func(other corpus.Step) bool { return other.Agent != s.trace.Steps[0].Agent }) {
		v = new(*v)
		v.agent = t.plan.version.agent
	}
	return v, err
}

// asRecorded gives a program's request its recorded prompt, tools, model and parameters back.
func asRecorded(s step, r corpus.Request) corpus.Request {
	if at := slices.IndexFunc(s.candidate.steps, func(c change.Step) bool { return c.Request.Prompt() == r.Prompt() }); at >= 0 {
		recorded := s.trace.Steps[at].Request
		recorded.Messages = r.Messages
		return recorded
	}
	return r
}

// followUp takes back a regression that was only proven to leave the tape.
func (wholeRuns) followUp(_ context.Context, _ step, f *gate.Finding[reply]) (followUp, error) {
	if f.Aspect != bit(scorers.Read) {
		return followUp{verdict: result.Regressed}, nil
	}
	off := f.Example.strayed
	return followUp{verdict: result.Inconclusive, evidence: fmt.Sprintf("the runs leave the tape at %s; add this stub:\n%s", off.Name, off.Stub)}, nil
}
