package harness

import (
	"slices"
)

// including adds a name to a sorted list, unless it is there or empty.
func including(names []string, name string) []string {
	if at, found := slices.BinarySearch(names, name); !found && name != "" {
		return slices.Insert(names, at, name)
	}
	return names
}

// union keeps the order of first appearance.
func union(known, more []string) []string {
	for _, s := range more {
		if !slices.Contains(known, s) {
			known = append(known, s)
		}
	}
	return known
}
