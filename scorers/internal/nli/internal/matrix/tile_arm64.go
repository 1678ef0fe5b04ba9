//go:build !purego

package matrix

// Every arm64 processor has NEON.
const hasVectors = true

//go:noescape
func vectorTile(k int, a *float32, aStride int, b, c *float32, cStride, ahead int)
