package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// A Change is one event that is not as it was signed.
type Change struct {
	// Event is the index of the event now, or for a dropped one, of one near its place.
	Event int
	// What is as "step 2 was edited".
	What string
}

// Changes says how a trace differs from its signed entry.
func Changes(signed, now Entry) (changes []Change) {
	if signed.Head == now.Head {
		return nil
	}
	places := map[string][]int{}
	for i, mark := range signed.Marks {
		places[mark] = append(places[mark], i)
	}
	// kept holds the events that are in both, and from where each of them was.
	var kept, from, added, gone []int
	for i, mark := range now.Marks {
		if was := places[mark]; len(was) > 0 {
			kept, from, places[mark] = append(kept, i), append(from, was[0]), was[1:]
		} else {
			added = append(added, i)
		}
	}
	for _, left := range places {
		gone = append(gone, left...)
	}
	slices.Sort(gone)
	before, after := names(signed.Marks), names(now.Marks)
	for rank, inOrder := range slices.Sorted(slices.Values(from)) {
		if from[rank] != inOrder {
			changes = append(changes, Change{kept[rank], before[from[rank]] + " was reordered"})
		}
	}
	for _, i := range added {
		verb := " was added"
		if n := slices.IndexFunc(gone, func(was int) bool { return kind(signed.Marks[was]) == kind(now.Marks[i]) }); n >= 0 {
			verb, gone = " was edited", slices.Delete(gone, n, n+1)
		}
		changes = append(changes, Change{i, after[i] + verb})
	}
	for _, was := range gone {
		changes = append(changes, Change{max(0, min(was, len(after)-1)), before[was] + " was dropped"})
	}
	if changes == nil {
		return []Change{{0, "it was edited"}}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return a.Event - b.Event })
	return changes
}

func kind(mark string) string {
	kind, _, _ := strings.Cut(mark, ":")
	return kind
}

// names counts steps as reports do.
func names(marks []string) []string {
	out, steps := make([]string, len(marks)), 0
	for i, mark := range marks {
		out[i] = fmt.Sprintf("event %d (%q)", i+1, kind(mark))
		if kind(mark) == "step" {
			steps++
			out[i] = fmt.Sprintf("step %d", steps)
		}
	}
	return out
}
