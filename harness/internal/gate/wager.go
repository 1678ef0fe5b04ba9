package gate

import (
	"cmp"
	"math"
	"slices"
)

const (
	// stake is the share of its evidence that the sweep bets on each pair.
	stake = 0.45
	// ruledOut is the evidence against harm of ThinHarm at which the sweep gives up. It
	// wrongly gives up on harm of just that size at most one time in ruledOut.
	ruledOut = 10
)

// A SweepReport is the verdict on the corpus as a whole.
type SweepReport struct {
	// Proven means that the candidate misses more. RuledOut means that it does not, by
	// as much as ThinHarm. If neither holds, the steps ran out first.
	Proven, RuledOut bool
	// Err is set if neither holds and some pair could not be drawn.
	Err                 error
	Candidate, Baseline Tally
	// Reach is about the smallest rise in the miss rate that this many pairs could have
	// proven. Above 1, they could have proven none.
	Reach float64
	// Pairs is kept only by a shard, for MergeSweeps.
	Pairs []Pair
}

// A Pair says which sides of a step missed in the sweep.
type Pair struct {
	Step                int
	Candidate, Baseline bool
}

// A wager is the sweep's test.
type wager struct {
	SweepReport
	falseAlarm, thinHarm float64
	harm, harmless       float64
	// upsets counts the pairs in which only the baseline missed.
	upsets int
}

func newWager(s Settings) *wager {
	return &wager{falseAlarm: s.FalseAlarm, thinHarm: s.ThinHarm, harm: 1, harmless: 1}
}

func (w *wager) over() bool { return w.Proven || w.RuledOut }

// add bets on d = c - b twice. If both sides answer alike, d has mean 0 and the factor
// 1 + stake d has mean 1. If the candidate misses ThinHarm more, the factor
// 1 - stake (d - ThinHarm) has mean 1.
func (w *wager) add(p Pair) {
	w.Candidate.add(p.Candidate)
	w.Baseline.add(p.Baseline)
	d := 0.0
	switch {
	case p.Candidate && !p.Baseline:
		d = 1
	case p.Baseline && !p.Candidate:
		d = -1
		w.upsets++
	}
	w.harm *= 1 + stake*d
	w.harmless *= 1 - stake*(d-w.thinHarm)
	w.Proven = w.harm >= 2/w.falseAlarm
	w.RuledOut = !w.Proven && w.harmless >= ruledOut
}

func (w *wager) finish() SweepReport {
	if w.over() {
		w.Err = nil
	}
	// Proof needs wins ln(1+stake) + upsets ln(1-stake) to reach ln(2/FalseAlarm).
	upsets := float64(w.upsets)
	wins := (math.Log(2/w.falseAlarm) - upsets*math.Log(1-stake)) / math.Log(1+stake)
	w.Reach = (math.Ceil(wins) - upsets) / float64(max(1, w.Candidate.Samples))
	return w.SweepReport
}

// MergeSweeps decides the sweep of a run that was split into shards, of which each had
// the given number of changed steps. It deals their pairs together in proportion to those,
// so the test sees them as it would have seen the whole corpus in one random order. Which
// pair comes next depends only on earlier ones, so the bound on false alarms holds.
func MergeSweeps(s Settings, shards []SweepReport, steps []int) SweepReport {
	type dealt struct {
		Pair
		place float64
	}
	w := newWager(s)
	var pairs []dealt
	for i, shard := range shards {
		w.Err = cmp.Or(w.Err, shard.Err)
		for k, pair := range shard.Pairs {
			pairs = append(pairs, dealt{pair, (float64(k) + 0.5) / float64(steps[i])})
		}
	}
	slices.SortStableFunc(pairs, func(a, b dealt) int { return cmp.Compare(a.place, b.place) })
	for _, pair := range pairs {
		if w.add(pair.Pair); w.over() {
			break
		}
	}
	return w.finish()
}
