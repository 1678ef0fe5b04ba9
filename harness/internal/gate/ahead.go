package gate

import (
	"math"
	"sync"
)

// A sequential test asks for one sample at a time, so the last few steps of a stage would
// leave most workers idle. A test that is well under way therefore draws ahead what it
// will need if it goes on as it began. It still reads its samples one by one, so its
// verdict is the same, and the cost is the few that it never reads.

// pairsAhead and baselinesAhead draw up to n of a series at once, from the one numbered first.
func (q *inquiry[A]) pairsAhead(stage Stage, first, n int) {
	q.drawAhead(stage, first, min(n, q.room()/2), func(k int) (c, b *sample[A]) { return q.pair(q.step, stage, k) })
}

func (q *inquiry[A]) baselinesAhead(stage Stage, first, n int) {
	q.drawAhead(stage, first, min(n, q.room()), func(k int) (_, b *sample[A]) { return nil, q.take(drawOf(q.step, Baseline, stage, k)) })
}

// room is this step's share of the workers.
func (q *inquiry[A]) room() int { return q.Workers / max(1, int(q.busy.Load())) }

func (q *inquiry[A]) drawAhead(stage Stage, first, n int, draw func(k int) (candidate, baseline *sample[A])) {
	if n = min(n, maxSamples-first); n < 2 || q.early[drawOf(q.step, Baseline, stage, first)] != nil {
		return
	}
	candidates, baselines := make([]*sample[A], n), make([]*sample[A], n)
	var all sync.WaitGroup
	for i := range n {
		candidates[i], baselines[i] = q.early[drawOf(q.step, Candidate, stage, first+i)], q.early[drawOf(q.step, Baseline, stage, first+i)]
		if baselines[i] == nil {
			all.Go(func() { candidates[i], baselines[i] = draw(first + i) })
		}
	}
	all.Wait()
	for i := range n {
		q.hold(drawOf(q.step, Candidate, stage, first+i), candidates[i])
		q.hold(drawOf(q.step, Baseline, stage, first+i), baselines[i])
	}
}

// pairsToProof is the fewest further pairs that could give proof. It is zero until the
// test is well under way.
func (t *pairTest) pairsToProof(level float64) int {
	const underWay = 4
	if t.evidence() < underWay {
		return 0
	}
	best, n := *t, 0
	for ; best.evidence() < 1/level; n++ {
		best.add(true, false)
	}
	return n
}

// samplesToHold is the fewest further samples after which the claim could hold.
func (t *rateTest) samplesToHold() int {
	if t.holds() || t.fails() {
		return 0
	}
	factor := max(t.claimed/t.other, (1-t.claimed)/(1-t.other))
	return int(min(maxSamples, math.Ceil(math.Log(t.accept/t.ratio)/math.Log(factor))))
}
