package gate

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"sync"
	"sync/atomic"
)

// A sample is the outcome of a Draw.
type sample[A any] struct {
	Answer[A]
	err error
}

// clean reports whether a sample matched in full, at a step where that shows something.
func (s *sample[A]) clean() bool { return s.err == nil && s.Missed == 0 && s.Loss == 0 && !s.Unguarded }

func (r *run[A]) take(d Draw) *sample[A] {
	answer, err := r.Draw(d)
	return &sample[A]{answer, err}
}

// pair draws both sides at once, starting with either at random, so that a provider
// which changes over time or warms a cache favours neither.
func (r *run[A]) pair(step int, stage Stage, n int) (candidate, baseline *sample[A]) {
	first := func() { candidate = r.take(drawOf(step, Candidate, stage, n)) }
	second := func() { baseline = r.take(drawOf(step, Baseline, stage, n)) }
	if rand.NewPCG(r.Seed, uint64(step)<<16+uint64(n)).Uint64()&1 == 1 {
		first, second = second, first
	}
	var both sync.WaitGroup
	both.Go(second)
	first()
	both.Wait()
	return candidate, baseline
}

// spread is inParallel with word of its progress.
func (r *run[A]) spread(stage Stage, n int, work func(i int)) {
	var done atomic.Int64
	r.progress(stage, 0, n)
	r.inParallel(n, func(i int) {
		work(i)
		r.progress(stage, int(done.Add(1)), n)
	})
}

// inParallel runs work(0) to work(n-1) on the workers, starting them in order.
func (r *run[A]) inParallel(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, max(1, r.Workers)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}

func (r *run[A]) progress(stage Stage, done, total int) {
	if r.Progress != nil && total > 0 {
		r.Progress(stage, done, total)
	}
}

func (a Aspects) count() int { return bits.OnesCount64(uint64(a)) }

func (a Aspects) lowest() Aspects { return a & -a }

// each yields the members of the set, lowest first.
func (a Aspects) each() iter.Seq[Aspects] {
	return func(yield func(Aspects) bool) {
		for rest := a; rest != 0 && yield(rest.lowest()); rest &= rest - 1 {
		}
	}
}
