package assign_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/scorers/internal/assign"
)

func TestAssign(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "assign")
}

func exhaustive(cost [][]int64, taken int) int64 {
	if len(cost) == 0 {
		return 0
	}
	least := int64(math.MaxInt64)
	for j, c := range cost[0] {
		if taken&(1<<j) == 0 {
			least = min(least, c+exhaustive(cost[1:], taken|1<<j))
		}
	}
	return least
}

var _ = It("costs the same as an exhaustive search", func() {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 1000 {
		cost := make([][]int64, trial%7)
		for i := range cost {
			for range cost {
				cost[i] = append(cost[i], random.Int64N(int64(2+trial%10)))
			}
		}
		rows := assign.Cheapest(cost)
		var total int64
		for j, i := range rows {
			total += cost[i][j]
		}
		Expect(total).To(Equal(exhaustive(cost, 0)), "%v", cost)
		Expect(slices.Compact(slices.Sorted(slices.Values(rows)))).To(HaveLen(len(cost)))
	}
})
