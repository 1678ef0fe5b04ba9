package gate_test

import (
	"flag"
	"fmt"
	"maps"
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
	g := w.gate()
	g.FalseAlarm, g.Shards = falseAlarm, shards
	merged := gate.Report[int]{Findings: map[int]*gate.Finding[int]{}}
	for i := range shards {
		var steps []int
		for step := i; step < len(g.Changed); step += shards {
			steps = append(steps, step)
		}
		report := g.RunOn(steps)
		maps.Copy(merged.Findings, report.Findings)
		merged.Sweep.Proven = merged.Sweep.Proven || report.Sweep.Proven
	}
	return merged
}

// simulate returns the share of runs that went red and the calls a step. Where the edit
// names steps, a run counts as red only if it blames some of those and no other; of many, nine in ten.
func simulate(shards int, rates func(*rand.Rand) []float64, change edit) (share, calls float64) {
	for seed := range uint64(*runs) {
		random := rand.New(rand.NewPCG(seed, 7))
		w := newWorld(seed, rates(random))
		broken := change(w, random)
		report := w.inShards(shards, 0.01)
		blamed := judged(report, gate.Regressed)
		innocent := func(step int) bool { return !slices.Contains(broken, step) }
		if broken == nil && red(report) || len(blamed) > 0 && (len(broken) < 50 || 10*len(blamed) >= 9*len(broken)) && !slices.ContainsFunc(blamed, innocent) {
			share += 1 / float64(*runs)
		}
		calls += float64(w.calls.Load()) / float64(len(w.baseline)**runs)
	}
	AddReportEntry("measured", fmt.Sprintf("in %d: red in %.1f%% of %d runs, %.2f calls a step", shards, 100*share, *runs, calls), ReportEntryVisibilityFailureOrVerbose)
	return share, calls
}

var _ = Describe("the gate in simulation", func() {
	noisy := func(steps int) func(*rand.Rand) []float64 {
		return func(random *rand.Rand) []float64 { return realistic(steps, random) }
	}
	holds := func(shards int, rates func(*rand.Rand) []float64) any {
		return func(change edit, least, most, mostCalls float64) {
			share, calls := simulate(shards, rates, change)
			Expect(share).To(And(BeNumerically(">=", least), BeNumerically("<=", most+1e-9)))
			Expect(calls).To(BeNumerically("<=", mostCalls))
		}
	}

	DescribeTable("on 500 steps with realistic noise", holds(1, noisy(500)),
		Entry("a harmless edit", edit(harmless), 0.0, 0.01, 1.7),
		Entry("a tenth of the steps drifted", edit(drifted), 0.0, 0.01, 2.25),
		Entry("borderline steps dealt anew", edit(redealt), 0.0, 0.05, 2.25),
		Entry("one steady step broken", breaks(1, 1), 0.98, 1.0, 2.25),
		Entry("a new wrong answer at a noisy step", edit(novel), 0.90, 1.0, 2.25),
		Entry("five steps that fail 60% of the time", breaks(5, 0.6), 0.90, 1.0, 2.5),
		Entry("a fifth of the steps broken", breaks(100, 1), 0.93, 1.0, 3.05),
		Entry("thin harm everywhere", edit(thin), 0.95, 1.0, 3.5),
		Entry("a harmless edit, with a memory", warm(harmless), 0.0, 0.01, 1.25),
		Entry("drift since the memory was filled", warm(drifted), 0.0, 0.01, 2.25),
		Entry("one step broken, with a memory", warm(breaks(1, 1)), 0.98, 1.0, 1.35),
		Entry("thin harm, with a memory", warm(thin), 0.98, 1.0, 2.5),
	)

	DescribeTable("on those in four shards", holds(4, noisy(500)),
		Entry("a harmless edit", edit(harmless), 0.0, 0.01, 2.25),
		Entry("one steady step broken", breaks(1, 1), 0.98, 1.0, 2.25),
		Entry("thin harm everywhere", edit(thin), 0.95, 1.0, 7.0),
		Entry("as much harm in one shard", edit(thinInOneShard), 0.98, 1.0, 6.5),
	)

	DescribeTable("on 100 steps with realistic noise", holds(1, noisy(100)),
		Entry("a harmless edit", edit(harmless), 0.0, 0.01, 2.2),
		Entry("thin harm everywhere", edit(thin), 0.85, 1.0, 7.0),
	)

	DescribeTable("on 36 quiet steps", holds(1, func(*rand.Rand) []float64 { return even(36, 0.01) }),
		Entry("a harmless edit", edit(harmless), 0.0, 0.01, 2.0),
		Entry("eight steps that fail 40% of the time", breaks(8, 0.4), 0.93, 1.0, 9.0),
		Entry("three steps that fail half the time", breaks(3, 0.5), 0.70, 1.0, 7.0),
	)

	DescribeTable("holds the false-alarm bound when both sides answer alike: cold, warm and with a stale memory",
		func(steps int, rate float64, wrong int) {
			for _, memory := range []edit{harmless, warm(harmless), stale} {
				share, _ := simulate(1, func(*rand.Rand) []float64 { return even(steps, rate) }, func(w *world, random *rand.Rand) []int {
					for i := range w.baseline {
						w.baseline[i].wrong, w.candidate[i].wrong = wrong, wrong
					}
					return memory(w, random)
				})
				Expect(share).To(BeNumerically("<=", 0.01+1e-9))
			}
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

// warm fills the memory before an edit.
func warm(then edit) edit {
	return func(w *world, random *rand.Rand) []int {
		w.remembered = slices.Clone(w.baseline)
		return then(w, random)
	}
}

// stale is a memory of a baseline that never missed, which leads the gate to test every miss.
func stale(w *world, _ *rand.Rand) []int {
	w.remembered = make([]habit, len(w.baseline))
	return nil
}
