package gate

import "cmp"

// An inquiry holds the samples of a step in which something missed. One worker at a
// time works on it.
type inquiry[A any] struct {
	*run[A]
	step                int
	candidate, baseline []*seen[A]
	// recalled counts the first of the baseline's answers, which are from memory.
	recalled int
	// refreshes means that memory alone may not excuse a miss.
	refreshes bool
	// triaged counts each side's samples of that stage.
	triaged struct{ candidates, baselines int }
	// steady holds the aspects in which nothing has yet spoken against a plain break.
	steady Aspects
	// unsettled means that the step got no closer look.
	unsettled bool
	// accepted holds the answers that the baseline gave twice.
	accepted []acceptedAnswer[A]
	// suspect is the aspects that triage sent on to confirmation.
	suspect Aspects
	// untestable holds those in which the candidate missed, and triage gave up.
	untestable Aspects
	// trials counts the tests that confirmation has begun.
	trials int
	// proven is a verdict that a test reached. Without one, the step gets a label.
	proven *Finding[A]
	err    error
	// early holds samples that were drawn and not yet read.
	early map[Draw]*sample[A]
}

// seen is an answer, with the aspects in which it equals no accepted answer either.
type seen[A any] struct {
	Answer[A]
	novel Aspects
}

type acceptedAnswer[A any] struct {
	value  A
	aspect Aspects
}

// keep adds a sample to the step's record.
func (q *inquiry[A]) keep(side Side, s *sample[A]) error {
	if s.err != nil {
		return s.err
	}
	answer := &seen[A]{s.Answer, s.Missed}
	for _, accepted := range q.accepted {
		if err := q.forgive(answer, accepted); err != nil {
			return err
		}
	}
	if side == Candidate {
		q.candidate = append(q.candidate, answer)
	} else {
		q.baseline = append(q.baseline, answer)
	}
	return nil
}

func (q *inquiry[A]) draw(side Side, stage Stage, n int) error {
	d := drawOf(q.step, side, stage, n)
	s := q.early[d]
	if s == nil {
		s = q.take(d)
	}
	return q.keep(side, s)
}

func (q *inquiry[A]) drawPair(stage Stage, n int) error {
	candidate, baseline := q.early[drawOf(q.step, Candidate, stage, n)], q.early[drawOf(q.step, Baseline, stage, n)]
	switch {
	case baseline == nil:
		candidate, baseline = q.pair(q.step, stage, n)
	case candidate == nil:
		candidate = q.take(drawOf(q.step, Candidate, stage, n))
	}
	return cmp.Or(q.keep(Candidate, candidate), q.keep(Baseline, baseline))
}

func (q *inquiry[A]) forgive(answer *seen[A], accepted acceptedAnswer[A]) error {
	if answer.novel&accepted.aspect == 0 {
		return nil
	}
	differing, err := q.Differ(q.step, accepted.value, answer.Value)
	if err == nil && differing&accepted.aspect == 0 {
		answer.novel &^= accepted.aspect
	}
	return err
}

// learn accepts each answer that the baseline has given twice, in the given aspects.
func (q *inquiry[A]) learn(aspects Aspects) error {
	for i, first := range q.baseline {
		for _, second := range q.baseline[i+1:] {
			shared := first.novel & second.novel & aspects &^ q.Paired
			if shared == 0 {
				continue
			}
			differing, err := q.Differ(q.step, first.Value, second.Value)
			if err != nil {
				return err
			}
			for aspect := range (shared &^ differing).each() {
				if err := q.accept(acceptedAnswer[A]{first.Value, aspect}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (q *inquiry[A]) accept(accepted acceptedAnswer[A]) error {
	q.accepted = append(q.accepted, accepted)
	for _, side := range [][]*seen[A]{q.candidate, q.baseline} {
		for _, answer := range side {
			if err := q.forgive(answer, accepted); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *inquiry[A]) acceptedIn(aspect Aspects) (n int) {
	for _, accepted := range q.accepted {
		if accepted.aspect == aspect {
			n++
		}
	}
	return n
}

// novelIn returns the aspects in which at least n of the answers are novel.
func novelIn[A any](answers []*seen[A], n int) (found Aspects) {
	var all Aspects
	for _, answer := range answers {
		all |= answer.novel
	}
	for aspect := range all.each() {
		if countNovel(answers, aspect) >= n {
			found |= aspect
		}
	}
	return found
}

func countNovel[A any](answers []*seen[A], aspect Aspects) (n int) {
	for _, answer := range answers {
		if answer.novel&aspect != 0 {
			n++
		}
	}
	return n
}

// missesOf counts the answers that differ from the golden in any of the aspects.
func missesOf[A any](answers []*seen[A], aspects Aspects) (t Tally) {
	for _, answer := range answers {
		t.add(answer.Missed&aspects != 0)
	}
	return t
}

func last[A any](answers []*seen[A]) *seen[A] { return answers[len(answers)-1] }

// hold keeps a sample for when the step's own tests ask for it.
func (q *inquiry[A]) hold(d Draw, s *sample[A]) {
	if q.early == nil {
		q.early = map[Draw]*sample[A]{}
	}
	q.early[d] = s
}
