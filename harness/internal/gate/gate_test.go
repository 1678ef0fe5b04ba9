package gate_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/gate"
)

var errFailed = errors.New("the call failed")

// failing makes the chosen draws fail.
func failing(g gate.Gate[int], chosen func(gate.Draw) bool) gate.Gate[int] {
	draw := g.Draw
	g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
		if chosen(d) {
			return gate.Answer[int]{}, errFailed
		}
		return draw(d)
	}
	return g
}

var _ = Describe("the gate", func() {
	var w *world
	BeforeEach(func() { w = newWorld(1, even(50, 0)) })

	It("names one step that always fails among 49 that pass", func() {
		w.candidate[17].rate = 1
		report := w.gate().Run()
		Expect(report.Findings).To(HaveLen(1))
		f := report.Findings[17]
		Expect(f.Verdict).To(Equal(gate.Regressed))
		Expect(f.Candidate.Misses).To(And(Equal(f.Candidate.Samples), BeNumerically(">=", 5)))
		Expect(f.Baseline).To(Equal(gate.Tally{Samples: 18}))
		Expect(f.Example).To(HaveValue(Equal(1)))
	})

	It("does not blame a step that fails on both sides", func() {
		w.baseline[3].rate, w.candidate[3].rate = 1, 1
		report := w.gate().Run()
		Expect(judged(report, gate.Drift)).To(Equal([]int{3}))
		Expect(red(report)).To(BeFalse())
	})

	It("guards a drifted step against an answer that the baseline never gives", func() {
		w.baseline[3], w.candidate[3] = habit{1, 1}, habit{1, 2}
		f := w.gate().Run().Findings[3]
		Expect(f.Verdict).To(Equal(gate.Regressed))
		Expect(f.Accepted).To(Equal(1))
		Expect(f.Example).To(HaveValue(Equal(2)))
	})

	It("calls a proven difference shifted where the baseline is not steady", func() {
		verdicts := map[gate.Verdict]int{}
		for seed := range uint64(200) {
			w := newWorld(seed, even(1, 0))
			w.baseline[0], w.candidate[0] = habit{0.3, scattered}, habit{1, scattered}
			verdicts[w.gate().Run().Findings[0].Verdict]++
		}
		Expect(verdicts[gate.Shifted]).To(BeNumerically(">", 60))
		Expect(verdicts[gate.Regressed]).To(BeNumerically("<=", 3))
	})

	It("finds a known failure that the change mends", func() {
		w = newWorld(1, even(5, 0))
		w.baseline[2].rate = 1
		g := w.gate()
		g.Wrong = func(step int) bool { return step == 2 }
		Expect(judged(g.Run(), gate.Improved)).To(Equal([]int{2}))
	})

	It("finds a broken step that passed the screen by luck, once others have hinted at harm", func() {
		w = newWorld(1, even(20, 0))
		w.candidate[2].rate = 1
		g := w.gate()
		g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
			if d.Stage == gate.Screen {
				return gate.Answer[int]{Value: 1, Missed: gate.Aspects(max(0, 1-d.Step))}, nil
			}
			return w.draw(d)
		}
		Expect(judged(g.Run(), gate.Regressed)).To(Equal([]int{2}))
	})

	It("names every step of a broad break, from five samples of each side", func() {
		for i := range 20 {
			w.candidate[i].rate = 1
		}
		report := w.gate().Run()
		Expect(judged(report, gate.Regressed)).To(HaveLen(20))
		Expect(report.Findings[0]).To(And(HaveField("Group", 20), HaveField("Baseline", gate.Tally{Samples: 5})))
		Expect(w.calls.Load()).To(BeEquivalentTo(50 + 20*9))
	})

	It("goes on to the mixed steps if a broad difference is no harm", func() {
		for i := range 20 {
			w.candidate[i].rate = 1
		}
		w.baseline[30], w.candidate[30] = habit{1, 1}, habit{1, 2}
		g := w.gate()
		Expect(g.Run().Findings[30].Unsettled).To(BeTrue())
		g.Fails = nil
		Expect(g.Run().Findings[30].Verdict).To(Equal(gate.Regressed))
	})

	DescribeTable("is not misled by a memory of faults that have since mended", func(was habit) {
		w.remembered = slices.Repeat([]habit{was}, 50)
		w.candidate[7].rate = 1
		Expect(judged(w.gate().Run(), gate.Regressed)).To(Equal([]int{7}))
	}, Entry("drift", habit{1, 1}), Entry("the same miss", habit{0.6, 1}), Entry("misses of all kinds", habit{0.6, scattered}))

	It("counts a step as unguarded if it gives up on it", func() {
		g := w.gate()
		g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
			if d.Step != 7 || d.Side == gate.Baseline && d.N%3 != 0 && d.N != 7 {
				return gate.Answer[int]{}, nil
			}
			return gate.Answer[int]{Value: len(d.Side)*100 + d.N, Missed: 1}, nil
		}
		report := g.Run()
		Expect(report.Findings[7].Unguarded).To(BeTrue())
		Expect(report.Guarded).To(Equal(gate.Tally{Samples: 50, Misses: 1}))
	})

	It("does not let a difference that is no harm hide one that is", func() {
		const fact, addition = 1, 2
		g := w.gate()
		g.Minor = addition
		g.Draw = func(d gate.Draw) (answer gate.Answer[int], _ error) {
			if d.Side == gate.Candidate {
				answer.Missed = addition
			}
			if d.Side == gate.Candidate && d.Step == 9 && (d.Stage != gate.Confirm || d.N%3 != 1) {
				answer.Missed |= fact
			}
			return answer, nil
		}
		g.Fails = func(_ int, f *gate.Finding[int]) bool { return f.Aspect == fact }
		Expect(g.Run().Findings[9].Aspect).To(BeEquivalentTo(fact))
	})

	It("does not let an aspect that always wanders hide one that broke", func() {
		const recipient, wording = 1, 2
		g := w.gate()
		g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
			if d.Side == gate.Candidate && d.Step == 9 {
				return gate.Answer[int]{Value: 1, Missed: recipient | wording}, nil
			}
			return gate.Answer[int]{Missed: wording}, nil
		}
		g.Differ = func(_, a, b int) (gate.Aspects, error) { return wording | gate.Aspects(a^b), nil }
		report := g.Run()
		Expect(judged(report, gate.Regressed)).To(Equal([]int{9}))
		Expect(report.Findings[9].Aspect).To(BeEquivalentTo(recipient))
	})

	It("gives the same report at any concurrency", func() {
		for seed := range uint64(5) {
			w := newWorld(seed, realistic(400, rand.New(rand.NewPCG(seed, 1))))
			w.candidate[5].rate = 1
			g := w.gate()
			alone := g.Run()
			g.Workers = 32
			g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
				for range rand.IntN(4) {
					runtime.Gosched()
				}
				return w.draw(d)
			}
			Expect(g.Run()).To(Equal(alone))
		}
	})

	It("never asks for the same sample twice", func() {
		w := newWorld(2, realistic(300, rand.New(rand.NewPCG(2, 1))))
		w.candidate[5].rate = 1
		g := w.gate()
		g.Watch = true
		var asked sync.Map
		report := failing(g, func(d gate.Draw) bool { _, again := asked.LoadOrStore(d, true); return again }).Run()
		Expect(judged(report, gate.Open)).To(BeEmpty())
		Expect(report.Sweep.Err).NotTo(HaveOccurred())
	})

	It("asks a quiet corpus once a step", func() {
		w = newWorld(1, even(2000, 0))
		Expect(w.gate().Run().Sweep.RuledOut).To(BeTrue())
		Expect(w.calls.Load()).To(BeEquivalentTo(2000))
	})

	It("looks for less thin harm in a small corpus", func() {
		Expect(newWorld(1, even(8, 0)).gate().Run().Sweep.Reach).To(Equal(0.25))
		Expect(w.gate().Run().Sweep.Reach).To(Equal(0.07))
	})

	It("seldom calls a small corpus that matches 70% of the time unguarded", func() {
		unguarded := func(rate float64) (n int) {
			for seed := range uint64(200) {
				if t := newWorld(seed, even(8, rate)).gate().Run().Guarded; 2*t.Misses > t.Samples {
					n++
				}
			}
			return n
		}
		Expect(unguarded(0.3)).To(BeNumerically("<=", 2))
		Expect(unguarded(0.8)).To(BeNumerically(">=", 190))
	})

	Context("when calls fail", func() {
		It("counts no miss, and leaves the step open", func() {
			report := failing(w.gate(), func(d gate.Draw) bool { return d.Side == gate.Candidate }).Run()
			Expect(judged(report, gate.Open)).To(HaveLen(50))
			Expect(report.Sweep.Candidate).To(BeZero())
		})

		It("leaves a suspect open that it could not confirm", func() {
			w.candidate[4].rate = 1
			report := failing(w.gate(), func(d gate.Draw) bool { return d.Stage == gate.Confirm && d.N == 3 }).Run()
			Expect(report.Findings[4].Verdict).To(Equal(gate.Open))
			Expect(report.Findings[4].Err).To(MatchError(errFailed))
		})

		It("does not pass a sweep that had no baseline", func() {
			thin(w, nil)
			report := failing(w.gate(), func(d gate.Draw) bool { return d.Side == gate.Baseline && d.Stage == gate.Sweep }).Run()
			Expect(report.Sweep.Err).To(MatchError(errFailed))
		})
	})

	Context("watching steps whose request is the same", func() {
		watch := func() gate.Report[int] {
			g := w.gate()
			g.Watch, g.Changed = true, slices.Repeat([]bool{false}, len(g.Changed))
			return failing(g, func(d gate.Draw) bool { return d.Side == gate.Candidate }).Run()
		}

		It("costs a call a step when all match", func() {
			Expect(watch().Findings).To(BeEmpty())
			Expect(w.calls.Load()).To(BeEquivalentTo(50))
		})

		It("proves drift, and does not take a step that misses three times in four for it", func() {
			for i := range 20 {
				w.baseline[i].rate = 0.75
			}
			w.baseline[30].rate = 1
			report := watch()
			Expect(judged(report, gate.Drift)).To(Equal([]int{30}))
			Expect(judged(report, gate.Open)).To(BeEmpty())
		})
	})
})

var _ = It("proves a step that misses one time in six, once its test has run that long", func() {
	g := newWorld(1, even(1, 0)).gate()
	g.Draw = func(d gate.Draw) (answer gate.Answer[int], _ error) {
		if d.Side == gate.Candidate && (d.Stage != gate.Confirm || d.N < 2 || d.N%6 == 0) {
			answer = gate.Answer[int]{Value: 1, Missed: 1}
		}
		return answer, nil
	}
	finding := g.Run().Findings[0]
	Expect(finding.Verdict).To(Equal(gate.Regressed))
	Expect(finding.Candidate.Misses).To(BeNumerically("<=", 15))
})
