// Package history reads a git repository, and writes its commits, whole or in part, to
// other folders. It changes nothing in the repository. It imports only the module's
// internal packages.
//
// Git is run with no shell. A name from the user reaches it only in Resolve, after
// --end-of-options; every other function takes full hashes.
package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/git"
)

// A Repo is a repository, seen from one of its folders.
type Repo struct {
	root string
	// env is set while there is a snapshot.
	env []string
	// Prefix is that folder's path from the root: "" or with a final slash.
	Prefix string
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	root, prefix, err := git.Locate(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("%w; the project must be in a git checkout", err)
	}
	return &Repo{root: root, Prefix: prefix}, nil
}

func (r *Repo) git(ctx context.Context, env []string, args ...string) (string, error) {
	return git.Run(ctx, r.root, slices.Concat(r.env, env), args...)
}

// Resolve returns the full hash of the commit that a user named.
func (r *Repo) Resolve(ctx context.Context, name string) (string, error) {
	// In two steps, since a suffix would become part of a name such as ":/fix typo".
	object, err := r.git(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
	if err == nil && !strings.HasPrefix(object, "^") {
		if hash, err := r.git(ctx, nil, "rev-parse", "--verify", "--quiet", strings.TrimSpace(object)+"^{commit}"); err == nil {
			return strings.TrimSpace(hash), nil
		}
	}
	return "", fmt.Errorf("%q is not a commit here; name a hash, branch or tag, and in a shallow clone run `git fetch --unshallow` first", name)
}

// Subject returns the first line of a commit's message, or "" if it cannot be read.
func (r *Repo) Subject(ctx context.Context, commit string) string {
	out, _ := r.git(ctx, nil, "rev-list", "--max-count=1", "--format=%s", commit, "--")
	_, subject, _ := strings.Cut(out, "\n")
	return strings.TrimSpace(subject)
}

// Parents lists a commit's parents, the first one first.
func (r *Repo) Parents(ctx context.Context, commit string) ([]string, error) {
	out, err := r.git(ctx, nil, "rev-parse", commit+"^@")
	return strings.Fields(out), err
}

// Fork returns the latest commit that both descend from, or "" if they share none.
func (r *Repo) Fork(ctx context.Context, a, b string) (string, error) {
	out, err := r.git(ctx, nil, "merge-base", a, b)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// Line lists the commits from one to its descendant, both included, each a parent of the
// next. It follows first parents wherever they lead there. It is nil if to is no descendant.
func (r *Repo) Line(ctx context.Context, from, to string) ([]string, error) {
	out, err := r.git(ctx, nil, "rev-list", "--parents", "--ancestry-path", from+".."+to, "--")
	if err != nil {
		return nil, err
	}
	parents := map[string][]string{}
	for row := range strings.Lines(out) {
		hashes := strings.Fields(row)
		parents[hashes[0]] = hashes[1:]
	}
	line := []string{to}
	for at := to; at != from; {
		i := slices.IndexFunc(parents[at], func(p string) bool { return p == from || parents[p] != nil })
		if i < 0 {
			return nil, nil
		}
		at = parents[at][i]
		line = append(line, at)
	}
	slices.Reverse(line)
	return line, nil
}

// LastEdit returns the latest commit after from, up to to, that changed a file, or "" if none did.
func (r *Repo) LastEdit(ctx context.Context, from, to, name string) (string, error) {
	out, err := r.git(ctx, []string{"GIT_LITERAL_PATHSPECS=1"}, "rev-list", "--max-count=1", from+".."+to, "--", name)
	return strings.TrimSpace(out), err
}

// Export writes a commit's files to a new temporary folder, which remove deletes.
func (r *Repo) Export(ctx context.Context, commit string) (dir string, remove func(), err error) {
	temp, err := tempDir()
	if err != nil {
		return "", nil, err
	}
	dir, remove = filepath.Join(temp, "tree"), func() { _ = os.RemoveAll(temp) }
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(temp, "index")}
	if err = os.Mkdir(dir, 0o700); err == nil {
		_, err = r.git(ctx, index, "read-tree", commit)
	}
	if err == nil {
		_, err = r.git(ctx, index, "checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/")
	}
	if err != nil {
		remove()
		return "", nil, err
	}
	return dir, remove, nil
}
