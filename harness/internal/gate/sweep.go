package gate

import (
	"cmp"
	"math"
	"sync"
)

const (
	// stake is the share of its evidence that the sweep bets on each pair.
	stake = 0.45
	// ruledOut is the evidence against harm of ThinHarm at which the sweep gives up. It
	// wrongly gives up on harm of just that size at most one time in ruledOut.
	ruledOut = 10
	// lookAhead bounds, in pairs a worker, how far the sweep draws past a slow call.
	// Baseline samples beyond the pair that ends the sweep are wasted.
	lookAhead = 4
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
}

// sweeper reads pairs in the order of the steps, whichever is drawn first.
type sweeper[A any] struct {
	*run[A]
	harm, harmless float64
	// upsets counts the pairs in which only the baseline missed.
	upsets int
}

func (r *run[A]) sweep(steps []int) {
	s := sweeper[A]{run: r, harm: 1, harmless: 1}
	type drawn struct{ candidate, baseline *sample[A] }
	var (
		mu         sync.Mutex
		advanced   = sync.NewCond(&mu)
		waiting    = map[int]drawn{}
		next, read int
		workers    sync.WaitGroup
	)
	// A pair is two calls, so half as many workers keep the provider as busy.
	count := max(1, (r.Workers+1)/2)
	r.progress(Sweep, 0, len(steps))
	for range count {
		workers.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for !s.over() && next < len(steps) {
				if next >= read+lookAhead*count {
					advanced.Wait()
					continue
				}
				i := next
				next++
				mu.Unlock()
				candidate, baseline := r.pair(steps[i], Screen, 0)
				mu.Lock()
				waiting[i] = drawn{candidate, baseline}
				for pair, ok := waiting[read]; ok && !s.over(); pair, ok = waiting[read] {
					s.add(pair.candidate, pair.baseline)
					r.open(steps[read], pair.candidate, pair.baseline)
					delete(waiting, read)
					read++
					r.progress(Sweep, read, len(steps))
				}
				advanced.Broadcast()
			}
		})
	}
	workers.Wait()
	// How far the workers got past the end depends on timing. Those candidates would
	// have been drawn anyway; the baselines must not count.
	for i, pair := range waiting {
		r.open(steps[i], pair.candidate, nil)
	}
	s.finish()
}

func (s *sweeper[A]) over() bool { return s.report.Sweep.Proven || s.report.Sweep.RuledOut }

// add bets on d = c - b twice. If both sides answer alike, d has mean 0 and the factor
// 1 + stake d has mean 1. If the candidate misses ThinHarm more, the factor
// 1 - stake (d - ThinHarm) has mean 1. A pair with a failed call is left out whole.
func (s *sweeper[A]) add(candidate, baseline *sample[A]) {
	report := &s.report.Sweep
	if baseline.err == nil {
		s.report.Guarded.add(baseline.Missed&s.Guarding != 0)
	}
	if err := cmp.Or(candidate.err, baseline.err); err != nil {
		report.Err = cmp.Or(report.Err, err)
		return
	}
	c, b := candidate.Missed&s.Swept != 0, baseline.Missed&s.Swept != 0
	report.Candidate.add(c)
	report.Baseline.add(b)
	d := 0.0
	switch {
	case c && !b:
		d = 1
	case b && !c:
		d = -1
		s.upsets++
	}
	s.harm *= 1 + stake*d
	s.harmless *= 1 - stake*(d-s.ThinHarm)
	report.Proven = s.harm >= 2/s.FalseAlarm
	report.RuledOut = !report.Proven && s.harmless >= ruledOut
}

func (s *sweeper[A]) finish() {
	report := &s.report.Sweep
	if s.over() {
		report.Err = nil
	}
	// Proof needs wins ln(1+stake) + upsets ln(1-stake) to reach ln(2/FalseAlarm).
	upsets := float64(s.upsets)
	wins := (math.Log(2/s.FalseAlarm) - upsets*math.Log(1-stake)) / math.Log(1+stake)
	report.Reach = (math.Ceil(wins) - upsets) / float64(max(1, report.Candidate.Samples))
}
