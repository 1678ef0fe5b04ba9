//go:build purego || !(amd64 || arm64)

package matrix

const hasVectors = false

func vectorTile(int, *float32, int, *float32, *float32, int, int) { panic("matrix: no vector kernel") }
