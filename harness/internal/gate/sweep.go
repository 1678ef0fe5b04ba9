package gate

import (
	"cmp"
	"sync"
)

// lookAhead bounds, in pairs a worker, how far the sweep draws past a slow call.
// Baseline samples beyond the pair that ends the sweep are wasted.
const lookAhead = 4

// sweeper reads pairs in the order of the steps, whichever is drawn first.
type sweeper[A any] struct {
	*run[A]
	wager *wager
}

func (r *run[A]) sweep(steps []int) {
	s := sweeper[A]{r, newWager(r.Settings)}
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
			for !s.wager.over() && next < len(steps) {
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
				for pair, ok := waiting[read]; ok && !s.wager.over(); pair, ok = waiting[read] {
					s.add(steps[read], pair.candidate, pair.baseline)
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
	r.report.Sweep = s.wager.finish()
}

// add leaves out whole a pair with a failed call.
func (s *sweeper[A]) add(step int, candidate, baseline *sample[A]) {
	if baseline.err == nil && !s.ahead(step) {
		s.report.Guarded.add(baseline.Missed&s.Guarding != 0)
	}
	if err := cmp.Or(candidate.err, baseline.err); err != nil {
		s.wager.Err = cmp.Or(s.wager.Err, err)
		return
	}
	pair := Pair{step, candidate.Missed&s.Swept != 0, baseline.Missed&s.Swept != 0}
	if s.wager.add(pair); s.Shards > 0 {
		// A shard that stopped at its own proof would be under-weighted in the merge.
		s.wager.Proven, s.wager.Pairs = false, append(s.wager.Pairs, pair)
	}
}
