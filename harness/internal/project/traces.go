package project

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/config"
)

// BranchFolder holds the traces that forks have made.
func BranchFolder(c *config.Config) string {
	return filepath.Join(string(journal.FolderOf(c.Dir)), "forks")
}

// Traces is harness.Traces.
func Traces(configFile, name string) iter.Seq2[*corpus.Trace, error] {
	info, missing := os.Stat(name)
	if name == "-" || missing == nil && !info.IsDir() {
		return corpus.Import(name, corpus.ImportOptions{})
	}
	var t *corpus.Trace
	c, err := LoadOptional(configFile)
	if err == nil {
		t, err = findTrace(c, name)
	}
	if err != nil && missing == nil {
		return corpus.Import(name, corpus.ImportOptions{})
	}
	if errors.Is(err, corpus.ErrNotFound) {
		err = fmt.Errorf("%q is no file or folder, and %w", name, err)
	}
	return func(yield func(*corpus.Trace, error) bool) { yield(t, err) }
}

// findTrace looks among the goldens, and then the branches.
func findTrace(c *config.Config, id string) (*corpus.Trace, error) {
	t, err := corpus.Open(c.Path(c.Corpus)).Find(id)
	if errors.Is(err, corpus.ErrNotFound) {
		if forked, other := corpus.Open(BranchFolder(c)).Find(id); !errors.Is(other, corpus.ErrNotFound) {
			return forked, other
		}
	}
	return t, err
}

// OnlyTrace is Traces for a name that must stand for one.
func OnlyTrace(configFile, name string) (only *corpus.Trace, _ error) {
	for t, err := range Traces(configFile, name) {
		if err != nil {
			return nil, err
		}
		if only != nil {
			return nil, fmt.Errorf("%s holds more than one trace; import it, and name one by its id", name)
		}
		only = t
	}
	if only == nil {
		return nil, fmt.Errorf("%s holds no trace; `goldtape list` shows the goldens", name)
	}
	return only, nil
}

// TraceSeq yields traces that are at hand.
func TraceSeq(traces ...*corpus.Trace) iter.Seq2[*corpus.Trace, error] {
	return func(yield func(*corpus.Trace, error) bool) {
		for _, t := range traces {
			if !yield(t, nil) {
				return
			}
		}
	}
}

// LineageOf returns a trace and the ancestors that can still be found, and the id of the
// golden that it descends from.
func LineageOf(c *config.Config, t *corpus.Trace) (lineage []*corpus.Trace, golden string) {
	for lineage = []*corpus.Trace{t}; t.Parent != nil; lineage = append(lineage, t) {
		parent, err := findTrace(c, t.Parent.ID)
		if err != nil || slices.ContainsFunc(lineage, func(known *corpus.Trace) bool { return known.ID == parent.ID }) {
			return lineage, BranchSuffix.ReplaceAllString(t.Parent.ID, "")
		}
		t = parent
	}
	return lineage, t.ID
}

// BranchSuffix is what a branch's id adds to its golden's.
var BranchSuffix = regexp.MustCompile(`@\d+-[0-9a-f]{8}$`)

// ReadOnce reports whether a name stands for a pipe, which cannot be read again.
func ReadOnce(name string) bool {
	info, err := os.Stat(name)
	return name == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}
