package gate

import "sync/atomic"

// chainsAWorker bounds a chain's length, so that the last one keeps the others waiting
// for no more than this part of the stage.
const chainsAWorker = 12

// screen gives each step its first sample. Steps that continue one another are asked in turn,
// so each finds its history in the provider's prompt cache.
func (r *run[A]) screen() {
	chains := r.chains()
	var done atomic.Int64
	r.progress(Screen, 0, len(r.cases))
	r.inParallel(len(chains)-1, func(i int) {
		for step := chains[i]; step < chains[i+1]; step++ {
			side := Baseline
			if r.Changed[step] {
				side = Candidate
			}
			r.open(step, side, r.take(drawOf(step, side, Screen, 0)))
			r.progress(Screen, int(done.Add(1)), len(r.cases))
		}
	})
}

// chains returns the first step of each run of steps that continue one another, and then their end.
func (r *run[A]) chains() (starts []int) {
	longest := len(r.cases) / (chainsAWorker * max(1, r.Workers))
	for step := range r.cases {
		if step == 0 || step-starts[len(starts)-1] >= longest || r.Continues == nil || !r.Continues(step) {
			starts = append(starts, step)
		}
	}
	return append(starts, len(r.cases))
}
