// Package stage changes many files of a folder, all or none. It imports nothing from
// this module.
package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	prefix     = ".staging-"
	lockName   = ".lock"
	ignoreName = ".gitignore"
)

// A Stage is a hidden folder inside the target, so that a rename puts a file in place
// whole. It ignores itself in git, in case its process is killed.
type Stage struct {
	// Dir is the hidden folder.
	Dir    string
	target string
	made   []string
	alive  *flock.Flock
}

// A Move puts the file From at To, in place of any that is there.
type Move struct{ From, To string }

// Begin makes a stage, and the target if it is missing. Close it in every case.
func Begin(target string) (*Stage, error) {
	s := &Stage{target: target}
	s.sweep() // first, since what a killed writer left may be what fills the disk
	var err error
	// Another writer that fails removes the empty target that it made.
	for range 3 {
		if err = s.mkdir(target); err == nil {
			s.Dir, err = os.MkdirTemp(target, prefix)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err == nil {
		s.alive = flock.New(filepath.Join(s.Dir, lockName))
		err = s.alive.Lock()
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(s.Dir, ignoreName), []byte("*\n"), 0o666)
	}
	if err != nil {
		s.Close()
		return nil, s.refusal(err)
	}
	return s, nil
}

// refusal explains a failed write. It leaves out a staged file's name, which is gone by
// the time that anyone reads it.
func (s *Stage) refusal(err error) error {
	if at, ok := errors.AsType[*fs.PathError](err); ok && strings.Contains(at.Path, prefix) {
		err = at.Err
	}
	return fmt.Errorf("cannot write in %s: %w; nothing there was changed, so free some space or mend the folder's permissions, and try again", s.target, err)
}

// mkdir makes a folder and its parents, and notes them for Close.
func (s *Stage) mkdir(dir string) error {
	for at := filepath.Clean(dir); at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(at); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		s.made = append(s.made, at)
	}
	return os.MkdirAll(dir, 0o777)
}

// Write stages a file and returns its path.
func (s *Stage) Write(name string, content []byte) (string, error) {
	path := filepath.Join(s.Dir, name)
	if filepath.Dir(name) != "." {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return "", s.refusal(err)
		}
	}
	if err := os.WriteFile(path, content, 0o666); err != nil {
		return "", s.refusal(err)
	}
	return path, nil
}

// Commit locks the target, asks for the moves and makes them in order. If one fails,
// those before it are undone.
func (s *Stage) Commit(plan func() ([]Move, error)) error {
	unlock, err := lock(s.target)
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", s.target, err)
	}
	defer unlock()
	moves, err := plan()
	if err != nil {
		return err
	}
	if err := syncFiles(s.Dir, moves); err != nil {
		return s.refusal(err)
	}
	var undo []func() error
	folders := map[string]bool{}
	for _, m := range moves {
		back, err := s.move(m, folders)
		if err != nil {
			var stuck error
			for _, back := range slices.Backward(undo) {
				stuck = errors.Join(stuck, back())
			}
			if stuck != nil {
				return errors.Join(err, stuck)
			}
			return s.refusal(err)
		}
		undo = append(undo, back)
	}
	for folder := range folders {
		_ = syncFile(folder, os.O_RDONLY) // not every system can sync a folder
	}
	return nil
}

func (s *Stage) move(m Move, folders map[string]bool) (undo func() error, err error) {
	if folder := filepath.Dir(m.To); !folders[folder] {
		if err := s.mkdir(folder); err != nil {
			return nil, err
		}
		folders[folder] = true
	}
	undo = func() error { return os.Remove(m.To) }
	// The old file is copied and not moved aside, so that a kill never finds it gone.
	if old, err := os.ReadFile(m.To); err == nil {
		backup := m.From + ".old"
		if err := os.WriteFile(backup, old, 0o666); err != nil {
			return nil, err
		}
		undo = func() error { return os.Rename(backup, m.To) }
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return undo, os.Rename(m.From, m.To)
}

// Close removes the stage, and the folders made for it that are still empty.
func (s *Stage) Close() {
	if s.alive != nil {
		_ = s.alive.Close()
		_ = os.RemoveAll(s.Dir)
	}
	slices.SortFunc(s.made, func(a, b string) int { return len(b) - len(a) })
	for _, dir := range s.made {
		_ = os.Remove(dir)
	}
}

// sweep removes the stages of killed processes. A young one may not hold its lock yet,
// unless it has its .gitignore, which is written under the lock.
func (s *Stage) sweep() {
	entries, _ := os.ReadDir(s.target)
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), prefix) {
			continue
		}
		dir := filepath.Join(s.target, e.Name())
		_, unlocked := os.Stat(filepath.Join(dir, ignoreName))
		if info, err := e.Info(); err != nil || unlocked != nil && time.Since(info.ModTime()) < time.Minute {
			continue
		}
		alive := flock.New(filepath.Join(dir, lockName))
		if dead, _ := alive.TryLock(); dead {
			_ = alive.Close()
			_ = os.RemoveAll(dir)
		}
	}
}

// lock locks the folder itself, which leaves no file behind. Windows cannot, but there
// a lock file is safe to remove: that fails while another process has it open.
func lock(dir string) (unlock func(), err error) {
	if runtime.GOOS != "windows" {
		l := flock.New(dir, flock.SetFlag(os.O_RDONLY))
		return func() { _ = l.Close() }, l.Lock()
	}
	l := flock.New(filepath.Join(dir, lockName))
	return func() { _ = l.Close(); _ = os.Remove(l.Path()) }, l.Lock()
}
