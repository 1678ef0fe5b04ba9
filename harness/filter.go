package harness

import (
	"fmt"
	"path"
	"slices"

	"github.com/goldtape/goldtape/corpus"
)

// A Filter picks traces. An empty list lets all through.
type Filter struct {
	// IDs holds ids or globs, of which a trace must match one.
	IDs []string
	// Tags holds tags, of which a trace must have one.
	Tags []string
}

// Keeps reports whether the filter picks a trace.
func (f Filter) Keeps(t *corpus.Trace) bool {
	return (len(f.IDs) == 0 || slices.ContainsFunc(f.IDs, func(pattern string) bool { return matchID(pattern, t.ID) })) &&
		(len(f.Tags) == 0 || slices.ContainsFunc(f.Tags, func(tag string) bool { return slices.Contains(t.Tags, tag) }))
}

func matchID(pattern, id string) bool {
	globbed, _ := path.Match(pattern, id)
	return globbed || pattern == id
}

func (f Filter) empty() bool { return len(f.IDs)+len(f.Tags) == 0 }

// checkUsed fails if an id or tag picked nothing, since a slip in one of several would
// otherwise narrow the gate in silence.
func (f Filter) checkUsed(kept []*plannedTrace) error {
	for _, pattern := range f.IDs {
		if !slices.ContainsFunc(kept, func(t *plannedTrace) bool { return matchID(pattern, t.id) }) {
			return fmt.Errorf("the filter picks no trace with the id %q; `goldtape list` shows the ids and tags", pattern)
		}
	}
	for _, tag := range f.Tags {
		if !slices.ContainsFunc(kept, func(t *plannedTrace) bool { return slices.Contains(t.tags, tag) }) {
			return fmt.Errorf("the filter picks no trace with the tag %q; `goldtape list` shows the ids and tags", tag)
		}
	}
	return nil
}
