package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/scorers"
)

// spareSteps is how far a followed turn may go past twice the golden's length.
const spareSteps = 8

// A turn is the rest of a golden's turn, from a step whose difference is followed.
type turn struct {
	*Trial
	start grade.Step
	trace *corpus.Trace
	tape  *tape.Tape
	rules *grade.Outcomes
	// indexes are the golden's steps that belong to it, and golden those steps.
	indexes []int
	golden  []outcome.Step
	// excused holds the expect rules that the golden breaks itself.
	excused []grade.BrokenRule
}

// A FollowedRun is how one followed run came out.
type FollowedRun struct {
	// actionMisses holds wrong or lacking writes, broken schemas and rules, and a missing end.
	// wordMisses holds what is wrong with the last reply.
	actionMisses, wordMisses []scorers.Miss
	// off is set if the run left the tape before doing any wrong.
	off  *tape.Off
	path []corpus.Output
}

// nextInTurn returns the step that is told the results of this one's calls, or -1. It
// passes over sub-agents, which have other names or other conversations.
func nextInTurn(steps []corpus.Step, index int) int {
	s, later := steps[index], steps[index+1:]
	if len(s.Output().Calls) == 0 {
		return -1
	}
	asked := s.Request.Messages
	continues := func(next corpus.Step) bool {
		m := next.Request.Messages
		return len(asked) > 0 && len(m) > len(asked) && s.Request.API.Read(asked[0]).Text == next.Request.API.Read(m[0]).Text
	}
	for _, fits := range []func(corpus.Step) bool{
		func(next corpus.Step) bool { return next.Agent == s.Agent && continues(next) },
		// An agent that trims its history, and then one that hands the conversation on.
		func(next corpus.Step) bool {
			return next.Agent == s.Agent && bytes.Equal(next.Request.Tools, s.Request.Tools)
		},
		continues,
	} {
		if at := slices.IndexFunc(later, fits); at >= 0 {
			return index + 1 + at
		}
	}
	return -1
}

// run plays the turn once, with the model live and the tools on tape. All of its samples
// have the run's number, and so one placebo; their requests tell them apart.
func (t *turn) run(ctx context.Context, side gate.Side, number int) (e FollowedRun, err error) {
	request, player := t.start.Request(side), t.tape.From(t.start.Index+1)
	var steps []outcome.Step
	var asked []corpus.Step
	limit := 2*len(t.golden) + spareSteps
	for e.off == nil {
		if len(steps) == limit {
			e.actionMisses = []scorers.Miss{{Aspect: scorers.Reply, Path: "run", Reason: fmt.Sprintf("the turn has not ended after %d steps", limit)}}
			return e, nil
		}
		response, err := t.ask(ctx, t.start, gate.Draw{Side: side, Stage: t.followStage, N: number}, request)
		if err != nil {
			return e, err
		}
		got := t.plan.Grader.Validated(t.start, side, request, response)
		e.path = append(e.path, got.Output)
		if len(got.Invalid) > 0 {
			e.actionMisses = got.Invalid
			return e, nil
		}
		s := outcome.Step{Request: request, Output: got.Output}
		told, err := e.answer(ctx, player, &s)
		if err != nil {
			return e, t.sampler.Scored(ctx, err)
		}
		steps, asked = append(steps, s), append(asked, corpus.Step{Request: request, Response: response})
		if len(got.Calls) == 0 {
			break
		}
		request = continued(request, response, told)
	}
	e.actionMisses = t.brokenRules(asked, e.off != nil)
	return e, t.sampler.Scored(ctx, t.weigh(ctx, &e, steps))
}

// answer looks up all of a step's calls, and keeps the first that is off the tape.
func (e *FollowedRun) answer(ctx context.Context, player *tape.Player, s *outcome.Step) (told []corpus.ToolResult, err error) {
	s.Results = make([]*corpus.ToolResult, len(s.Output.Calls))
	for k, call := range s.Output.Calls {
		hit, err := player.Result(ctx, call)
		off, isOff := errors.AsType[*tape.Off](err)
		switch {
		case err == nil:
			s.Results[k], told = &hit.ToolResult, append(told, hit.ToolResult)
		case !isOff:
			return nil, err
		case e.off == nil:
			e.off = off
		}
	}
	return told, nil
}

