package action

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/git"
)

// A checkout is a git working tree, seen from one of its folders.
type checkout struct {
	// Prefix is that folder's path from Root: "" or with a final slash.
	Root, Prefix string
	dir          string
	// credentials is the environment for a fetch that the checkout's own cannot make.
	credentials []string
}

// openCheckout finds the checkout that holds dir.
func openCheckout(ctx context.Context, dir string) (*checkout, error) {
	root, prefix, err := git.Locate(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("%w; run actions/checkout first, and in a container install git before that", err)
	}
	return &checkout{Root: root, Prefix: prefix, dir: dir}, nil
}

// authorize lets fetches from the server fall back on a token, as they must in a private
// repository that was checked out with persist-credentials: false. It is never stored.
func (c *checkout) authorize(server, token string) {
	if token == "" {
		return
	}
	key := "http." + server + "/.extraheader"
	header := "Authorization: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	// The empty value drops a stored header, since GitHub refuses two.
	c.credentials = []string{"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=" + key, "GIT_CONFIG_VALUE_0=", "GIT_CONFIG_KEY_1=" + key, "GIT_CONFIG_VALUE_1=" + header}
}

func (c *checkout) git(ctx context.Context, env []string, args ...string) (string, error) {
	out, err := git.Run(ctx, c.dir, env, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// tracks reports whether anything of that name or under it is committed. Case is ignored,
// as some runners' file systems do.
func (c *checkout) tracks(ctx context.Context, name string) (bool, error) {
	out, err := c.git(ctx, nil, "ls-files", "--", ":(icase,literal)"+name)
	return out != "", err
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)`)

// edits returns the first line that differs from a commit's, for each of the files that do.
// Files are named from the checkout's folder, and in the result from its root.
func (c *checkout) edits(ctx context.Context, since string, files []string) (places []result.Hunk) {
	for _, file := range files {
		diff, _ := c.git(ctx, nil, "diff", "--no-ext-diff", "--no-color", "--unified=0", since, "--", ":(literal)"+file)
		if hunk := hunkHeader.FindStringSubmatch(diff); hunk != nil {
			line, _ := strconv.Atoi(hunk[1])
			places = append(places, result.Hunk{File: filepath.ToSlash(filepath.Join(c.Prefix, file)), Line: max(line, 1)})
		}
	}
	return places
}

// holds reports whether HEAD is the commit, or descends from it in the history at hand.
func (c *checkout) holds(ctx context.Context, commit string) bool {
	_, err := c.git(ctx, nil, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD")
	return err == nil
}

// parents reads the commit itself, since a shallow clone hides them from other commands.
func (c *checkout) parents(ctx context.Context, commit string) (parents []string) {
	text, _ := c.git(ctx, nil, "cat-file", "commit", "--end-of-options", commit)
	header, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if hash, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, hash)
		}
	}
	return parents
}

// boundary lists the commits at which a shallow clone's history is cut.
func (c *checkout) boundary(ctx context.Context) []string {
	path, _ := c.git(ctx, nil, "rev-parse", "--git-path", "shallow")
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.dir, path)
	}
	text, _ := os.ReadFile(path) // a whole clone has none
	return strings.Fields(string(text))
}

func (c *checkout) fetch(ctx context.Context, args ...string) error {
	args = slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, args)
	_, err := c.git(ctx, nil, args...)
	if err != nil && c.credentials != nil {
		_, err = c.git(ctx, c.credentials, args...)
	}
	return err
}

// branch returns the commit that one of origin's branches is at now, and fetches that one.
func (c *checkout) branch(ctx context.Context, name string) (string, error) {
	args := []string{"origin", "refs/heads/" + name}
	if len(c.boundary(ctx)) > 0 {
		args = slices.Insert(args, 0, "--depth=1")
	}
	if err := c.fetch(ctx, args...); err != nil {
		return "", err
	}
	return c.git(ctx, nil, "rev-parse", "FETCH_HEAD")
}

// fork returns the merge base of two of origin's commits, or "" if they share no history.
// It fetches as little as will settle that, and never makes a history shorter.
func (c *checkout) fork(ctx context.Context, tip, head string) (string, error) {
	for _, more := range []int{1, 50, 1000, 0} {
		if base := c.certainFork(ctx, tip, head); base != "" {
			return base, nil
		}
		args := []string{"--end-of-options", "origin", tip, head}
		if len(c.boundary(ctx)) > 0 {
			depth := "--unshallow"
			if more > 0 {
				count, _ := c.git(ctx, nil, "rev-list", "--count", "HEAD")
				have, _ := strconv.Atoi(count)
				depth = fmt.Sprintf("--depth=%d", have+more)
			}
			args = slices.Insert(args, 0, depth)
		}
		if err := c.fetch(ctx, args...); err != nil {
			return "", err
		}
	}
	return c.certainFork(ctx, tip, head), nil
}

// certainFork is "" while a later merge base could lie behind a cut in the history.
func (c *checkout) certainFork(ctx context.Context, tip, head string) string {
	base, err := c.git(ctx, nil, "merge-base", "--end-of-options", tip, head)
	if err != nil || base == tip || base == head {
		return base
	}
	since, err := c.git(ctx, nil, "rev-list", tip, head, "^"+base, "--")
	cut := func(commit string) bool { return strings.Contains(since, commit) }
	if err != nil || slices.ContainsFunc(c.boundary(ctx), cut) {
		return ""
	}
	return base
}
