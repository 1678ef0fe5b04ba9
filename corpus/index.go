package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/goldtape/goldtape/corpus/internal/chain"
	"github.com/goldtape/goldtape/internal/textfile"
)

const traceExt = ".json"

// ErrNotFound is wrapped by the error for an id that the corpus does not hold.
var ErrNotFound = errors.New("no such trace")

// Find loads the trace with this id, wherever its file was moved. It reads the start
// of every file, so All is the way to get many.
func (c *Corpus) Find(id string) (*Trace, error) {
	index, err := c.index()
	if err != nil {
		return nil, err
	}
	file, err := c.locate(index, id)
	if err != nil {
		return nil, err
	}
	return c.Load(file)
}

func (c *Corpus) locate(index index, id string) (string, error) {
	if file, err := index.file(id); file != "" || err != nil {
		return file, err
	}
	hint := ""
	if near := index.nearest(id); near != "" {
		hint = fmt.Sprintf("; did you mean %q?", near)
	}
	return "", fmt.Errorf("%w: %q is not in %s%s", ErrNotFound, id, c.dir, hint)
}

// An index holds the files of each id.
type index map[string][]string

func (c *Corpus) index() (index, error) {
	files, err := c.Files()
	if err != nil {
		return nil, err
	}
	x := index{}
	for _, file := range files {
		id, err := peekID(file)
		if err != nil {
			return nil, err
		}
		x[id] = append(x[id], file)
	}
	return x, nil
}

// file returns "" for an id that has none.
func (x index) file(id string) (string, error) {
	switch files := x[id]; len(files) {
	case 0:
		return "", nil
	case 1:
		return files[0], nil
	default:
		return "", duplicate(id, files[0], files[1])
	}
}

func (x index) nearest(id string) (near string) {
	id = strings.ToLower(id)
	best := max(2, len(id)/3) + 1
	for _, known := range slices.Sorted(maps.Keys(x)) {
		lower := strings.ToLower(known)
		if distance := levenshtein.ComputeDistance(id, lower); distance < best {
			near, best = known, distance
		} else if near == "" && strings.HasPrefix(lower, id) {
			near = known
		}
	}
	return near
}

// peekID reads no more of a file than its id needs, as a rule.
func peekID(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(f, 256))
	if id := chain.ID(head); id != "" || err != nil {
		return id, err
	}
	text, err := textfile.ReadUnchecked(file)
	return cmp.Or(chain.ID(text), idFromName(file)), err
}
