package harness

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/culprit"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
)

// weigh tells harm from a detour as a check does, with the good end as the control. It also
// settles what the search counts as a miss: a harmless detour that an earlier commit
// brought to the same step must not pass for the fault.
func (b *bisection) weigh(ctx context.Context, good, bad *version, s *symptom, novel []gate.Answer[reply]) error {
	answers, err := b.departuresAt(ctx, s.steps[0], s.aspects, novel)
	switch {
	case err != nil:
		return err
	case answers.mostlyWrong():
		s.outright = true
		s.bad.Misses = s.bad.Misses * answers.wrong / max(1, answers.proving)
		return nil
	case answers.gravest == inWords:
		s.Verdict = result.Changed
		return nil
	}
	return b.followEnds(ctx, good, bad, s)
}

func (b *bisection) followEnds(ctx context.Context, good, bad *version, s *symptom) error {
	goodTurn, goodErr := good.turn(s.steps[0])
	badTurn, badErr := bad.turn(s.steps[0])
	err := cmp.Or(goodErr, badErr)
	if err != nil || slices.Contains(badTurn.indexes, badTurn.trace.FailsAt-1) {
		return err // a turn whose golden goes wrong has no outcome to come to
	}
	verdict, after, before, err := followSides(badTurn.runs(ctx, bad.side), goodTurn.runs(ctx, good.side))
	if err != nil {
		return err
	}
	if verdict != result.Regressed {
		s.Verdict = verdict
		return nil
	}
	gap := func(is func(ending) bool) int { return after.count(is) - before.count(is) }
	if s.ends = ending.differs; gap(ending.didWrong) >= gap(ending.differs) {
		s.ends = ending.didWrong
	}
	s.good = culprit.Tally{Samples: len(before), Misses: before.count(s.ends)}
	s.bad = culprit.Tally{Samples: len(after), Misses: after.count(s.ends)}
	return nil
}

// turn is the rest of a step's turn, which makes the version's request from either side.
func (v *version) turn(n int) (*turn, error) {
	t, err := v.turnFrom(n)
	if err == nil && v.side == gate.Baseline {
		asked := *t.start.golden
		asked.Request = t.start.candidate.Request
		t.start.golden = &asked
	}
	return t, err
}
