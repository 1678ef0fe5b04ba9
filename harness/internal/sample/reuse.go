package sample

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"

	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/plain"
)

// keptForReuse is how many runs' samples a project keeps for --reuse.
const keptForReuse = 8

// A reuse is the place of a run's samples among those kept for later runs of the same
// inputs. The run works on a copy, so two at once cannot spoil the kept one.
type reuse struct {
	dir, digest string
	// found means that an earlier run left samples.
	found bool
}

func (r *reuse) path(finished bool) string {
	if finished {
		return filepath.Join(r.dir, r.digest+".jsonl")
	}
	return filepath.Join(r.dir, r.digest+".part.jsonl")
}

func copyJournal(from, to string) error {
	samples, err := os.ReadFile(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o755)
	}
	if err != nil {
		return err
	}
	return atomic.WriteFile(to, bytes.NewReader(samples))
}

// tidy drops its errors, since none is worth failing a run for.
func (r *reuse) tidy(outdated string) {
	_ = os.Remove(outdated)
	_ = journal.Ignore(r.dir)
	entries, _ := os.ReadDir(r.dir)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) != ".jsonl" })
	written := func(e os.DirEntry) (at time.Time) {
		if info, err := e.Info(); err == nil {
			at = info.ModTime()
		}
		return at
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return written(b).Compare(written(a)) })
	for _, old := range entries[min(keptForReuse, len(entries)):] {
		_ = os.Remove(filepath.Join(r.dir, old.Name()))
	}
}

// openReused starts the journal with an earlier run's samples, if there are any.
func (s *Sampler) openReused(digest string) (err error) {
	s.reuse = &reuse{dir: filepath.Join(string(s.project.Folder()), "reuse"), digest: digest}
	for _, finished := range []bool{true, false} {
		kept := s.reuse.path(finished)
		if _, err := os.Stat(kept); err != nil {
			continue
		}
		if _, err := journal.Read(kept); err != nil {
			s.notes = append(s.notes, fmt.Sprintf("An earlier run's samples are damaged, and were not reused: %v.", err))
			continue
		}
		if err := copyJournal(kept, s.Journal.Path); err != nil {
			return fmt.Errorf("cannot save samples: %w; name another file with --journal", err)
		}
		s.reuse.found = true
		s.Journal, err = journal.Read(s.Journal.Path)
		return err
	}
	return nil
}

// keepForReuse follows the closing of the journal.
func (s *Sampler) keepForReuse() (notes []string) {
	r := s.reuse
	if r == nil || !s.Journal.Exists() {
		return nil
	}
	const same = "an earlier run with the same requests, goldens and settings"
	switch calls := s.project.Budget.Spent().Calls; {
	case r.found && calls == 0:
		notes = append(notes, "Reused the samples of "+same+"; no model was called.")
	case r.found:
		notes = append(notes, fmt.Sprintf("Reused the samples of %s, and made %s.", same, plain.Count(calls, "more call")))
	}
	if err := copyJournal(s.Journal.Path, r.path(!s.lacking)); err != nil {
		return append(notes, fmt.Sprintf("The samples could not be kept for --reuse: %v.", err))
	}
	r.tidy(r.path(s.lacking))
	return notes
}
