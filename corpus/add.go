package corpus

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/corpus/internal/blob"
	"github.com/goldtape/goldtape/corpus/internal/stage"
)

// Added counts what became of the traces given to Add.
type Added struct{ New, Same, Replaced int }

// Add puts traces in the corpus, all of them or, on any error, none. A trace that is
// there already adds nothing, even if it was bound to other templates then, or has
// gained accepted answers since. An id that is there with other content is an error,
// unless replace is set. Memory holds one trace at a time, and a few words for each of
// the others. It removes no secrets: see Trace.Redact.
func (c *Corpus) Add(traces iter.Seq2[*Trace, error], replace bool) (Added, error) {
	s, err := stage.Begin(c.dir)
	if err != nil {
		return Added{}, err
	}
	defer s.Close()
	a := c.newAddition(s, replace)
	for t, err := range traces {
		if err == nil {
			err = a.take(t)
		}
		if err != nil {
			return Added{}, err
		}
	}
	if err := s.Commit(a.plan); err != nil {
		return Added{}, err
	}
	return a.Added, nil
}

type addition struct {
	Added
	corpus, staged *Corpus
	stage          *stage.Stage
	replace        bool
	// edited means that the arrivals are the goldens themselves, so any difference is meant.
	edited   bool
	encoder  encoder
	arrivals []arrival
	sums     map[string][sha256.Size]byte
	// blobs holds those that are staged, and whether the corpus will use each.
	blobs map[string]bool
}

func (c *Corpus) newAddition(s *stage.Stage, replace bool) *addition {
	return &addition{
		corpus: Open(c.dir), staged: Open(s.Dir), stage: s, replace: replace,
		sums: map[string][sha256.Size]byte{}, blobs: map[string]bool{},
	}
}

type arrival struct {
	id, file string
	blobs    []string
}

func (a *addition) take(t *Trace) error {
	content, blobs, err := a.encoder.encode(t)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(content)
	if earlier, ok := a.sums[t.ID]; ok {
		if earlier != sum {
			return fmt.Errorf("two different traces have the id %q; give each its own", t.ID)
		}
		a.Same++
		return nil
	}
	a.sums[t.ID] = sum
	for name, content := range blobs {
		if _, staged := a.blobs[name]; !staged {
			a.blobs[name] = false
			if _, err := a.stage.Write(filepath.Join(blob.Folder, name), content); err != nil {
				return err
			}
		}
	}
	file, err := a.stage.Write(strconv.Itoa(len(a.arrivals)), content)
	a.arrivals = append(a.arrivals, arrival{t.ID, file, slices.Collect(maps.Keys(blobs))})
	return err
}

// plan runs under the corpus's lock.
func (a *addition) plan() ([]stage.Move, error) {
	index, err := a.corpus.index()
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for _, files := range index {
		for _, file := range files {
			taken[strings.ToLower(filepath.Base(file))] = true
		}
	}
	var moves []stage.Move
	for _, t := range a.arrivals {
		file, err := index.file(t.id)
		if err != nil {
			return nil, err
		}
		switch {
		case file == "":
			a.New++
			moves = append(moves, stage.Move{From: t.file, To: filepath.Join(a.corpus.dir, fileName(t.id, taken))})
		case a.sameBytes(file, t):
			a.Same++
		default:
			same, err := a.sameTrace(file, t)
			if err != nil {
				return nil, err
			} else if same {
				a.Same++
				continue
			}
			a.Replaced++
			moves = append(moves, stage.Move{From: t.file, To: file})
		}
		for _, name := range t.blobs {
			a.blobs[name] = true
		}
	}
	first, err := a.planBlobs()
	return append(first, moves...), err
}

func (a *addition) sameBytes(file string, t arrival) bool {
	content, err := os.ReadFile(file)
	return err == nil && sha256.Sum256(content) == a.sums[t.id]
}

// sameTrace returns an error for a golden that differs and may not be replaced.
func (a *addition) sameTrace(file string, t arrival) (bool, error) {
	if a.edited {
		return false, nil
	}
	golden, err := a.corpus.Load(file)
	if _, tampered := errors.AsType[*TamperError](err); tampered && a.replace {
		return false, nil
	} else if tampered {
		// Not wrapped: this is a refused import, which callers tell from a failed verify.
		return false, errors.New(err.Error() + "; pass --replace to overwrite it")
	} else if err != nil {
		return false, err
	}
	arrived, err := a.staged.Load(t.file)
	if err != nil {
		return false, err
	}
	arrived.inheritAccepted(golden)
	var contents [2][]byte
	for i, t := range []*Trace{golden, arrived} {
		if !a.replace {
			t.unbind()
		}
		contents[i], _, err = a.encoder.encode(t)
		if err != nil {
			return false, err
		}
	}
	same := bytes.Equal(contents[0], contents[1])
	if !same && !a.replace {
		return false, fmt.Errorf("%s already holds trace %q, with other content; pass --replace to overwrite it, or give the new one another id", file, t.id)
	}
	return same, nil
}

// unbind forgets the templates, which tell of the day of the import and not of the run.
func (t *Trace) unbind() {
	t.UserTemplate = ""
	for i := range t.Steps {
		t.Steps[i].Template, t.Steps[i].Vars, t.Steps[i].PromptFile = "", nil, nil
	}
}

func (a *addition) planBlobs() (moves []stage.Move, err error) {
	move := func(name string) stage.Move {
		return stage.Move{From: filepath.Join(a.stage.Dir, blob.Folder, name), To: filepath.Join(a.corpus.dir, blob.Folder, name)}
	}
	for _, name := range slices.Sorted(maps.Keys(a.blobs)) {
		if !a.blobs[name] {
			continue
		}
		switch _, err := blob.Read(move(name).To); {
		case errors.Is(err, blob.ErrEdited) && !a.replace:
			return nil, fmt.Errorf("%w; restore it from git, or pass --replace to overwrite it", err)
		case errors.Is(err, blob.ErrEdited), errors.Is(err, blob.ErrMissing):
			moves = append(moves, move(name))
		case err != nil:
			return nil, err
		}
	}
	const attributes = ".gitattributes"
	if _, err := os.Stat(move(attributes).To); len(moves) == 0 || !errors.Is(err, fs.ErrNotExist) {
		return moves, nil
	}
	_, err = a.stage.Write(filepath.Join(blob.Folder, attributes), []byte("* -text\n"))
	return append(moves, move(attributes)), err
}
