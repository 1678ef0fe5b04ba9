// Package assign solves the assignment problem by the Hungarian method. It imports
// nothing from this module.
package assign

import (
	"math"
	"slices"
)

// Cheapest gives each row of a square matrix its own column, at the least total
// cost, and returns the row of each column. It takes O(n³) time at worst.
func Cheapest(cost [][]int64) []int {
	n := len(cost)
	// Column n is where each row's augmenting path starts.
	rowOf := slices.Repeat([]int{-1}, n+1)
	rowPrice, columnPrice := make([]int64, n), make([]int64, n+1)
	from := make([]int, n)
	for row := range n {
		slack := slices.Repeat([]int64{math.MaxInt64}, n)
		visited := make([]bool, n+1)
		at := n
		for rowOf[n] = row; rowOf[at] >= 0; {
			visited[at] = true
			i, next := rowOf[at], -1
			for j := range n {
				if visited[j] {
					continue
				}
				if reduced := cost[i][j] - rowPrice[i] - columnPrice[j]; reduced < slack[j] {
					slack[j], from[j] = reduced, at
				}
				// On a tie a free column ends the search, which keeps lists of like elements quadratic.
				if next < 0 || slack[j] < slack[next] || slack[j] == slack[next] && rowOf[j] < 0 && rowOf[next] >= 0 {
					next = j
				}
			}
			step := slack[next]
			for j, seen := range visited {
				if seen {
					rowPrice[rowOf[j]] += step
					columnPrice[j] -= step
				} else {
					slack[j] -= step
				}
			}
			at = next
		}
		for ; at != n; at = from[at] {
			rowOf[at] = rowOf[from[at]]
		}
	}
	return rowOf[:n]
}
