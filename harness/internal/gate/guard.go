package gate

import "math"

const (
	// enoughGuarded is the number of baseline samples at which their share is believed.
	enoughGuarded = 64
	guardBatch    = 8
)

// guard adds baseline samples until it is clear whether the baseline matches often
// enough. Without it, a few unlucky samples would make a small corpus inconclusive.
// It goes round all steps in the given order, and settles for what it has if one fails.
func (r *run[A]) guard(order []int) {
	tally := &r.report.Guarded
	for drawn := 0; tally.Samples > 0 && tally.Samples < enoughGuarded && !r.clearlyGuardedOrNot(); drawn += guardBatch {
		var batch [guardBatch]*sample[A]
		r.spread(Guard, guardBatch, func(i int) {
			k := drawn + i
			batch[i] = r.take(drawOf(order[k%len(order)], Baseline, Guard, k/len(order)))
		})
		for _, s := range batch {
			if s.err != nil {
				r.report.GuardErr = s.err
				return
			}
			tally.add(s.Missed&r.Guarding != 0)
		}
	}
}

// clearlyGuardedOrNot asks for one standard error above MinGuarded, or three below:
// wrongly calling a run inconclusive blocks a merge.
func (r *run[A]) clearlyGuardedOrNot() bool {
	n, limit := float64(r.report.Guarded.Samples), r.MinGuarded
	excess := 1 - float64(r.report.Guarded.Misses)/n - limit
	spread := math.Sqrt(limit * (1 - limit) / n)
	return excess >= spread || excess < -3*spread
}
