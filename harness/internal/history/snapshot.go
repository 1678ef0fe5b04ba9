package history

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Snapshot returns a hash that stands for the working tree, less the files that git
// ignores, in Export and Diff. Its objects are kept outside the repository, until remove.
func (r *Repo) Snapshot(ctx context.Context) (tree string, remove func(), err error) {
	objects, err := r.git(ctx, nil, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return "", nil, err
	}
	temp, err := tempDir()
	if err != nil {
		return "", nil, err
	}
	remove = func() { r.env = nil; _ = os.RemoveAll(temp) }
	r.env = []string{"GIT_OBJECT_DIRECTORY=" + temp}
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(temp, "index")}
	if err = os.Mkdir(filepath.Join(temp, "info"), 0o700); err == nil {
		err = os.WriteFile(filepath.Join(temp, "info", "alternates"), []byte(objects), 0o600)
	}
	for _, args := range [][]string{{"read-tree", "HEAD"}, {"add", "--all"}, {"write-tree"}} {
		if err == nil {
			tree, err = r.git(ctx, index, args...)
		}
	}
	if err != nil {
		remove()
		return "", nil, err
	}
	return strings.TrimSpace(tree), remove, nil
}

// tempDir is absolute, since git runs in another folder.
func tempDir() (string, error) {
	temp, err := os.MkdirTemp("", "goldtape-bisect-")
	if err != nil {
		return "", err
	}
	return filepath.Abs(temp)
}
