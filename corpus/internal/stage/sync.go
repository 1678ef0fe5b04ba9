package stage

import (
	"errors"
	"os"

	"golang.org/x/sync/errgroup"
)

// manyFiles is where one flush of the whole file system gets cheaper than one a file.
const manyFiles = 256

// syncFiles puts the content on disk before any name points at it, so that a power cut
// leaves no empty file.
func syncFiles(dir string, moves []Move) error {
	if len(moves) > manyFiles && syncVolume(dir) == nil {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(32) // syncs that overlap share a journal commit
	for _, m := range moves {
		group.Go(func() error { return syncFile(m.From, os.O_WRONLY) })
	}
	return group.Wait()
}

func syncFile(path string, flag int) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
