package policy

import (
	"math"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/result"
)

var _ = Describe("The test of growth in tokens", func() {
	// red is the share of runs that ever fail, when looked at after every ten pairs.
	red := func(level float64, grow func(step, tokens int) int) float64 {
		const runs = 200
		luck, failed := rand.New(rand.NewPCG(1, 2)), 0.0
		for range runs {
			l := GrowthLimit{Output: 0.2, Level: level}
			for step := range 140 { // as in a large corpus
				typical := 20 + 200*luck.Float64()
				tokens := func() int { return int(typical * math.Exp(0.7*luck.NormFloat64())) }
				l.Pairs = append(l.Pairs, tokenPair{Output: tokenCounts{grow(step, tokens()), tokens()}})
				if step%10 == 9 && l.judge()[0].Exit == result.ExitRegressed {
					failed++
					break
				}
			}
		}
		return failed / runs
	}

	It("keeps its level on long-tailed noise", func() {
		Expect(red(0.02, func(_, tokens int) int { return tokens })).To(BeNumerically("<=", 0.02))
	})

	It("sees all steps grow, or a third of them grow a lot", func() {
		Expect(red(0.001, func(_, tokens int) int { return 3 * tokens })).To(BeNumerically(">", 0.95))
		Expect(red(0.001, func(step, tokens int) int { return tokens * []int{20, 1, 1}[step%3] })).To(BeNumerically(">", 0.95))
	})
})
