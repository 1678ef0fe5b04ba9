package project

import (
	"fmt"
	"path"
	"slices"

	"github.com/goldtape/goldtape/corpus"
)

// MatchID reports whether an id or a tool's name is a pattern, or matches it as a glob.
func MatchID(pattern, id string) bool {
	globbed, _ := path.Match(pattern, id)
	return globbed || pattern == id
}

// A Filter picks traces by ids or globs, and by tags. An empty list lets all through.
type Filter struct{ IDs, Tags []string }

// An Entry is what settings can pick a trace by, and where it is.
type Entry struct {
	ID, File string
	Tags     []string
	Steps    int
}

// Keeps reports whether the filter picks a trace.
func (f Filter) Keeps(t *corpus.Trace) bool {
	return (len(f.IDs) == 0 || slices.ContainsFunc(f.IDs, func(pattern string) bool { return MatchID(pattern, t.ID) })) &&
		(len(f.Tags) == 0 || slices.ContainsFunc(f.Tags, func(tag string) bool { return slices.Contains(t.Tags, tag) }))
}

// Empty reports whether the filter keeps every trace.
func (f Filter) Empty() bool { return len(f.IDs)+len(f.Tags) == 0 }

// CheckUsed fails if an id or tag picked nothing, since a slip in one of several would
// otherwise narrow the gate in silence.
func (f Filter) CheckUsed(kept []Entry) error {
	for _, pattern := range f.IDs {
		if !slices.ContainsFunc(kept, func(t Entry) bool { return MatchID(pattern, t.ID) }) {
			return fmt.Errorf("the filter picks no trace with the id %q; `goldtape list` shows the ids and tags", pattern)
		}
	}
	for _, tag := range f.Tags {
		if !slices.ContainsFunc(kept, func(t Entry) bool { return slices.Contains(t.Tags, tag) }) {
			return fmt.Errorf("the filter picks no trace with the tag %q; `goldtape list` shows the ids and tags", tag)
		}
	}
	return nil
}
