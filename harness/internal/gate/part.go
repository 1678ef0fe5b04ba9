package gate

import (
	"math/rand/v2"
	"slices"
)

// RunOn runs the gate as if it had only the given steps. They keep their numbers.
func (g Gate[A]) RunOn(steps []int) Report[A] {
	part := g
	part.Changed = make([]bool, len(steps))
	for i, step := range steps {
		part.Changed[i] = g.Changed[step]
	}
	part.Draw = func(d Draw) (Answer[A], error) {
		d.Step = steps[d.Step]
		return g.Draw(d)
	}
	part.Differ = func(i int, a, b A) (Aspects, error) { return g.Differ(steps[i], a, b) }
	part.Wrong = func(i int) bool { return g.Wrong != nil && g.Wrong(steps[i]) }
	part.Ahead = func(i int) bool { return g.ahead(steps[i]) }
	part.Continues = func(i int) bool {
		return g.Continues != nil && i > 0 && steps[i-1] == steps[i]-1 && g.Continues(steps[i])
	}
	report := part.Run()
	findings := make(map[int]*Finding[A], len(report.Findings))
	for i, f := range report.Findings {
		findings[steps[i]] = f
	}
	report.Findings = findings
	for i, pair := range report.Sweep.Pairs {
		report.Sweep.Pairs[i].Step = steps[pair.Step]
	}
	return report
}

// SweepOrder returns the changed ones of the steps, as the sweep of RunOn reads them.
func (g Gate[A]) SweepOrder(steps []int) []int {
	order := rand.New(rand.NewPCG(g.Seed, 0)).Perm(len(steps))
	for i, at := range order {
		order[i] = steps[at]
	}
	return slices.DeleteFunc(order, func(step int) bool { return !g.Changed[step] })
}
