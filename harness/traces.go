package harness

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/config"
)

// loadOptional is for the commands that can do without a config file, unless one was named.
func loadOptional(path string) (*config.Config, error) {
	c, err := config.Load(cmp.Or(path, config.FileName))
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return config.Default("."), nil
	}
	return c, err
}

// OpenCorpus returns the corpus that a config file names. With "" it reads goldtape.yaml,
// or takes the folder "golden" if there is none.
func OpenCorpus(configFile string) (*corpus.Corpus, error) {
	c, err := loadOptional(configFile)
	if err != nil {
		return nil, err
	}
	return corpus.Open(c.Path(c.Corpus)), nil
}

// OpenBranches returns the folder of traces that forks have made. The config file is as
// for OpenCorpus.
func OpenBranches(configFile string) (*corpus.Corpus, error) {
	c, err := loadOptional(configFile)
	if err != nil {
		return nil, err
	}
	return corpus.Open(branchFolder(c)), nil
}

func branchFolder(c *config.Config) string {
	return filepath.Join(string(journal.FolderOf(c.Dir)), "forks")
}

// Traces yields the traces that a name stands for: an importable file, "-" for standard
// input, the id of a golden or a branch, or a folder. A file wins over an id, and an id over
// a folder, since a trace may well be called "docs" or "tests". The config file is as for
// OpenCorpus.
func Traces(configFile, name string) iter.Seq2[*corpus.Trace, error] {
	info, missing := os.Stat(name)
	if name == "-" || missing == nil && !info.IsDir() {
		return corpus.Import(name, corpus.ImportOptions{})
	}
	var t *corpus.Trace
	c, err := loadOptional(configFile)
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
		if forked, other := corpus.Open(branchFolder(c)).Find(id); !errors.Is(other, corpus.ErrNotFound) {
			return forked, other
		}
	}
	return t, err
}

// onlyTrace is Traces for a name that must stand for one.
func onlyTrace(configFile, name string) (only *corpus.Trace, _ error) {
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

func traceSeq(traces ...*corpus.Trace) iter.Seq2[*corpus.Trace, error] {
	return func(yield func(*corpus.Trace, error) bool) {
		for _, t := range traces {
			if !yield(t, nil) {
				return
			}
		}
	}
}
