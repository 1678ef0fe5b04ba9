package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/result"
)

// A followUp says whether a difference that the gate confirmed is harm.
type followUp struct {
	Verdict  result.Verdict
	evidence string
	// Answers sums up the step's own answers.
	Answers grade.Departures
	// Followed is set if the rest of the turn was run. If that showed harm, fails says which
	// runs do, and before and after count those of the baseline and the candidate.
	Followed      *result.Followed
	Fails         func(FollowedRun) bool
	Before, After gate.Tally
}

// steps is the unit that asks each step with its recorded history.
type steps struct{ *Trial }

func (t steps) sample(ctx context.Context, s grade.Step, d gate.Draw) (got grade.Reply, err error) {
	response := s.Golden().Response
	switch {
	case !t.samples(d.Side):
	case d.Side == gate.Baseline && t.remembers:
		response, err = t.sampler.Baseline(ctx, s.Trace, s.Index+1, d, s.Request(d.Side))
	default:
		response, err = t.ask(ctx, s, d, s.Request(d.Side))
	}
	if err != nil {
		return got, err
	}
	return t.plan.Grader.Read(s, d.Side, response), nil
}

func (t steps) known(s grade.Step) (replies []grade.Reply) {
	if !t.remembers {
		return nil
	}
	for _, response := range t.sampler.Recall(s.Trace, s.Index+1, s.Request(gate.Baseline)) {
		replies = append(replies, t.plan.Grader.Read(s, gate.Baseline, response))
	}
	return replies
}

func (t steps) fails(ctx context.Context, s grade.Step, f *gate.Finding[grade.Reply]) bool {
	answers, err := t.plan.Grader.DeparturesAt(ctx, s, f.Aspect, f.Novel)
	return err == nil && answers.MostlyWrong()
}

func (t steps) followUp(ctx context.Context, s grade.Step, f *gate.Finding[grade.Reply]) (followUp, error) {
	answers, err := t.plan.Grader.DeparturesAt(ctx, s, f.Aspect, f.Novel)
	switch {
	case err != nil:
		return followUp{}, t.sampler.Scored(ctx, err)
	case answers.MostlyWrong():
		return followUp{Verdict: result.Regressed, Answers: answers}, nil
	case answers.Gravest == grade.InWords:
		return followUp{Verdict: result.Changed, evidence: "only the words beside the same calls differ"}, nil
	}
	rest, err := t.turnFrom(s)
	if err != nil {
		return followUp{}, err
	}
	if at := s.Trace.FailsAt; slices.Contains(rest.indexes, at-1) {
		return followUp{Verdict: result.Regressed, evidence: fmt.Sprintf("not followed, since the golden's turn goes wrong at step %d", at)}, nil
	}
	return rest.judge(ctx)
}

// Follower returns a function that runs the rest of a step's turn with the candidate, by the run's number.
func (t *Trial) Follower(ctx context.Context, n int) (func(number int) (FollowedRun, error), error) {
	s, err := t.step(n)
	if err != nil {
		return nil, err
	}
	rest, err := t.turnFrom(s)
	return func(number int) (FollowedRun, error) { return rest.run(ctx, gate.Candidate, number) }, err
}

// IsWrong reports whether an answer to a step is harm as it stands.
func (t *Trial) IsWrong(ctx context.Context, n int, answer gate.Answer[grade.Reply]) (bool, error) {
	s, err := t.step(n)
	if err != nil {
		return false, err
	}
	d, err := t.plan.Grader.DepartureAt(ctx, s, answer)
	return d == grade.Wrong, t.sampler.Scored(ctx, err)
}
