package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
)

// A followUp says whether a difference that the gate confirmed is harm.
type followUp struct {
	verdict  result.Verdict
	evidence string
	// answers sums up the step's own answers.
	answers departures
	// followed is set if the rest of the turn was run. If that showed harm, fails says which
	// runs do, and before and after count those of the baseline and the candidate.
	followed      *result.Followed
	fails         func(ending) bool
	before, after gate.Tally
}

// steps is the unit that asks each step with its recorded history.
type steps struct{ *trial }

func (t steps) sample(ctx context.Context, s step, d gate.Draw) (got reply, err error) {
	response := s.golden().Response
	if t.samples(d.Side) {
		if response, err = t.ask(ctx, s, d, s.request(d.Side)); err != nil {
			return got, err
		}
	}
	return t.plan.grader.read(s, d.Side, response), nil
}

func (t steps) followUp(ctx context.Context, s step, f *gate.Finding[reply]) (followUp, error) {
	answers, err := t.plan.grader.departuresAt(ctx, s, f.Aspect, f.Novel)
	switch {
	case err != nil:
		return followUp{}, t.sampler.scored(ctx, err)
	case answers.mostlyWrong():
		return followUp{verdict: result.Regressed, answers: answers}, nil
	case answers.gravest == inWords:
		return followUp{verdict: result.Changed, evidence: "only the words beside the same calls differ"}, nil
	}
	rest := t.turnFrom(s)
	if at := s.trace.FailsAt; slices.Contains(rest.indexes, at-1) {
		return followUp{verdict: result.Regressed, evidence: fmt.Sprintf("not followed, since the golden's turn goes wrong at step %d", at)}, nil
	}
	return rest.judge(ctx)
}

// follower returns a function that runs the rest of a step's turn with the candidate, by the run's number.
func (t *trial) follower(ctx context.Context, n int) (func(number int) (ending, error), error) {
	s, err := t.step(n)
	if err != nil {
		return nil, err
	}
	rest := t.turnFrom(s)
	return func(number int) (ending, error) { return rest.run(ctx, gate.Candidate, number) }, nil
}

// isWrong reports whether an answer to a step is harm as it stands.
func (t *trial) isWrong(ctx context.Context, n int, answer gate.Answer[reply]) (bool, error) {
	s, err := t.step(n)
	if err != nil {
		return false, err
	}
	d, err := t.plan.grader.departureAt(ctx, s, answer)
	return d == wrong, t.sampler.scored(ctx, err)
}
