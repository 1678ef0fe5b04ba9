package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus/internal/blob"
	"github.com/goldtape/goldtape/internal/textfile"
)

// A Corpus is a folder of traces. It is safe for concurrent use, and several processes
// may share the folder. The traces that it returns share memory, within and among
// them: replace their JSON values, messages and Vars, and never write into them.
type Corpus struct {
	dir   string
	blobs *blob.Store
}

// A TamperError says where a golden is no longer as it was written.
type TamperError struct {
	// Trace is the id, or the file's name if no id can be read. It is empty for a fault in the signatures.
	Trace  string
	File   string
	Line   int
	Reason string
}

func (e *TamperError) Error() string {
	if e.Trace == "" {
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Reason)
	}
	return fmt.Sprintf("%s:%d: trace %q: %s", e.File, e.Line, e.Trace, e.Reason)
}

// Open returns the corpus in dir, which need not exist yet. It does no I/O.
func Open(dir string) *Corpus { return &Corpus{filepath.Clean(dir), blob.NewStore(dir)} }

// Files returns the paths of the trace files, sorted: every .json file at any depth,
// apart from blobs and hidden names. A missing folder has none.
func (c *Corpus) Files() ([]string, error) {
	if _, err := os.Stat(c.dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []string
	// The final separator makes the walk enter a corpus that is a symbolic link.
	root := c.dir + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		switch name := entry.Name(); {
		case entry.IsDir() && (name[0] == '.' || name == blob.Folder):
			return fs.SkipDir
		case !entry.IsDir() && name[0] != '.' && strings.EqualFold(filepath.Ext(name), traceExt):
			files = append(files, path)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the corpus: %w", err)
	}
	slices.Sort(files)
	return files, nil
}

// Load reads one of Files. If its chain or one of its blobs is not as it was written,
// the error is a *TamperError.
func (c *Corpus) Load(file string) (*Trace, error) { return c.load(file, true) }

func (c *Corpus) load(file string, check bool) (*Trace, error) {
	text, err := textfile.ReadUnchecked(file)
	if err != nil {
		return nil, err
	}
	return decode(file, text, c.blobs, check)
}

// All yields the traces in the order of Files, and goes on after an error. A second
// file with the same id gives a *TamperError.
func (c *Corpus) All() iter.Seq2[*Trace, error] {
	return func(yield func(*Trace, error) bool) {
		files, err := c.Files()
		if err != nil {
			yield(nil, err)
			return
		}
		seen := map[string]string{}
		for _, file := range files {
			t, err := c.Load(file)
			if err == nil {
				if first, ok := seen[t.ID]; ok {
					t, err = nil, duplicate(t.ID, first, file)
				} else {
					seen[t.ID] = file
				}
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

func duplicate(id, first, second string) error {
	return &TamperError{Trace: id, File: second, Line: 1, Reason: first + " has the same id; remove one of the two"}
}

// Verify reads every trace and the blobs that it uses afresh. It returns how many
// files it read and the first problem of each. A file that cannot be judged, being
// unreadable or of a newer format, gives err, and the others are still checked.
func (c *Corpus) Verify() (traces int, problems []*TamperError, err error) {
	for _, failure := range Open(c.dir).All() {
		if problem, ok := errors.AsType[*TamperError](failure); ok {
			problems = append(problems, problem)
		} else if failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		traces++
	}
	return traces, problems, err
}

// Seal accepts an edit by hand: it reads the trace without checking its chain, and
// writes it again. An edited blob is still refused, since other traces may share it.
func (c *Corpus) Seal(id string) error {
	return c.update([]string{id}, false, func(*Trace) error { return nil })
}
