package gate

import "slices"

const (
	// smallCorpus is the most changed steps that are screened again. Harm that shows only now
	// and then has few chances to show among so few, and the further samples cost little.
	smallCorpus = 100
	// rescreens gives a step that matched as many candidate samples as one that missed.
	rescreens = triageCandidates
)

// doubtful reports whether a small run is about to pass, though the candidate has given a
// wrong answer at a step where the baseline gave none.
func (r *run[A]) doubtful() bool {
	sweep := r.report.Sweep
	if r.Shards > 0 || sweep.Proven || sweep.RuledOut || sweep.Err != nil || sweep.Candidate.Samples == 0 || sweep.Candidate.Samples > smallCorpus {
		return false
	}
	if slices.ContainsFunc(r.cases, func(q *inquiry[A]) bool { return q.err != nil || q.proven != nil && q.proven.Verdict == Regressed }) {
		return false
	}
	return slices.ContainsFunc(r.cases, func(q *inquiry[A]) bool {
		return novelIn(q.candidate, 1)&r.Swept != 0 && missesOf(q.baseline, r.Swept).Misses == 0
	})
}

// rescreen asks again the steps whose candidate matched, and returns those that now miss.
func (r *run[A]) rescreen() (missed []*inquiry[A]) {
	var steps []int
	for step, q := range r.cases {
		if r.Changed[step] && !q.screenMissed() && !r.wrong(step) {
			steps = append(steps, step)
		}
	}
	r.spread(Rescreen, len(steps), func(i int) {
		for n := range rescreens {
			if s := r.take(Draw{Step: steps[i], Side: Candidate, Stage: Rescreen, N: n, Alone: true}); !s.clean() {
				r.reopen(steps[i], s, 1+n)
				return
			}
		}
	})
	for _, step := range steps {
		if q := r.cases[step]; q.err == nil && q.screenMissed() {
			missed = append(missed, q)
		}
	}
	return missed
}

// reopen starts a step's inquiry from a later sample, and counts the matches before it.
func (r *run[A]) reopen(step int, s *sample[A], matches int) {
	baseline := r.cases[step].baseline
	if r.cases[step] == r.matched {
		baseline = []*seen[A]{{}}
	}
	q := &inquiry[A]{run: r, step: step, baseline: baseline}
	q.err = q.keep(Candidate, s)
	for range matches {
		q.candidate = append(q.candidate, &seen[A]{})
	}
	r.cases[step] = q
}
