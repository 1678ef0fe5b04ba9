package gate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/gate"
)

var _ = Describe("the order of calls", func() {
	// rounds is the wall time in calls: each call takes a second of a clock that is not real.
	rounds := func(g gate.Gate[int]) (report gate.Report[int], took float64) {
		synctest.Test(suiteT, func(*testing.T) {
			slots, draw, start := make(chan struct{}, g.Workers), g.Draw, time.Now()
			g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
				slots <- struct{}{}
				time.Sleep(time.Second)
				<-slots
				return draw(d)
			}
			report = g.Run()
			took = time.Since(start).Seconds()
		})
		return report, took
	}

	DescribeTable("keeps the workers busy on 2,000 steps",
		func(workers int, noisy bool, change edit) {
			random := rand.New(rand.NewPCG(3, 7))
			w := newWorld(3, even(2000, 0))
			if noisy {
				w = newWorld(3, realistic(2000, random))
			}
			change(w, random)
			g := w.gate()
			g.Workers, g.Continues = workers, func(step int) bool { return step%5 != 0 }
			_, took := rounds(g)
			ratio := took / (float64(w.calls.Load()) / float64(workers))
			AddReportEntry("rounds", fmt.Sprintf("%.2f times the least, in %d calls", ratio, w.calls.Load()), ReportEntryVisibilityFailureOrVerbose)
			Expect(ratio).To(BeNumerically("<=", 1.3))
		},
		Entry("quiet, one broken", 16, false, breaks(1, 1)),
		Entry("quiet, one broken, 64 at a time", 64, false, breaks(1, 1)),
		Entry("noisy", 16, true, edit(harmless)),
		Entry("noisy, five failing now and then", 16, true, breaks(5, 0.6)),
	)

	It("reaches the same verdicts when it draws ahead, in few more calls", func() {
		var calls [2]int64
		for seed := range uint64(40) {
			var reports [2]gate.Report[int]
			for i, workers := range []int{1, 32} {
				random := rand.New(rand.NewPCG(seed, 7))
				w := newWorld(seed, realistic(100, random))
				breaks(2, 0.9)(w, random)
				g := w.gate()
				g.Workers, g.Watch, g.NoSweep = workers, true, true
				reports[i] = g.Run()
				calls[i] += w.calls.Load()
			}
			Expect(reports[1]).To(Equal(reports[0]))
		}
		Expect(calls[1]).To(And(BeNumerically(">", calls[0]), BeNumerically("<", calls[0]*105/100)))
	})

	It("asks a step only once the step that it continues has been answered", func() {
		w := newWorld(1, even(2000, 0))
		g := w.gate()
		g.Workers, g.NoSweep, g.Continues = 16, true, func(step int) bool { return step%5 != 0 }
		asked := make([]time.Time, 2000)
		g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
			asked[d.Step] = time.Now()
			return w.draw(d)
		}
		rounds(g)
		for step := range asked {
			if step%5 != 0 {
				Expect(asked[step]).To(BeTemporally(">", asked[step-1]))
			}
		}
	})
})
