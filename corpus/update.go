package corpus

import (
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/corpus/internal/stage"
)

// Update changes the goldens with these ids, all of them or, on any error, none. Each is
// read, given to edit and written back to the file where it is, under the corpus's lock,
// so no other writer's change is lost. edit must keep the id and not write to the corpus.
func (c *Corpus) Update(ids []string, edit func(*Trace) error) error {
	return c.update(ids, true, edit)
}

func (c *Corpus) update(ids []string, check bool, edit func(*Trace) error) error {
	s, err := stage.Begin(c.dir)
	if err != nil {
		return err
	}
	defer s.Close()
	a := c.newAddition(s, false)
	a.edited = true
	return s.Commit(func() ([]stage.Move, error) {
		index, err := c.index()
		if err != nil {
			return nil, err
		}
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			if err := a.edit(index, id, check, edit); err != nil {
				return nil, err
			}
		}
		return a.plan()
	})
}

func (a *addition) edit(x index, id string, check bool, edit func(*Trace) error) error {
	file, err := a.corpus.locate(x, id)
	if err != nil {
		return err
	}
	t, err := a.corpus.load(file, check)
	if err != nil {
		return err
	}
	if err := edit(t); err != nil {
		return err
	}
	if t.ID != id {
		return fmt.Errorf("an update changed the id %q to %q; add the trace under its new id instead", id, t.ID)
	}
	return a.take(t)
}
