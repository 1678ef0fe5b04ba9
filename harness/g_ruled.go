package harness

import (
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/expect"
	"github.com/goldtape/goldtape/internal/wire"
)

// A ruledTrace judges single answers against a trace's rules.
type ruledTrace struct {
	*expectations
	trace  *corpus.Trace
	golden expect.Run
	// final means that the run is taken to end at the failing step, so that what must
	// happen must happen there. It is set only if nothing else tells the failure from a fix.
	final bool
}

// ruled returns nil for a trace that has no rules.
func (e *expectations) ruled(t *corpus.Trace) *ruledTrace {
	if !e.apply(t) {
		return nil
	}
	r := &ruledTrace{expectations: e, trace: t, golden: e.runOf(t)}
	r.final = t.FailsAt > 0 && len(r.brokenByGolden(t.FailsAt-1)) == 0
	return r
}

// brokenByGolden returns the rules that a step's own golden breaks.
func (r *ruledTrace) brokenByGolden(index int) []brokenRule {
	if r == nil {
		return nil
	}
	return r.brokenBy(index, r.golden.Steps[index], r.trace.Steps[index].Response.Usage)
}

// brokenBy returns the rules that one answer breaks, after the golden's earlier steps.
// An answer with a call leaves the run open. One without ends its turn, and the golden's
// later turns may still do what must be done.
func (r *ruledTrace) brokenBy(index int, out corpus.Output, usage wire.Usage) []brokenRule {
	if r == nil {
		return nil
	}
	steps, recorded := r.golden.Steps, r.trace.Steps[index].Response.Usage
	failing := index+1 == r.trace.FailsAt
	sofar := expect.Run{
		Steps: append(steps[:index:index], out), From: index, Open: len(out.Calls) > 0 && (!failing || !r.final),
		Tokens: r.golden.Tokens - recorded.Input - recorded.Output + usage.Input + usage.Output,
	}
	ended := sofar
	if end := slices.IndexFunc(steps[index:], func(s corpus.Output) bool { return len(s.Calls) == 0 }); end >= 0 && !sofar.Open && !failing {
		ended.Steps = slices.Concat(sofar.Steps, steps[index+end+1:])
	}
	return r.check(r.trace, func(rule expectation) expect.Run {
		switch {
		case rule.Step == index+1:
			return rule.atStep(sofar.Steps, usage)
		case rule.Step > 0:
			return expect.Run{}
		case rule.eventual():
			return ended
		}
		return sofar
	})
}
