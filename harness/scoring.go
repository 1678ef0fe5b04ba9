package harness

import (
	"context"
	mathbits "math/bits"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/scorers"
)

// aspects gives each aspect its bit for the gate, the gravest first.
var aspects = []scorers.Aspect{scorers.Write, scorers.Schema, scorers.Read, scorers.WriteText, scorers.Reply, scorers.OutputText, scorers.Omission}

// Each expect rule of a trace has a bit of its own above those; the last is shared.
const (
	firstRuleBit = 8
	ruleBits     = ^gate.Aspects(1<<firstRuleBit - 1)
)

var (
	// swept leaves out reads, free-text fields and omissions, which wander without harm.
	swept = bit(scorers.Write) | bit(scorers.Schema) | bit(scorers.Reply) | ruleBits
	// guarding is what the baseline must get right to count as matching its golden. Two
	// good replies seldom mention the same details, and a golden may itself break a rule.
	guarding = ^(bit(scorers.Omission) | ruleBits)
)

func bit(aspect scorers.Aspect) gate.Aspects {
	if aspect == scorers.Expected {
		return 0 // which rule it was, only the reply knows
	}
	return 1 << slices.Index(aspects, aspect)
}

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
	if set != 0 {
		return scorers.Expected
	}
	return ""
}

// A reply is a sample as the gate holds it. Its tools have their new names.
type reply struct {
	corpus.Output
	// invalid holds its faults against the schemas of the request that it answers, and
	// against the expect rules, whose bits are in broken.
	invalid []scorers.Miss
	broken  gate.Aspects
	// strayed is the read or effect at which a whole run left the tape, and so came to no outcome.
	strayed *tape.Off
}

// read makes a reply of a side's response.
func (p *plan) read(s step, side gate.Side, response corpus.Response) reply {
	request := s.request(side)
	r := reply{Output: request.API.Output(response.Messages)}
	r.invalid = p.comparer.Validate(request, r.Output)
	// A schema that the golden itself broke is not one that the team holds the model to.
	if len(r.invalid) > 0 && (s.failing || len(p.comparer.Validate(s.golden.Request, s.golden.Output())) > 0) {
		r.invalid = nil
	}
	if side == gate.Baseline {
		if s.baseline != nil {
			r.Output = p.baselines.change.Unrename(r.Output, s.golden)
		}
		r.Output = p.change.Rename(r.Output)
	}
	for _, b := range s.rules.brokenBy(s.index, r.Output, response.Usage) {
		r.breaks(b)
	}
	return r
}

func (r *reply) breaks(b brokenRule) {
	r.invalid = append(r.invalid, b.miss)
	r.broken |= 1 << min(firstRuleBit+b.rule, 63)
}

func (p *plan) goldenOutput(s step) corpus.Output {
	if p.whole != nil {
		return p.outcomeAnswer(s.trace)
	}
	return p.change.Rename(s.golden.Output())
}

// goldenOutputs returns the golden and the further answers that were accepted for it.
func (p *plan) goldenOutputs(s step) []corpus.Output {
	outputs := []corpus.Output{p.goldenOutput(s)}
	if p.whole != nil {
		return outputs
	}
	for _, messages := range s.golden.Accepted {
		outputs = append(outputs, p.change.Rename(s.golden.Request.API.Output(messages)))
	}
	return outputs
}

// missed scores a reply against the right answer that it is nearest to. Answers are
// not mixed: one's write with another's text was never approved.
func (p *plan) missed(ctx context.Context, s step, got reply) (gate.Aspects, error) {
	least := ^gate.Aspects(0)
	for _, want := range p.goldenOutputs(s) {
		misses, err := p.misses(ctx, s, want, got)
		if err != nil {
			return 0, err
		}
		// The gravest aspects have the lowest bits.
		if set := bits(misses); mathbits.Reverse64(uint64(set)) < mathbits.Reverse64(uint64(least)) {
			least = set
		}
		if least == 0 {
			break
		}
	}
	return least | got.broken, nil
}

// misses returns all that is wrong with a reply, if want is the right answer.
func (p *plan) misses(ctx context.Context, s step, want corpus.Output, got reply) ([]scorers.Miss, error) {
	if s.failing || got.strayed != nil {
		return slices.Clone(got.invalid), nil
	}
	misses, err := p.comparer.Compare(ctx, s.candidate.Request, want, got.Output)
	return append(misses, got.invalid...), err
}
