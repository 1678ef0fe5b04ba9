package grade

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

// A Reply is a sample as the gate holds it. Its tools have their new names.
type Reply struct {
	corpus.Output
	// Invalid holds its faults against the schemas of the request that it answers, and
	// against the expect rules, whose bits are in broken.
	Invalid []scorers.Miss
	Broken  gate.Aspects
	// Strayed is the read or effect at which a whole run left the tape, and so came to no outcome.
	Strayed *tape.Off
	// Accepted holds a whole run's further right outcome: the golden's, with the accepted answers that the run gave.
	Accepted []corpus.Output
	Usage    wire.Usage
}

// Breaks holds a broken rule against the reply.
func (r *Reply) Breaks(b BrokenRule) {
	r.Invalid = append(r.Invalid, b.Miss)
	r.Broken |= 1 << min(firstRuleBit+b.Rule, 63)
}

// A Grader says whether an answer or an outcome is right, under one config's rules.
type Grader struct {
	Comparer *scorers.Comparer
	Expect   *Expectations
	Outcomes *Outcomes
	// byWords means that the text scorer compares words, and does not read their meaning.
	byWords bool
}

// New takes the comparer that was made from the config.
func New(c *config.Config, comparer *scorers.Comparer) (*Grader, error) {
	expect, err := NewExpectations(c)
	return &Grader{comparer, expect, newOutcomes(c, comparer), c.Text.Scorer == "strict" || c.Text.Scorer == "tolerance"}, err
}

// Notes returns what the scorers have to say of the rules that they applied.
func (g *Grader) Notes() []string {
	return slices.Concat(g.Comparer.Notes(), g.Expect.comparer.Notes())
}

// Read makes a reply of the response to a side's request for a step.
func (g *Grader) Read(s Step, side gate.Side, response corpus.Response) Reply {
	r := g.Validated(s, side, s.Request(side), response)
	for _, b := range s.Rules.brokenBy(s.Index, r.Output, response.Usage) {
		r.Breaks(b)
	}
	return r
}

// Validated is Read for any request from a step on, and leaves out the expect rules.
func (g *Grader) Validated(s Step, side gate.Side, request corpus.Request, response corpus.Response) Reply {
	r := Reply{Output: request.API.Output(response.Messages), Usage: response.Usage}
	r.Invalid = g.Comparer.Validate(request, r.Output)
	// A schema that the golden itself broke is not one that the team holds the model to.
	if len(r.Invalid) > 0 && (s.Failing() || len(g.Comparer.Validate(s.Golden().Request, s.Golden().Output())) > 0) {
		r.Invalid = nil
	}
	if rename := s.Side(side).Rename; rename != nil {
		r.Output = rename(r.Output, s.Golden())
	}
	return r
}

// GoldenOutput returns the recorded answer, with its tools under their present names.
func (g *Grader) GoldenOutput(s Step) corpus.Output {
	if s.Whole {
		return AnswerOfOutcome(g.Outcomes.OfTrace(s.Trace))
	}
	return change.Renamed(s.Golden().Output(), g.Outcomes.Renames)
}

// GoldenOutputs returns the golden and the further answers that were accepted for it.
func (g *Grader) GoldenOutputs(s Step) []corpus.Output {
	outputs := []corpus.Output{g.GoldenOutput(s)}
	if s.Whole {
		return outputs
	}
	for _, messages := range s.Golden().Accepted {
		outputs = append(outputs, change.Renamed(s.Golden().Request.API.Output(messages), g.Outcomes.Renames))
	}
	return outputs
}

// Missed returns the aspects in which a reply differs from the right answer nearest to it.
func (g *Grader) Missed(ctx context.Context, s Step, got Reply) (gate.Aspects, error) {
	misses, err := g.Nearest(ctx, s, got, ^gate.Aspects(0))
	if err != nil {
		return 0, err
	}
	return Bits(misses) | got.Broken, nil
}

// Nearest returns the misses, in some aspects, against the right answer that has the mildest.
// Answers are not mixed: one's write with another's text was never approved.
func (g *Grader) Nearest(ctx context.Context, s Step, got Reply, in gate.Aspects) (least []scorers.Miss, _ error) {
	for i, want := range append(g.GoldenOutputs(s), got.Accepted...) {
		misses, err := g.Misses(ctx, s, want, got)
		misses = MissesWithin(misses, in)
		if err != nil || len(misses) == 0 {
			return nil, err
		}
		if i == 0 || milder(Bits(misses), Bits(least)) {
			least = misses
		}
	}
	return least, nil
}

// MissesWithin keeps the misses in some aspects. Broken expect rules are in none.
func MissesWithin(misses []scorers.Miss, in gate.Aspects) []scorers.Miss {
	return slices.DeleteFunc(misses, func(m scorers.Miss) bool { return Bit(m.Aspect)&in == 0 })
}

// Misses returns all that is wrong with a reply, if want is the right answer.
func (g *Grader) Misses(ctx context.Context, s Step, want corpus.Output, got Reply) ([]scorers.Miss, error) {
	if s.Failing() || got.Strayed != nil {
		return slices.Clone(got.Invalid), nil
	}
	misses, err := g.Comparer.Compare(ctx, s.Request(gate.Candidate), want, got.Output)
	return append(misses, got.Invalid...), err
}
