package gate

import "slices"

const (
	// smallestGroup is the fewest steps that are proven together.
	smallestGroup = 4
	// A member is named once it has missed in groupPairs fresh pairs, and its baseline has matched in
	// those and twice more. With the samples that made it a member, that is five of each side. Among 400
	// steps as noisy as a hosted model's, one passes for broken in one run of 25.
	groupPairs = 3
)

// groups proves at once a difference that many steps share. If that fails the run, the steps
// whose samples are mixed get no closer look.
func (r *run[A]) groups(missed []*inquiry[A], bound float64) {
	missed = slices.DeleteFunc(slices.Clone(missed), func(q *inquiry[A]) bool { return q.err != nil })
	byAspect := map[Aspects][]*inquiry[A]{}
	var aspects Aspects
	for _, q := range missed {
		if aspect := q.steady.lowest(); aspect&^r.mild() != 0 || aspect != 0 && novelIn(q.candidate, 1)&^r.mild() == 0 {
			byAspect[aspect] = append(byAspect[aspect], q)
			aspects |= aspect
		}
	}
	for aspect := range aspects.each() {
		r.group(byAspect[aspect], aspect, bound/float64(aspects.count()))
	}
	for _, q := range missed {
		q.unsettled = r.failed && q.proven == nil && q.steady == 0
	}
}

// group bets on the fresh pairs of all members as on those of one step. Members leave at their
// first pair that does not bear the difference out. It names the rest only if they are most of
// the group, since otherwise the steps are noisy, and each needs its own test of steadiness.
func (r *run[A]) group(members []*inquiry[A], aspect Aspects, level float64) {
	enough := max(smallestGroup, (len(members)+1)/2)
	test := newPairTest(false)
	for n := 0; n <= groupPairs && len(members) >= enough; n++ {
		r.spread(Confirm, len(members), func(i int) { members[i].drawForGroup(n) })
		members = slices.DeleteFunc(members, func(q *inquiry[A]) bool {
			candidate, baseline := q.early[drawOf(q.step, Candidate, Confirm, n)], q.early[drawOf(q.step, Baseline, Confirm, n)]
			if baseline == nil {
				return false
			}
			if baseline.err != nil || candidate != nil && candidate.err != nil {
				return true // its own test will meet the error, if it needs the sample
			}
			if candidate != nil {
				test.add(candidate.Missed&aspect != 0, baseline.Missed&aspect != 0)
			}
			if baseline.Missed&aspect != 0 || candidate != nil && candidate.Missed&aspect == 0 {
				q.steady &^= aspect
			}
			return q.steady&aspect == 0
		})
	}
	if len(members) < enough || test.evidence() < 1/level {
		return
	}
	for _, q := range members {
		q.err = q.name(aspect, len(members))
		r.noteFailure(q)
	}
}

// drawForGroup leaves the samples unread, so that they can still be evidence in the step's own test.
func (q *inquiry[A]) drawForGroup(n int) {
	if n == groupPairs {
		if d := drawOf(q.step, Baseline, Confirm, n); len(q.baseline) == 1 {
			q.hold(d, q.take(d))
		}
		return
	}
	candidate, baseline := q.pair(q.step, Confirm, n)
	q.hold(drawOf(q.step, Candidate, Confirm, n), candidate)
	q.hold(drawOf(q.step, Baseline, Confirm, n), baseline)
}

// name reads a member's samples, and gives it the group's verdict.
func (q *inquiry[A]) name(aspect Aspects, group int) error {
	if len(q.baseline) == 1 {
		if err := q.draw(Baseline, Confirm, groupPairs); err != nil {
			return err
		}
	}
	for n := range groupPairs {
		if err := q.drawPair(Confirm, n); err != nil {
			return err
		}
	}
	q.prove(Regressed, &trial{aspect: aspect, candidate: missesOf(q.candidate, aspect), baseline: missesOf(q.baseline[q.recalled:], aspect)})
	q.proven.Group = group
	return nil
}
