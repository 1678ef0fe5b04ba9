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
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/scorers"
)

// When whole runs are sampled the trace is the gate's unit. Its last step stands for it,
// with the run's outcome as that step's answer, so scoring and reports work as for steps.

// askWholeRuns replaces the steps to be asked with their traces' last ones.
func (c *check) askWholeRuns() (err error) {
	var traces []stepRef
	for _, ref := range c.asked {
		t := ref.trace
		last := stepRef{t, len(t.changed) - 1}
		if t.failsAt > 0 {
			t.leaveUnchecked(ref.index, errors.New("a failed run has no outcome to aim for; check it without --whole-runs"))
			continue
		}
		if t.changed[last.index] |= t.changed[ref.index]; len(traces) == 0 || traces[len(traces)-1] != last {
			traces = append(traces, last)
		}
	}
	c.asked, c.whole = traces, newOutcomes(c.config, c.comparer)
	if c.baselines != nil {
		named := *c.config
		named.Tools = c.baselines.config.Tools
		c.baselines.runComparer, err = newComparer(&named, c.scoringEnv())
	}
	return err
}

func (p *plan) outcomeAnswer(t *corpus.Trace) corpus.Output {
	return answerOfOutcome(p.whole.ofTrace(t))
}

// drawRun plays a trace from its first step, with the model live and the tools on tape.
func (c *check) drawRun(ctx context.Context, d gate.Draw) (got reply, err error) {
	loaded, err := c.traceOf(c.asked[d.Step])
	if err != nil {
		return got, err
	}
	if c.options.NoControl && d.Side == gate.Baseline {
		return reply{Output: c.outcomeAnswer(loaded.trace)}, nil
	}
	f, err := c.forkerFor(loaded, d)
	if err != nil {
		return got, err
	}
	run, withAgent, err := f.sample(ctx)
	switch {
	case err != nil:
		return got, err
	case c.agent != nil && d.Side == gate.Candidate && !withAgent:
		// Without the program, the run had the recorded prompt and not the one in its code.
		return got, verdict.InconclusiveError("whole runs of agent.command need hooks, and replies in the recorded API")
	}
	got.Output = c.outcomeAnswer(run.Trace)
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
	rules := c.expect.of(loaded.trace)
	for _, b := range c.expect.broken(run.Trace) {
		if !left || !rules[b.rule].eventual() {
			got.breaks(b)
		}
	}
	return got, nil
}

// forkerFor runs the candidate, and a base's baseline, through their programs if those have
// hooks. A recorded baseline runs without one, unless only the program can pass between the
// trace's agents; then each request gets its recorded prompt, tools, model and parameters back.
func (c *check) forkerFor(loaded *loadedTrace, d gate.Draw) (*forker, error) {
	t := loaded.trace
	o := ForkOptions{loaded: c.config, comparer: c.comparer, Parent: t, At: "1", NoSave: true, LiveWrites: c.options.LiveWrites}
	atBase, recorded := d.Side == gate.Baseline && loaded.baselines != nil, d.Side == gate.Baseline && loaded.baselines == nil
	if atBase {
		o.loaded, o.comparer = c.baselines.config, c.baselines.runComparer
	} else if recorded {
		bare := *c.config
		bare.Candidate, o.loaded = config.Candidate{}, &bare
		o.NoAgent = !slices.ContainsFunc(t.Steps, func(s corpus.Step) bool { return s.Agent != t.Steps[0].Agent })
	}
	f, err := newForker(o, c.budget)
	if err != nil {
		return nil, err
	}
	if atBase && f.agent != nil {
		f.agent.Environ = c.baselines.agent.Environ
	}
	d.Stage = "run-" + d.Stage
	f.branches.Ask = func(ctx context.Context, r corpus.Request) (corpus.Response, error) {
		if recorded && f.agent != nil {
			r = loaded.asRecorded(r)
		}
		if err := f.unsafe(step{golden: &corpus.Step{Request: r}, candidate: &change.Step{Request: r}}); err != nil {
			return corpus.Response{}, verdict.InconclusiveError(err.Error())
		}
		return c.sampler.sample(ctx, c.asked[d.Step], d, r)
	}
	return f, nil
}

func (t *loadedTrace) asRecorded(r corpus.Request) corpus.Request {
	if at := slices.IndexFunc(t.candidates, func(s change.Step) bool { return s.Request.Prompt() == r.Prompt() }); at >= 0 {
		recorded := t.trace.Steps[at].Request
		recorded.Messages = r.Messages
		return recorded
	}
	return r
}

// settleRuns takes back a regression that was only proven to leave the tape.
func (c *check) settleRuns(findings map[int]*gate.Finding[reply]) {
	c.sequels = map[int]sequel{}
	for n, f := range findings {
		if f.Verdict == gate.Regressed && f.Aspect == bit(scorers.Read) {
			off := f.Example.strayed
			c.sequels[n] = sequel{verdict: result.Inconclusive, evidence: fmt.Sprintf("the runs leave the tape at %s; add this stub:\n%s", off.Name, off.Stub)}
		}
	}
}
