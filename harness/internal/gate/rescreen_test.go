package gate_test

import (
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/gate"
)

var _ = Describe("the rescreen", func() {
	// lucky has a broken step 1 that matches in the screen, and a step 0 that misses only there.
	lucky := func(steps int, hint bool) gate.Gate[int] {
		w := newWorld(1, even(steps, 0))
		w.candidate[1].rate = 1
		g := w.gate()
		g.ThinHarm = 0.001 // so that the sweep reaches every step
		g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
			switch {
			case d.Stage != gate.Screen:
				return w.draw(d)
			case d.Step == 0 && d.Side == gate.Candidate && hint:
				return gate.Answer[int]{Value: 1, Missed: 1}, nil
			}
			return gate.Answer[int]{}, nil
		}
		return g
	}

	It("finds a step that passed the screen by luck, once another has missed", func() {
		report := lucky(20, true).Run()
		Expect(judged(report, gate.Regressed)).To(Equal([]int{1}))
		Expect(judged(report, gate.Noise)).To(Equal([]int{0}))
	})

	It("is not paid for by a run with no miss, a large corpus or a shard", func() {
		shard := lucky(20, true)
		shard.Shards = 2
		for _, g := range []gate.Gate[int]{lucky(20, false), lucky(101, true), shard} {
			Expect(judged(g.Run(), gate.Regressed)).To(BeEmpty())
		}
	})

	It("leaves a step open if its sample cannot be had", func() {
		g := lucky(3, true)
		draw := g.Draw
		g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
			if d.Stage == gate.Rescreen {
				return gate.Answer[int]{}, errors.New("out of budget")
			}
			return draw(d)
		}
		Expect(judged(g.Run(), gate.Open)).To(Equal([]int{1, 2}))
	})
})
