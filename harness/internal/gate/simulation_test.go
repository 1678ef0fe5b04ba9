package gate_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/gate"
)

var runs = flag.Int("runs", 300, "simulated runs for each rate that is measured")

// An edit changes a world's habits and returns the steps that it broke.
type edit func(w *world, random *rand.Rand) []int

func harmless(*world, *rand.Rand) []int { return nil }

func drifted(w *world, random *rand.Rand) []int {
	for _, i := range random.Perm(len(w.baseline))[:len(w.baseline)/10] {
		w.baseline[i].rate, w.candidate[i].rate = 1, 1
	}
	return nil
}

func redealt(w *world, random *rand.Rand) []int {
	borderline := w.pick(0.25, 2, random)
	for k, i := range borderline {
		w.candidate[i] = w.baseline[borderline[(k+1)%len(borderline)]]
	}
	return nil
}

func breaks(n int, rate float64) edit {
	return func(w *world, random *rand.Rand) []int {
		broken := w.pick(0, 0.05, random)[:n]
		for _, i := range broken {
			w.candidate[i].rate = rate
		}
		return broken
	}
}

func novel(w *world, random *rand.Rand) []int {
	broken := w.pick(0.25, 2, random)[:1]
	w.candidate[broken[0]] = habit{1, 2}
	return broken
}

func thin(w *world, _ *rand.Rand) []int {
	for i := range w.candidate {
		w.candidate[i].rate += 0.1 * (1 - w.candidate[i].rate)
	}
	return nil
}

// thinInOneShard is as much harm as thin, in the steps of the first of four shards.
func thinInOneShard(w *world, _ *rand.Rand) []int {
	for i := 0; i < len(w.candidate); i += 4 {
		w.candidate[i].rate += 0.4 * (1 - w.candidate[i].rate)
	}
	return nil
}

// inShards deals the steps out in turn, runs each shard alone and merges the reports.
func (w *world) inShards(shards int, falseAlarm float64) gate.Report[int] {
	whole := w.gate()
	if whole.FalseAlarm = falseAlarm; shards == 1 {
		return whole.Run()
	}
	merged := gate.Report[int]{Findings: map[int]*gate.Finding[int]{}}
	var sweeps []gate.SweepReport
	var sizes []int
	for i := range shards {
		g := whole
		g.Shards, g.Seed, g.Changed = shards, w.seed*100+uint64(i), whole.Changed[:(len(whole.Changed)-i+shards-1)/shards]
		g.Draw = func(d gate.Draw) (gate.Answer[int], error) {
			d.Step = d.Step*shards + i
			return w.draw(d)
		}
		report := g.Run()
		Expect(report.Sweep.Proven).To(BeFalse())
		for step, f := range report.Findings {
			merged.Findings[step*shards+i] = f
		}
		sweeps, sizes = append(sweeps, report.Sweep), append(sizes, len(g.Changed))
	}
	merged.Sweep = gate.MergeSweeps(whole.Settings, sweeps, sizes)
	return merged
}

// simulate returns the share of runs that went red and the calls a step. Where the edit
// names steps, a run counts as red only if it blames some of those and no other.
func simulate(shards int, rates func(*rand.Rand) []float64, change edit) (share, calls float64) {
	for seed := range uint64(*runs) {
		random := rand.New(rand.NewPCG(seed, 7))
		w := newWorld(seed, rates(random))
		broken := change(w, random)
		report := w.inShards(shards, 0.01)
		blamed := judged(report, gate.Regressed)
		innocent := func(step int) bool { return !slices.Contains(broken, step) }
		if broken == nil && red(report) || len(blamed) > 0 && !slices.ContainsFunc(blamed, innocent) {
			share += 1 / float64(*runs)
		}
		calls += float64(w.calls.Load()) / float64(len(w.baseline)**runs)
	}
	AddReportEntry("measured", fmt.Sprintf("in %d: red in %.1f%% of %d runs, %.2f calls a step", shards, 100*share, *runs, calls), ReportEntryVisibilityFailureOrVerbose)
	return share, calls
}

var _ = Describe("the gate in simulation", func() {
	DescribeTable("on 500 steps with realistic noise, in one run and in four shards",
		func(change edit, least, most, mostCalls float64) {
			for shards, moreCalls := range map[int]float64{1: 0, 4: 0.75} {
				share, calls := simulate(shards, func(random *rand.Rand) []float64 { return realistic(500, random) }, change)
				Expect(share).To(BeNumerically(">=", least), "in %d shards", shards)
				Expect(share).To(BeNumerically("<=", most+1e-9), "in %d shards", shards)
				Expect(calls).To(BeNumerically("<=", mostCalls+moreCalls), "in %d shards", shards)
			}
		},
		Entry("a harmless edit", edit(harmless), 0.0, 0.01, 2.0),
		Entry("a tenth of the steps drifted", edit(drifted), 0.0, 0.01, 2.25),
		Entry("borderline steps dealt anew", edit(redealt), 0.0, 0.05, 2.25),
		Entry("one steady step broken", breaks(1, 1), 0.98, 1.0, 2.25),
		Entry("a new wrong answer at a noisy step", edit(novel), 0.90, 1.0, 2.25),
		Entry("five steps that fail 60% of the time", breaks(5, 0.6), 0.90, 1.0, 2.5),
		Entry("thin harm everywhere", edit(thin), 0.85, 1.0, 3.0),
		Entry("as much harm in a quarter of the steps", edit(thinInOneShard), 0.98, 1.0, 6.25),
	)

	DescribeTable("on 36 quiet steps",
		func(change edit, least, most, mostCalls float64) {
			share, calls := simulate(1, func(*rand.Rand) []float64 { return even(36, 0.01) }, change)
			Expect(share).To(And(BeNumerically(">=", least), BeNumerically("<=", most+1e-9)))
			Expect(calls).To(BeNumerically("<=", mostCalls))
		},
		Entry("a harmless edit", edit(harmless), 0.0, 0.01, 3.0),
		Entry("eight steps that fail 40% of the time", breaks(8, 0.4), 0.93, 1.0, 9.0),
		Entry("three steps that fail half the time", breaks(3, 0.5), 0.78, 1.0, 6.0),
	)

	DescribeTable("holds the false-alarm bound when both sides answer alike",
		func(steps int, rate float64, wrong int) {
			share, _ := simulate(1, func(*rand.Rand) []float64 { return even(steps, rate) }, func(w *world, _ *rand.Rand) []int {
				for i := range w.baseline {
					w.baseline[i].wrong, w.candidate[i].wrong = wrong, wrong
				}
				return nil
			})
			Expect(share).To(BeNumerically("<=", 0.01))
		},
		Entry("one step at 50%", 1, 0.5, scattered),
		Entry("8 steps at 30%", 8, 0.3, 1),
		Entry("40 steps at 15%, no two misses alike", 40, 0.15, scattered),
		Entry("200 steps at 50%, no two misses alike", 200, 0.5, scattered),
		Entry("5,000 steps at 3%", 5000, 0.03, 1),
	)

	DescribeTable("holds a loose bound too, where alarms do happen",
		func(shards int) {
			alarms := 0
			for seed := range uint64(1000) {
				if red(newWorld(seed, even(100, 0.3)).inShards(shards, 0.3)) {
					alarms++
				}
			}
			Expect(alarms).To(And(BeNumerically(">", 0), BeNumerically("<=", 300)))
		},
		Entry("in one run", 1),
		Entry("in four shards", 4),
	)
})
