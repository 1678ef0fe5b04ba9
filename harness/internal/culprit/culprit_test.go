package culprit_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/culprit"
)

func TestCulprit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "culprit")
}

const doubt = 0.01

// A world has versions that miss at one of two rates, and counts their samples.
type world struct {
	good, bad float64
	mu        sync.Mutex
	random    *rand.Rand
	drawn     int
}

func newWorld(seed int, good, bad float64) *world {
	return &world{good: good, bad: bad, random: rand.New(rand.NewPCG(uint64(seed), 1))}
}

func (w *world) version(key any, bad bool) *culprit.Version {
	return &culprit.Version{Key: fmt.Sprint(key), Draw: func(int) (bool, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.drawn++
		luck := w.random.Float64()
		return bad && luck < w.bad || !bad && luck < w.good, nil
	}}
}

// fault has ends at which the given number of samples fell as expected.
func (w *world) fault(good, bad any, samples int) *culprit.Fault {
	tally := func(rate float64) culprit.Tally {
		return culprit.Tally{Samples: samples, Misses: int(rate * float64(samples))}
	}
	return culprit.New(culprit.End{Version: w.version(good, false), Tally: tally(w.good)}, culprit.End{Version: w.version(bad, true), Tally: tally(w.bad)})
}

// search reads a letter a version: lower case is good, upper case bad, and "-" does not run.
func (w *world) search(row string) (culprit.Boundary, error) {
	return w.fault(row[0], row[len(row)-1], 20).Search(culprit.Row{Len: len(row), At: func(i int) (*culprit.Version, error) {
		if row[i] == '-' {
			return nil, nil
		}
		return w.version(row[i], row[i] <= 'Z'), nil
	}}, doubt)
}

var _ = Describe("Search", func() {
	DescribeTable("keeps to its confidence among 48 versions", func(good, bad float64, samples, mostDrawn int) {
		const runs, versions = 400, 48
		right, drawn := 0, 0
		for seed := range runs {
			w, guilty := newWorld(seed, good, bad), 1+seed%versions
			found, err := w.fault(0, versions, samples).Search(culprit.Row{Len: versions + 1, At: func(i int) (*culprit.Version, error) {
				return w.version(i, i >= guilty), nil
			}}, doubt)
			if drawn += w.drawn; err == nil && found.Bad == guilty && found.Confidence >= 1-doubt {
				right++
			}
		}
		GinkgoWriter.Printf("right in %d of %d, %d samples a run\n", right, runs, drawn/runs)
		Expect(right).To(BeNumerically(">=", 0.98*runs))
		Expect(drawn / runs).To(BeNumerically("<=", mostDrawn))
	},
		Entry("a fault that always shows", 0.0, 1.0, 15, 25),
		Entry("one that shows 70% of the time", 0.03, 0.7, 15, 60),
		Entry("a noisy step", 0.25, 0.8, 30, 120),
		Entry("thin harm", 0.1, 0.3, 100, 900),
	)

	It("names the first of the versions that ask alike, with no sample", func() {
		w := newWorld(1, 0, 1)
		Expect(w.search("aaaaaaaBBBBBBBBBBBB")).To(Equal(culprit.Boundary{Good: 6, Bad: 7, Confidence: 1}))
		Expect(w.drawn).To(BeZero())
	})

	DescribeTable("finds the boundary", func(row string, good, bad int) {
		Expect(newWorld(1, 0, 1).search(row)).To(And(HaveField("Good", good), HaveField("Bad", bad)))
	},
		Entry("past versions that do not run", "ab--cD-E", 4, 5),
		Entry("around those that hide it", "abc--DE", 2, 5),
		Entry("after a fault that was reverted", "aBaBC", 2, 3),
	)

	It("takes a failed draw for no miss, and stops", func() {
		w, down := newWorld(1, 0, 1), errors.New("down")
		_, err := w.fault(0, 2, 20).Search(culprit.Row{Len: 3, At: func(i int) (*culprit.Version, error) {
			return &culprit.Version{Key: fmt.Sprint(i), Draw: func(int) (bool, error) { return true, down }}, nil
		}}, doubt)
		Expect(err).To(MatchError(down))
	})

	It("gives up where the ends turn out alike", func() {
		never := func(i int) (*culprit.Version, error) { return newWorld(1, 0, 0).version(i, false), nil }
		good, _ := never(0)
		bad, _ := never(9)
		fault := culprit.New(culprit.End{Version: good}, culprit.End{Version: bad})
		_, err := fault.Search(culprit.Row{Len: 10, At: never}, doubt)
		Expect(err).To(MatchError(culprit.ErrUnsure))
	})
})

var _ = DescribeTable("Narrow finds the edits that matter among 12", func(needed, together []int) {
	const runs, edits = 200, 12
	holds := func(set, members []int) bool {
		return !slices.ContainsFunc(members, func(n int) bool { return !slices.Contains(set, n) })
	}
	right := 0
	for seed := range runs {
		w := newWorld(seed, 0.03, 0.7)
		found, err := w.fault("good", "bad", 15).Narrow(edits, func(set []int) (*culprit.Version, error) {
			if slices.ContainsFunc(together, func(n int) bool { return slices.Contains(set, n) }) && !holds(set, together) {
				return nil, nil
			}
			return w.version(set, holds(set, needed)), nil
		}, doubt)
		if err == nil && slices.Equal(found, needed) {
			right++
		}
	}
	Expect(right).To(BeNumerically(">=", 0.95*runs))
},
	Entry("one", []int{7}, nil),
	Entry("the first", []int{0}, nil),
	Entry("two that are harmless apart", []int{2, 9}, nil),
	Entry("two that do not run apart", []int{3, 8}, []int{3, 8}),
)
