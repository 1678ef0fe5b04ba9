package matrix

// tile adds to a tile of c the product of tileRows rows of a, k long, and the panel b.
// It may prefetch from b[ahead] on, which need not exist.
func tile(k int, a []float32, aStride int, b, c []float32, cStride, ahead int) {
	// Assembly checks no bounds.
	_, _, _ = a[(tileRows-1)*aStride+k-1], b[k*tileCols-1], c[(tileRows-1)*cStride+tileCols-1]
	if hasVectors {
		vectorTile(k, &a[0], aStride, &b[0], &c[0], cStride, ahead)
		return
	}
	portableTile(k, a, aStride, b, c, cStride)
}

// portableTile sums in the same order as vectorTile, and differs only where the compiler
// rounds a product before adding it.
func portableTile(k int, a []float32, aStride int, b, c []float32, cStride int) {
	for r := range tileRows {
		for left := 0; left < tileCols; left += 8 {
			out := (*[8]float32)(c[r*cStride+left:])
			s0, s1, s2, s3, s4, s5, s6, s7 := out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7]
			for i, x := range a[r*aStride:][:k] {
				w := (*[8]float32)(b[i*tileCols+left:])
				s0 += x * w[0]
				s1 += x * w[1]
				s2 += x * w[2]
				s3 += x * w[3]
				s4 += x * w[4]
				s5 += x * w[5]
				s6 += x * w[6]
				s7 += x * w[7]
			}
			*out = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}
