package gate

import "sync/atomic"

// chainsAWorker bounds a chain's length, so that the last one keeps the others waiting
// for no more than this part of the stage.
const chainsAWorker = 12

// screen gives a first sample to each step that the sweep did not reach. Steps that
// continue one another are asked in turn, so each finds its history in the provider's
// prompt cache.
func (r *run[A]) screen() {
	var steps []int
	for step, q := range r.cases {
		if q == nil {
			steps = append(steps, step)
		}
	}
	chains := r.chains(steps)
	var done atomic.Int64
	r.progress(Screen, 0, len(steps))
	r.inParallel(len(chains), func(i int) {
		for _, step := range chains[i] {
			if r.Changed[step] {
				r.open(step, r.take(Draw{Step: step, Side: Candidate, Stage: Screen, Alone: true}), nil)
			} else {
				r.open(step, nil, r.take(Draw{Step: step, Side: Baseline, Stage: Screen, Alone: true}))
			}
			r.progress(Screen, int(done.Add(1)), len(steps))
		}
	})
	for _, step := range steps {
		if q := r.cases[step]; !r.Changed[step] && q.err == nil {
			r.report.Guarded.add(missesOf(q.baseline, r.Guarding).Misses > 0)
		}
	}
}

// chains cuts steps, which are in order, into runs that continue one another.
func (r *run[A]) chains(steps []int) (chains [][]int) {
	longest, start := len(steps)/(chainsAWorker*max(1, r.Workers)), 0
	for i, step := range steps {
		joined := i+1 < len(steps) && i+1-start < longest && r.Continues != nil
		for between := step + 1; joined && between <= steps[i+1]; between++ {
			joined = r.Continues(between)
		}
		if !joined {
			chains, start = append(chains, steps[start:i+1]), i+1
		}
	}
	return chains
}
