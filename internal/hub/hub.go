// Package hub fetches a model's files from the Hugging Face hub, checks them against
// pinned digests and keeps them in the user's cache. It imports retryafter.
package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A Model is a repository on the hub and the exact files wanted from it.
type Model struct {
	Name string // owner/name
	// Revision is the commit that holds the files, so that a later edit of them does no harm.
	Revision string
	Files    []File
}

// A File is pinned by its content.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

// Options adjust Fetch. The zero value suits a real download.
type Options struct {
	// Progress is called only while something is being downloaded.
	Progress func(doneBytes, totalBytes int64)
	// Stall is how long the server may send nothing before a try is given up.
	Stall time.Duration
	// Pause is the wait before the second try; later waits are longer.
	Pause time.Duration
	// Waiting is told of a wait that the hub asked for, before it begins.
	Waiting func(time.Duration)
}

// Fetch returns a folder that holds the model's files, downloading those that the cache
// lacks. It honours GOLDTAPE_CACHE, HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE and the proxy variables.
func Fetch(ctx context.Context, m Model, o Options) (string, error) {
	dir, err := m.folder()
	if err != nil {
		return "", err
	}
	if len(m.missing(dir)) == 0 {
		return dir, nil
	}
	if slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return "", fmt.Errorf("%s is missing or incomplete in %s, and HF_HUB_OFFLINE forbids a download", m.Name, dir)
	}
	d, err := newDownloader(o)
	if err != nil {
		return "", err
	}
	defer d.client.CloseIdleConnections()

	lock := flock.New(filepath.Join(dir, ".lock"))
	if err = os.MkdirAll(dir, 0o755); err == nil {
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("cannot write to the cache (set GOLDTAPE_CACHE to another folder): %w", err))
	}
	defer lock.Close()

	// Whoever held the lock may have done the work.
	files := m.missing(dir)
	for _, f := range files {
		d.total += f.Size
	}
	for _, f := range files {
		if err := d.download(ctx, m, f, filepath.Join(dir, f.Name)); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// folder is named after the digests, so releases that pin different files can share a cache.
func (m Model) folder() (string, error) {
	root := os.Getenv("GOLDTAPE_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no cache folder (set GOLDTAPE_CACHE to one): %w", err)
		}
		root = filepath.Join(user, "goldtape")
	}
	pins := sha256.New()
	for _, f := range m.Files {
		fmt.Fprintln(pins, f.Name, f.SHA256)
	}
	return filepath.Join(root, "models", fmt.Sprintf("%s-%.6x", strings.ReplaceAll(m.Name, "/", "--"), pins.Sum(nil))), nil
}

// missing goes by size alone: a file gets its name only once its digest has been checked.
func (m Model) missing(dir string) []File {
	return slices.DeleteFunc(slices.Clone(m.Files), func(f File) bool {
		info, err := os.Stat(filepath.Join(dir, f.Name))
		return err == nil && info.Mode().IsRegular() && info.Size() == f.Size
	})
}
