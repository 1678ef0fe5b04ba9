package harness

import (
	"context"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

// A reply is a sample as the gate holds it. Its tools have their new names.
type reply struct {
	corpus.Output
	// invalid holds its faults against the schemas of the request that it answers, and
	// against the expect rules, whose bits are in broken.
	invalid []scorers.Miss
	broken  gate.Aspects
	// strayed is the read or effect at which a whole run left the tape, and so came to no outcome.
	strayed *tape.Off
	usage   wire.Usage
}

// breaks holds a broken rule against the reply.
func (r *reply) breaks(b brokenRule) {
	r.invalid = append(r.invalid, b.miss)
	r.broken |= 1 << min(firstRuleBit+b.rule, 63)
}

// A grader says whether an answer or an outcome is right, under one config's rules.
type grader struct {
	comparer *scorers.Comparer
	expect   *expectations
	outcomes *outcomes
	// byWords means that the text scorer compares words, and does not read their meaning.
	byWords bool
}

// newGrader takes the comparer that was made from the config.
func newGrader(c *config.Config, comparer *scorers.Comparer) (*grader, error) {
	expect, err := newExpectations(c)
	return &grader{comparer, expect, newOutcomes(c, comparer), c.Text.Scorer == "strict" || c.Text.Scorer == "tolerance"}, err
}

// notes returns what the scorers have to say of the rules that they applied.
func (g *grader) notes() []string {
	return slices.Concat(g.comparer.Notes(), g.expect.comparer.Notes())
}

// read makes a reply of the response to a side's request for a step.
func (g *grader) read(s step, side gate.Side, response corpus.Response) reply {
	r := g.validated(s, side, s.request(side), response)
	for _, b := range s.rules.brokenBy(s.index, r.Output, response.Usage) {
		r.breaks(b)
	}
	return r
}

// validated is Read for any request from a step on, and leaves out the expect rules.
func (g *grader) validated(s step, side gate.Side, request corpus.Request, response corpus.Response) reply {
	r := reply{Output: request.API.Output(response.Messages), usage: response.Usage}
	r.invalid = g.comparer.Validate(request, r.Output)
	// A schema that the golden itself broke is not one that the team holds the model to.
	if len(r.invalid) > 0 && (s.failing() || len(g.comparer.Validate(s.golden().Request, s.golden().Output())) > 0) {
		r.invalid = nil
	}
	if rename := s.side(side).rename; rename != nil {
		r.Output = rename(r.Output, s.golden())
	}
	return r
}

// goldenOutput returns the recorded answer, with its tools under their present names.
func (g *grader) goldenOutput(s step) corpus.Output {
	if s.whole {
		return answerOfOutcome(g.outcomes.ofTrace(s.trace))
	}
	return change.Renamed(s.golden().Output(), g.outcomes.renames)
}

// goldenOutputs returns the golden and the further answers that were accepted for it.
func (g *grader) goldenOutputs(s step) []corpus.Output {
	outputs := []corpus.Output{g.goldenOutput(s)}
	if s.whole {
		return outputs
	}
	for _, messages := range s.golden().Accepted {
		outputs = append(outputs, change.Renamed(s.golden().Request.API.Output(messages), g.outcomes.renames))
	}
	return outputs
}

// missed returns the aspects in which a reply differs from the right answer nearest to it.
func (g *grader) missed(ctx context.Context, s step, got reply) (gate.Aspects, error) {
	misses, err := g.nearest(ctx, s, got, ^gate.Aspects(0))
	if err != nil {
		return 0, err
	}
	return bits(misses) | got.broken, nil
}

// nearest returns the misses, in some aspects, against the right answer that has the mildest.
// Answers are not mixed: one's write with another's text was never approved.
func (g *grader) nearest(ctx context.Context, s step, got reply, in gate.Aspects) (least []scorers.Miss, _ error) {
	for i, want := range g.goldenOutputs(s) {
		misses, err := g.misses(ctx, s, want, got)
		misses = missesWithin(misses, in)
		if err != nil || len(misses) == 0 {
			return nil, err
		}
		if i == 0 || milder(bits(misses), bits(least)) {
			least = misses
		}
	}
	return least, nil
}

// missesWithin keeps the misses in some aspects. Broken expect rules are in none.
func missesWithin(misses []scorers.Miss, in gate.Aspects) []scorers.Miss {
	return slices.DeleteFunc(misses, func(m scorers.Miss) bool { return bit(m.Aspect)&in == 0 })
}

// misses returns all that is wrong with a reply, if want is the right answer.
func (g *grader) misses(ctx context.Context, s step, want corpus.Output, got reply) ([]scorers.Miss, error) {
	if s.failing() || got.strayed != nil {
		return slices.Clone(got.invalid), nil
	}
	misses, err := g.comparer.Compare(ctx, s.request(gate.Candidate), want, got.Output)
	return append(misses, got.invalid...), err
}