// continued spells the reply one way, whether it is fresh or from a journal, so that the
// next request has one digest.
func continued(r corpus.Request, response corpus.Response, told []corpus.ToolResult) corpus.Request {
	r.Messages = slices.Clip(r.Messages)
	for _, message := range response.Messages {
		if compact, err := jsonx.Compact(message); err == nil {
			message = compact
		}
		r.Messages = append(r.Messages, message)
	}
	r.Messages = append(r.Messages, r.API.ResultMessages(r.API.Output(response.Messages).Calls, told)...)
	return r
}

// weigh holds a run to the golden's outcome. Of one that left the tape, only the writes
// that it did make can be wrong.
func (t *turn) weigh(ctx context.Context, e *FollowedRun, steps []outcome.Step) error {
	golden := slices.Clone(t.golden)
	for i, g := range t.golden {
		for _, s := range steps {
			if len(g.Accepted) == 0 || len(s.Output.Calls) == 0 {
				continue
			}
			nearest, misses, err := t.rules.Nearest(ctx, g, s)
			if err != nil {
				return err
			}
			if len(misses) == 0 {
				golden[i] = nearest
			}
		}
	}
	want, got := t.rules.Of(golden), t.rules.Of(steps)
	// A recording that stops at a call has no last words to hold a run to.
	cut := len(golden[len(golden)-1].Output.Calls) > 0
	if cut || e.off != nil {
		want, got = outcome.Outcome{Writes: want.Writes}, outcome.Outcome{Writes: got.Writes}
	}
	differences, err := t.rules.Compare(ctx, want, got)
	for _, d := range differences {
		switch {
		case d.Tool != "" && (e.off == nil || d.Bad > 0):
			e.actionMisses = append(e.actionMisses, d.Miss)
		case d.Tool == "" && d.Harmful():
			e.wordMisses = append(e.wordMisses, d.Miss)
		}
	}
	if len(e.actionMisses) > 0 || cut && len(differences) == 0 && e.off != nil && t.stopsAt(e.off) {
		e.off = nil
	}
	return err
}

// stopsAt reports whether the recording ends in a call to this tool.
func (t *turn) stopsAt(off *tape.Off) bool {
	last := t.golden[len(t.golden)-1].Output.Calls
	return slices.ContainsFunc(last, func(call corpus.ToolCall) bool {
		return call.Name == off.Name && (t.plan.Grader.Comparer.IsWrite(call.Name) || jsonx.Equal(jsontext.Value(call.Arguments), jsontext.Value(off.Arguments)))
	})
}

// brokenRules puts the run in place of the golden's turn. Rules for later steps are left
// to those steps, since a detour shifts the numbers. An open run may yet do what it must.
func (t *turn) brokenRules(run []corpus.Step, open bool) (misses []scorers.Miss) {
	spliced := *t.trace
	spliced.Steps = slices.Concat(t.trace.Steps[:t.start.Index], run)
	for i := t.start.Index; i < len(t.trace.Steps) && !open; i++ {
		if !slices.Contains(t.indexes, i) {
			spliced.Steps = append(spliced.Steps, t.trace.Steps[i])
		}
	}
	rules := t.plan.Grader.Expect.Of(t.trace)
	for _, b := range grade.NotAmong(t.plan.Grader.Expect.Broken(&spliced), t.excused) {
		if rule := rules[b.Rule]; rule.Step == t.start.Index+1 || rule.Step == 0 && (!open || !rule.Eventual()) {
			misses = append(misses, b.Miss)
		}
	}
	return misses
}

func (tr *Trial) turnFrom(start grade.Step) *turn {
	p, trace := tr.plan, start.Trace
	t := &turn{
		Trial: tr, start: start, trace: trace, tape: tape.New(trace, p.Project.Config, p.Grader.Comparer),
		rules: p.Grader.Outcomes, excused: p.Grader.Expect.Broken(trace),
	}
	all := t.rules.StepsOf(trace)
	for index := start.Index; index >= 0; index = nextInTurn(trace.Steps, index) {
		t.indexes, t.golden = append(t.indexes, index), append(t.golden, all[index])
	}
	return t
}
