package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/history"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
)

// A base is the commit whose requests are the baseline. A nil one stands for the recording.
type base struct {
	result.Base
	// touched lists the files that differ from the working tree's, with forward slashes and
	// from the config's folder.
	touched []string

	// tree holds the commit's files until close, and checkout is the working tree's root.
	tree, checkout string
	remove         func()
	// own is the commit's config, or nil if it has none that loads.
	own *config.Config
	// baselines is nil if the commit's requests cannot be learned.
	baselines *baselines
	// unasked means that the change names a provider which a trusted base does not.
	unasked bool
	notes   []string
}

// loadWithBase returns the run's config, and opens o.Base if that is set.
func (o *CheckOptions) loadWithBase(ctx context.Context) (*config.Config, error) {
	c, err := o.load()
	switch {
	case err != nil:
		return nil, err
	case o.Base == "" && (o.TrustBase || o.Setup != ""):
		return nil, errors.New("--trust-base and --setup are about a base; name one with --base REF")
	case o.Base == "":
		return c, nil
	}
	b := &base{Base: result.Base{Ref: o.Base}}
	if c, err = b.open(ctx, *o, c); err != nil {
		b.close()
		return nil, fmt.Errorf("--base %s: %w", o.Base, err)
	}
	o.base = b
	return c, nil
}

func (b *base) open(ctx context.Context, o CheckOptions, head *config.Config) (*config.Config, error) {
	repo, err := history.Open(ctx, head.Dir)
	if err != nil {
		return nil, err
	}
	if b.Commit, err = mergeBase(ctx, repo, b.Ref); err != nil {
		return nil, err
	}
	touched, err := repo.Touched(ctx, b.Commit)
	if err != nil {
		return nil, err
	}
	if b.tree, b.remove, err = repo.Export(ctx, b.Commit); err != nil {
		return nil, err
	}
	b.checkout = filepath.Join(realPath(head.Dir), strings.Repeat("../", strings.Count(repo.Prefix, "/")))
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		if rel, err := filepath.Rel(filepath.Join("/", repo.Prefix), filepath.Join("/", name)); err == nil && !strings.Contains("/"+name, "/.goldtape/") {
			b.touched = append(b.touched, filepath.ToSlash(rel))
		}
	}

	headFile := cmp.Or(o.Config, config.FileName)
	baseFile, err := configIn(ctx, repo, b.Commit, b.tree, headFile)
	if err != nil {
		return nil, err
	}
	// The flags that name a candidate are the change itself.
	o.Config, o.Prompt, o.User, o.Tools, o.Model, o.API, o.Params = baseFile, "", "", "", "", "", nil
	b.own, err = o.load()
	redactor := redact.New(head, os.Environ())
	planted, plantedErr := b.plantedEdits(ctx, repo, touched)
	b.Edits = slices.Concat(settingEdits(baseFile, headFile, redactor), b.scorerEdits(head, touched), planted, b.goldenEdits(head, touched))
	switch {
	case plantedErr != nil:
		return nil, plantedErr
	case len(planted) > 0 && o.TrustBase:
		return nil, fmt.Errorf("the change commits %s, which could decide its verdict in spite of --trust-base; take it out with `git rm -r --cached`", planted[0].Name)
	case errors.Is(err, fs.ErrNotExist) && o.TrustBase:
		return nil, fmt.Errorf("it has no %s for --trust-base to take; merge the config and the goldens first", filepath.Base(headFile))
	case errors.Is(err, fs.ErrNotExist):
		b.fallBack(fmt.Errorf("it has no %s", filepath.Base(headFile)))
		return head, nil
	case err != nil && o.TrustBase:
		return nil, fmt.Errorf("its config does not load, so --trust-base has no settings to take: %s", b.tidy(err))
	case err != nil:
		b.own = nil
		b.fallBack(err)
		return head, nil
	}
	if err := setUp(ctx, o.Setup, b.own.Dir, redactor); err != nil {
		return nil, err
	}
	if o.TrustBase {
		return b.trusted(head)
	}
	return head, nil
}

func mergeBase(ctx context.Context, repo *history.Repo, ref string) (string, error) {
	named, err := repo.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	commit, err := repo.Fork(ctx, named, head)
	if err == nil && commit == "" {
		err = errors.New("it shares no commit with HEAD; in a shallow clone run `git fetch --unshallow` first")
	}
	return commit, err
}

// fallBack leaves the recording as the baseline. That is sound, and a broken base must
// not block the change that mends it.
func (b *base) fallBack(why error) {
	b.notes = append(b.notes, fmt.Sprintf("The baseline is the recording, since the base's requests cannot be learned: %s.", b.tidy(why)))
}

// tidy keeps the temporary folder out of a message.
func (b *base) tidy(err error) string {
	return strings.TrimSuffix(strings.ReplaceAll(err.Error(), b.tree+string(filepath.Separator), ""), ".")
}

func (b *base) close() {
	if b != nil && b.remove != nil {
		b.remove()
	}
}

func (b *base) report() *result.Base {
	if b == nil {
		return nil
	}
	return &b.Base
}

// realPath is absolute, with links followed as far as they exist.
func realPath(name string) string {
	name, _ = filepath.Abs(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// under returns a file's path from a folder, if it is inside that.
func under(dir, file string) (rel string, inside bool) {
	rel, err := filepath.Rel(realPath(dir), realPath(file))
	return rel, err == nil && filepath.IsLocal(rel)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
