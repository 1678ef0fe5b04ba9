// Package lists keeps lists of names and notes free of repeats. It imports nothing from this module.
package lists

import (
	"slices"
)

// Including adds a name to a sorted list, unless it is there or empty.
func Including(names []string, name string) []string {
	if at, found := slices.BinarySearch(names, name); !found && name != "" {
		return slices.Insert(names, at, name)
	}
	return names
}

// Union keeps the order of first appearance.
func Union(known, more []string) []string {
	for _, s := range more {
		if !slices.Contains(known, s) {
			known = append(known, s)
		}
	}
	return known
}
