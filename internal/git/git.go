// Package git runs git, with no shell and no prompt. It imports nothing from this module.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Run returns what git prints in dir, with env added to the environment. The error wraps
// an *exec.ExitError if git ran.
func Run(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	// These keep a temporary index from leaving anything in .git, or omitting files, and
	// the repository's hooks from running.
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = slices.Concat(cmd.Environ(), []string{"GIT_TERMINAL_PROMPT=0"}, env)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return string(out), nil
}

// Locate returns the root of the checkout that holds dir, and dir's path from there: ""
// or with a final slash.
func Locate(ctx context.Context, dir string) (root, prefix string, err error) {
	out, err := Run(ctx, dir, nil, "rev-parse", "--show-toplevel", "--show-prefix")
	root, prefix, _ = strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	return root, prefix, err
}
