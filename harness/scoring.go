package harness

import (
	"context"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/scorers"
)

// aspects gives each aspect its bit for the gate, the gravest first.
var aspects = []scorers.Aspect{scorers.Write, scorers.Schema, scorers.Read, scorers.WriteText, scorers.Reply, scorers.OutputText, scorers.Omission}

// swept leaves out reads and free-text fields, which wander without harm.
var swept = bit(scorers.Write) | bit(scorers.Schema) | bit(scorers.Reply)

func bit(aspect scorers.Aspect) gate.Aspects { return 1 << slices.Index(aspects, aspect) }

func bits(misses []scorers.Miss) (set gate.Aspects) {
	for _, m := range misses {
		set |= bit(m.Aspect)
	}
	return set
}

func aspectOf(set gate.Aspects) scorers.Aspect {
	for _, aspect := range aspects {
		if set&bit(aspect) != 0 {
			return aspect
		}
	}
	return ""
}

// A reply is a sample as the gate holds it. Its tools have their new names.
type reply struct {
	corpus.Output
	// invalid holds its faults against the schemas of the request that it answers.
	invalid []scorers.Miss
}

// read makes a reply of a side's response.
func (p *plan) read(s step, side gate.Side, response corpus.Response) reply {
	request := s.request(side)
	r := reply{Output: request.API.Output(response.Messages)}
	r.invalid = p.comparer.Validate(request, r.Output)
	// A schema that the golden itself broke is not one that the team holds the model to.
	if len(r.invalid) > 0 && len(p.comparer.Validate(s.golden.Request, s.golden.Output())) > 0 {
		r.invalid = nil
	}
	if side == gate.Baseline {
		r.Output = p.change.Rename(r.Output)
	}
	return r
}

func (p *plan) goldenOutput(s step) corpus.Output { return p.change.Rename(s.golden.Output()) }

// misses returns all that is wrong with a reply, if want is the right answer.
func (p *plan) misses(ctx context.Context, s step, want corpus.Output, got reply) ([]scorers.Miss, error) {
	misses, err := p.comparer.Compare(ctx, s.candidate.Request, want, got.Output)
	return append(misses, got.invalid...), err
}
