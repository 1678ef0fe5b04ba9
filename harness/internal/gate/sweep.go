package gate

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

const (
	// In a small corpus the sweep looks for as much harm as thinSteps broken steps are, and no less.
	thinSteps = 2
	// It draws at most maxPairs, and maxPasses of a step.
	maxPairs, maxPasses = 1000, 16
	// sweepBatch pairs are drawn at once. It is fixed, so that the same samples are drawn at any concurrency.
	sweepBatch = 8
	// Where more than this share of the steps is noisy, the sweep cannot do without them.
	noisyShare = 0.25
	mostNamed  = 2
)

// sweep tests the steps on which nothing was proven for harm that is spread thinly, if their first
// samples hint at any. It returns the steps that have become worth a test of their own.
func (r *run[A]) sweep(level float64) (missed []*inquiry[A]) {
	steps := slices.DeleteFunc(r.order(), func(step int) bool {
		q := r.cases[step]
		return !r.Changed[step] || q.err != nil || q.proven != nil && q.proven.Verdict == Regressed && q.proven.Aspect&r.mild() == 0 || r.wrong(step)
	})
	if r.NoSweep || r.Swept == 0 || r.failed || len(steps) == 0 {
		r.report.Sweep.Needless = r.failed
		return nil
	}
	s := &sweeper[A]{run: r, wager: newWager(level, min(0.5, max(r.ThinHarm, thinSteps/float64(len(steps))))), noisy: map[int]bool{}}
	if s.hinted(steps) {
		for pass := 0; pass < maxPasses && !s.done(); pass++ {
			s.pass(steps, pass)
		}
		r.progress(Sweep, maxPairs, maxPairs)
	}
	r.report.Sweep = s.SweepReport
	if s.Err != nil {
		return nil
	}
	if s.Proven {
		s.keepWorst()
	}
	for _, q := range s.reopened {
		r.cases[q.step] = q
	}
	return s.reopened
}

// order returns the steps in the run's random order.
func (g Gate[A]) order() []int { return rand.New(rand.NewPCG(g.Seed, 0)).Perm(len(g.Changed)) }

type sweeper[A any] struct {
	*run[A]
	*wager
	// noisy marks the steps whose baseline has missed in a swept aspect.
	noisy    map[int]bool
	reopened []*inquiry[A]
}

func (s *sweeper[A]) done() bool { return s.over() || s.Candidate.Samples >= maxPairs }

func (s *sweeper[A]) loss(a Answer[A]) float64 { return max(lossOf(a.Missed&s.Swept != 0), a.Loss) }

// hinted reports whether the screen leaves room for thin harm. It counts the misses that no
// answer of the baseline explains. Those samples are no evidence of harm, but do set how much it
// takes to rule harm out.
func (s *sweeper[A]) hinted(steps []int) bool {
	unexplained := 0.0
	for _, step := range steps {
		q, d := s.cases[step], 0.0
		if q != s.matched {
			s.noisy[step] = q.noisy()&s.Swept != 0
			d = s.loss(q.candidate[0].Answer)
			for _, answer := range q.baseline {
				if answer.Missed&s.Swept&^s.Paired != 0 || answer.Missed&s.Paired == 0 {
					d = min(d, max(0, s.loss(q.candidate[0].Answer)-s.loss(answer.Answer)))
				}
			}
		}
		if !s.noisy[step] {
			unexplained += d
			s.doubt(d)
		}
	}
	if noisy := len(steps) - len(s.quietOnly(steps)); float64(noisy) > max(thinSteps, noisyShare*float64(len(steps))) {
		s.harmless = newWager(s.level, s.Reach).harmless
		return true
	}
	s.RuledOut = unexplained < 1 || mean(s.harmless[:]) >= noHint
	for i := range s.harmless {
		s.harmless[i] = max(s.harmless[i], leastDoubted)
	}
	return !s.RuledOut
}

func (s *sweeper[A]) quietOnly(steps []int) []int {
	return slices.DeleteFunc(slices.Clone(steps), func(step int) bool { return s.noisy[step] })
}

// draw reads a batch's pairs in the order of the steps, whichever comes first.
func (s *sweeper[A]) draw(steps []int, pass int) {
	candidates, baselines := make([]*sample[A], len(steps)), make([]*sample[A], len(steps))
	s.inParallel(len(steps), func(i int) { candidates[i], baselines[i] = s.pair(steps[i], Sweep, pass) })
	for i, step := range steps {
		if s.done() {
			return
		}
		candidate, baseline := candidates[i], baselines[i]
		s.Err = cmp.Or(candidate.err, baseline.err)
		if s.Err != nil {
			return
		}
		s.add(s.loss(candidate.Answer), s.loss(baseline.Answer))
		s.progress(Sweep, s.Candidate.Samples, maxPairs)
		s.noisy[step] = s.noisy[step] || baseline.Missed&s.Swept&^s.Paired != 0
		if candidate.Missed&s.Swept != 0 && !s.noisy[step] {
			s.reopen(step, candidate, baseline)
		}
	}
}

// reopen starts anew the inquiry into a step that was no suspect, since it may miss only now and then.
func (s *sweeper[A]) reopen(step int, candidate, baseline *sample[A]) {
	was := s.cases[step]
	if was.suspect != 0 || was.proven != nil {
		return
	}
	if at := slices.IndexFunc(s.reopened, func(q *inquiry[A]) bool { return q.step == step }); at >= 0 {
		s.reopened[at].candidate = append(s.reopened[at].candidate, &seen[A]{candidate.Answer, candidate.Missed})
		return
	}
	q := &inquiry[A]{run: s.run, step: step, triaged: was.triaged, recalled: was.recalled, early: was.early}
	q.candidate = append([]*seen[A]{{candidate.Answer, candidate.Missed}}, was.candidate...)
	q.baseline = append(was.baseline, &seen[A]{baseline.Answer, baseline.Missed})
	if was == s.matched {
		q.candidate = append(q.candidate, &seen[A]{})
	}
	s.reopened = append(s.reopened, q)
}

// keepWorst is for when harm is proven. A test that would name a step is then worth its calls only
// for the few that missed most.
func (s *sweeper[A]) keepWorst() {
	misses := func(q *inquiry[A]) int { return missesOf(q.candidate, s.Swept).Misses }
	slices.SortStableFunc(s.reopened, func(a, b *inquiry[A]) int { return misses(b) - misses(a) })
	s.reopened = slices.DeleteFunc(s.reopened[:min(len(s.reopened), mostNamed)], func(q *inquiry[A]) bool {
		return misses(q) < 2 || 2*misses(q) < len(q.candidate)
	})
}

// pass goes once through the quiet steps, or all if those are few. Which they are depends only on
// earlier samples and on the memory.
func (s *sweeper[A]) pass(steps []int, n int) {
	quiet := s.quietOnly(steps)
	choosy := 2*len(quiet) > len(steps)
	if choosy {
		steps = quiet
	}
	var batch []int
	for i := 0; i < len(steps) && !s.done(); i++ {
		if !choosy || n > 0 || !s.recallsNoise(steps[i]) {
			batch = append(batch, steps[i])
		}
		if len(batch) == sweepBatch || i == len(steps)-1 {
			s.draw(batch, n)
			batch = nil
		}
	}
}

// recallsNoise looks up a step that matched, which has had no need of its memory so far.
func (s *sweeper[A]) recallsNoise(step int) bool {
	if s.Recall != nil && s.cases[step] == s.matched {
		s.noisy[step] = slices.ContainsFunc(s.Recall(step), func(a Answer[A]) bool { return a.Missed&s.Swept != 0 })
	}
	return s.noisy[step]
}
