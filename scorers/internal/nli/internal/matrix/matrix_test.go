package matrix

import (
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestMatrix(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "matrix")
}

// random holds small whole numbers, whose sums are exact in any order.
func random(rows, cols int) (v View) {
	v.ResizeDense(rows, cols)
	for i := range v.Data {
		v.Data[i] = float32(rand.IntN(19) - 9)
	}
	return v
}

var _ = DescribeTable("MulAdd adds the product and touches nothing around it", func(m, k, n int) {
	a, b, transposed, start := random(m+1, k+3).Part(1, 2, m, k), random(k, n), random(n, k), random(m+2, n+2)
	want := slices.Clone(start.Data)
	for i := range k {
		for col := range n {
			transposed.Row(col)[i] = b.Row(i)[col]
			for row := range m {
				want[(row+1)*start.Stride+col+1] += a.Row(row)[i] * b.Row(i)[col]
			}
		}
	}
	var plain, turned Packed
	plain.Set(b)
	turned.SetTransposed(transposed)
	Expect(turned).To(Equal(plain))
	MulAdd(start.Part(1, 1, m, n), a, &plain)
	Expect(start.Data).To(Equal(want))
},
	Entry("one element", 1, 1, 1),
	Entry("one tile", tileRows, depth, tileCols),
	Entry("less than a tile", 5, 7, 3),
	Entry("ragged every way", 2*tileRows+1, 2*depth+9, 3*tileCols+15),
)

var _ = It("gives the portable kernel's answers, up to rounding", func() {
	a, b, got := random(tileRows, depth), random(depth, tileCols), random(tileRows, tileCols)
	for i := range a.Data {
		a.Data[i] /= 77
	}
	want := slices.Clone(got.Data)
	portableTile(depth, a.Data, depth, b.Data, want, tileCols)
	tile(depth, a.Data, depth, b.Data, got.Data, tileCols, 0)
	for i := range want {
		Expect(got.Data[i]).To(BeNumerically("~", want[i], 1e-4))
	}
})
