package journal

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

var errShared = errors.New("another goldtape is writing that file")

// write adds a whole line or nothing. Part of one, left by a full disk, would spoil the
// line after it.
func (j *Journal) write(line []byte) error {
	if j.file == nil {
		if err := j.open(); err != nil {
			return errors.Join(err, j.Close())
		}
	}
	if j.lead != nil {
		line = append(j.lead, line...)
	}
	if _, err := j.file.WriteAt(line, j.whole); err != nil {
		_ = j.file.Truncate(j.whole)
		return err
	}
	j.whole += int64(len(line))
	j.size, j.lead = j.whole, nil
	return nil
}

// open refuses a file that another run has open, or has changed since this one saw it.
func (j *Journal) open() (err error) {
	dir := filepath.Dir(j.Path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if f := FolderOf(filepath.Dir(filepath.Dir(dir))); f.samples() == dir {
		_ = Ignore(string(f)) // now, since the run may be killed
	}
	j.file, err = os.OpenFile(j.Path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	// On Windows the lock would keep out this run's own writes too.
	if runtime.GOOS != "windows" {
		j.lock = flock.New(j.Path)
		// A file system with no locks is no reason to stop.
		if free, err := j.lock.TryLock(); !free && err == nil {
			return errShared
		}
	}
	if info, err := j.file.Stat(); err == nil && j.Exists() && info.Size() != j.size {
		return errShared
	}
	j.size = j.whole
	return j.file.Truncate(j.whole)
}

// Close must follow the last Add.
func (j *Journal) Close() (err error) {
	if j.file != nil {
		err = j.file.Close()
	}
	if j.lock != nil {
		_ = j.lock.Close()
	}
	j.file, j.lock = nil, nil
	return err
}
