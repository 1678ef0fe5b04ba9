package gate_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/gate"
)

// judged replaces a world's answers by the verdicts of a stand-in judge, which never calls a tie. Of a
// right answer and a wrong one it prefers the wrong one a quarter of the time. Of two that are alike it
// prefers the first shown four times in five.
func (w *world) judged() gate.Gate[int] {
	g := w.gate()
	g.Minor, g.Paired, g.Guarding, g.Recall = 1, 1, 0, nil
	g.Draw = func(d gate.Draw) (answer gate.Answer[int], _ error) {
		side := d.Side
		d.Side = gate.Candidate
		candidate := w.answer(d, w.candidate[d.Step]).Missed != 0
		d.Side = gate.Baseline
		baseline := w.answer(d, w.baseline[d.Step]).Missed != 0
		d.Side = "judge"
		luck := w.luck(d)
		candidateFirst := luck.IntN(2) == 0
		candidateLoses := candidateFirst != (luck.Float64() < 0.8)
		if candidate != baseline {
			candidateLoses = candidate != (luck.Float64() < 0.25)
		}
		if candidateLoses == (side == gate.Candidate) {
			answer.Missed = 1
		}
		return answer, nil
	}
	return g
}

var _ = DescribeTable("a judge that is wrong a quarter of the time, and favours one position",
	func(steps, broken int, least, most float64) {
		reds := 0.0
		for seed := range uint64(*runs) {
			w := newWorld(seed, even(steps, 0))
			for i := range broken {
				w.candidate[i].rate = 1
			}
			if red(w.judged().Run()) {
				reds++
			}
		}
		share := reds / float64(*runs)
		AddReportEntry("measured", fmt.Sprintf("red in %.1f%% of %d runs", 100*share, *runs), ReportEntryVisibilityFailureOrVerbose)
		Expect(share).To(And(BeNumerically(">=", least), BeNumerically("<=", most)))
	},
	Entry("keeps the bound on one step", 1, 0, 0.0, 0.01),
	Entry("keeps the bound on 20 steps", 20, 0, 0.0, 0.01),
	Entry("keeps the bound on 200 steps", 200, 0, 0.0, 0.01),
	Entry("sees one broken step of 20", 20, 1, 0.4, 1.0),
	Entry("sees three of 20", 20, 3, 0.8, 1.0),
	Entry("sees all of 20", 20, 20, 0.99, 1.0),
)
