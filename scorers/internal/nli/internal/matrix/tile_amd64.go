//go:build !purego

package matrix

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func vectorTile(k int, a *float32, aStride int, b, c *float32, cStride, ahead int)
