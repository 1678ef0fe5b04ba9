package plain

import (
	"fmt"
	"math"
	"strings"
)

// Count writes a number with its noun, in the plural unless it is 1.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Percent writes a share to a tenth of a per cent.
func Percent(share float64) string { return fmt.Sprintf("%g%%", math.Round(1000*share)/10) }

// FirstFew lists three names, and counts the rest.
func FirstFew(ids []string) string {
	const most = 3
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:most], ", "), len(ids)-most)
	}
	return strings.Join(ids, ", ")
}
