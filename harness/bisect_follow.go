package harness

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/culprit"
	"github.com/goldtape/goldtape/harness/internal/gate"
)

// weigh tells harm from a detour as a check does, with the good end as the control. It also
// settles what the search counts as a miss: a harmless detour that an earlier commit
// brought to the same step must not pass for the fault.
func (b *bisection) weigh(ctx context.Context, good, bad *version, s *symptom, novel []gate.Answer[reply]) error {
	var proving, outright int
	gravest := inWords
	for _, answer := range novel {
		d, err := b.departureAt(ctx, s.steps[0], answer)
		if err != nil {
			return err
		}
		if gravest = max(gravest, d); answer.Missed&s.aspects != 0 {
			if proving++; d == wrong {
				outright++
			}
		}
	}
	switch {
	case 2*outright >= proving:
		s.outright = true
		s.bad.Misses = s.bad.Misses * outright / max(1, proving)
		return nil
	case gravest == inWords:
		s.Verdict = Changed
		return nil
	}
	return b.followEnds(ctx, good, bad, s)
}

func (b *bisection) departureAt(ctx context.Context, n int, answer gate.Answer[reply]) (departure, error) {
	s, err := b.step(n)
	if err != nil {
		return wrong, err
	}
	d, err := b.departure(ctx, s, answer)
	return d, b.sampler.scored(ctx, err)
}

func (b *bisection) followEnds(ctx context.Context, good, bad *version, s *symptom) error {
	goodTurn, goodErr := good.turn(s.steps[0])
	badTurn, badErr := bad.turn(s.steps[0])
	err := cmp.Or(goodErr, badErr)
	if err != nil || slices.Contains(badTurn.indexes, badTurn.trace.FailsAt-1) {
		return err // a turn whose golden goes wrong has no outcome to come to
	}
	var before, after endings
	var verdict Verdict
	for n := followBatch; verdict == ""; n += followBatch {
		if after, err = badTurn.more(ctx, bad.side, after, n); err != nil {
			return err
		}
		control := make(endings, n)
		if after.count(ending.same) < n && after.count(ending.leftTape) < n {
			if before, err = goodTurn.more(ctx, good.side, before, n); err != nil {
				return err
			}
			control = before
		}
		verdict = weighEndings(after, control)
	}
	if verdict != Regressed {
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
