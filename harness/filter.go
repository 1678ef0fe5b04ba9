package harness

import (
	"fmt"
	"path"
	"slices"

	"github.com/goldtape/goldtape/corpus"
)

// matchID reports whether an id or a tool's name is a pattern, or matches it as a glob.
func matchID(pattern, id string) bool {
	globbed, _ := path.Match(pattern, id)
	return globbed || pattern == id
}

// A filter picks traces by ids or globs, and by tags. An empty list lets all through.
type filter struct{ IDs, Tags []string }

// An entry is what settings can pick a trace by, and where it is.
type entry struct {
	id, file string
	tags     []string
	steps    int
}

// keeps reports whether the filter picks a trace.
func (f filter) keeps(t *corpus.Trace) bool {
	return (len(f.IDs) == 0 || slices.ContainsFunc(f.IDs, func(pattern string) bool { return matchID(pattern, t.ID) })) &&
		(len(f.Tags) == 0 || slices.ContainsFunc(f.Tags, func(tag string) bool { return slices.Contains(t.Tags, tag) }))
}

// empty reports whether the filter keeps every trace.
func (f filter) empty() bool { return len(f.IDs)+len(f.Tags) == 0 }

// checkUsed fails if an id or tag picked nothing, since a slip in one of several would
// otherwise narrow the gate in silence.
func (f filter) checkUsed(kept []entry) error {
	for _, pattern := range f.IDs {
		if !slices.ContainsFunc(kept, func(t entry) bool { return matchID(pattern, t.id) }) {
			return fmt.Errorf("the filter picks no trace with the id %q; `goldtape list` shows the ids and tags", pattern)
		}
	}
	for _, tag := range f.Tags {
		if !slices.ContainsFunc(kept, func(t entry) bool { return slices.Contains(t.tags, tag) }) {
			return fmt.Errorf("the filter picks no trace with the tag %q; `goldtape list` shows the ids and tags", tag)
		}
	}
	return nil
}
