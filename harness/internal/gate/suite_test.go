package gate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/gate"
)

// suiteT is for synctest, which needs the real one.
var suiteT *testing.T

func TestGate(t *testing.T) {
	suiteT = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "gate")
}

// A habit is how one side of a simulated step answers: the golden, which is 0, or
// at some rate the answer `wrong`. If that is `scattered`, no two misses are alike.
type habit struct {
	rate  float64
	wrong int
}

const scattered = -1

// A world is a stand-in for a provider. Its answers depend only on the seed and the Draw.
type world struct {
	seed                uint64
	baseline, candidate []habit
	// remembered is how the baseline answered when the memory was filled, or nil.
	remembered []habit
	calls      atomic.Int64
}

func newWorld(seed uint64, rates []float64) *world {
	w := &world{seed: seed}
	for _, rate := range rates {
		w.baseline = append(w.baseline, habit{rate, 1})
	}
	w.candidate = slices.Clone(w.baseline)
	return w
}

func (w *world) draw(d gate.Draw) (gate.Answer[int], error) {
	w.calls.Add(1)
	if d.Side == gate.Baseline {
		return w.answer(d, w.baseline[d.Step]), nil
	}
	return w.answer(d, w.candidate[d.Step]), nil
}

func (w *world) luck(d gate.Draw) *rand.Rand {
	key := uint64(d.Step)<<20 + uint64(d.N)
	for _, c := range []byte(string(d.Side) + string(d.Stage)) {
		key = key*1099511628211 + uint64(c)
	}
	return rand.New(rand.NewPCG(w.seed*0x9e3779b97f4a7c15+key, key*0xbf58476d1ce4e5b9))
}

func (w *world) answer(d gate.Draw, h habit) gate.Answer[int] {
	switch luck := w.luck(d); {
	case luck.Float64() >= h.rate:
		return gate.Answer[int]{}
	case h.wrong == scattered:
		return gate.Answer[int]{Value: 10 + luck.IntN(1<<30), Missed: 1}
	}
	return gate.Answer[int]{Value: h.wrong, Missed: 1}
}

func (w *world) recall(step int) (answers []gate.Answer[int]) {
	for n := 0; n < 10 && w.remembered != nil; n++ {
		answers = append(answers, w.answer(gate.Draw{Step: step, Stage: "memory", N: n}, w.remembered[step]))
	}
	return answers
}

func (w *world) gate() gate.Gate[int] {
	return gate.Gate[int]{
		Settings: gate.Settings{
			FalseAlarm: 0.01, Steady: 0.05, Unsteady: 0.27, ThinHarm: 0.07, MinGuarded: 0.5,
			Swept: 1, Guarding: 1, Seed: w.seed, Workers: 1,
		},
		Changed: slices.Repeat([]bool{true}, len(w.baseline)),
		Draw:    w.draw,
		Recall:  w.recall,
		Fails:   func(int, *gate.Finding[int]) bool { return true },
		Differ: func(_, a, b int) (gate.Aspects, error) {
			if a == b {
				return 0, nil
			}
			return 1, nil
		},
	}
}

func even(steps int, rate float64) []float64 { return slices.Repeat([]float64{rate}, steps) }

// realistic draws miss rates from a beta distribution with a mean of 13%: most steps
// never miss and a few nearly always do. docs/explanation/evidence.md says where the shape comes from.
func realistic(steps int, random *rand.Rand) (rates []float64) {
	const a, b = 0.125, 0.809
	for len(rates) < steps {
		if x, y := math.Pow(random.Float64(), 1/a), math.Pow(random.Float64(), 1/b); x+y <= 1 {
			rates = append(rates, x/(x+y))
		}
	}
	return rates
}

// pick lists in random order the steps whose baseline misses at a rate in [low, high).
func (w *world) pick(low, high float64, random *rand.Rand) []int {
	return slices.DeleteFunc(random.Perm(len(w.baseline)), func(i int) bool {
		return w.baseline[i].rate < low || w.baseline[i].rate >= high
	})
}

func judged[A any](report gate.Report[A], verdict gate.Verdict) (steps []int) {
	for step, f := range report.Findings {
		if f.Verdict == verdict {
			steps = append(steps, step)
		}
	}
	slices.Sort(steps)
	return steps
}

func red(report gate.Report[int]) bool {
	return report.Sweep.Proven || len(judged(report, gate.Regressed)) > 0
}
