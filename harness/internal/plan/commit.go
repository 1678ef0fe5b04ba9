package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/goldtape/goldtape/harness/internal/history"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/replay"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
)

// ConfigIn returns where a config file would be in a commit's export, following a rename.
func ConfigIn(ctx context.Context, repo *history.Repo, commit, tree, file string) (string, error) {
	name := path.Join(repo.Prefix, filepath.Base(file))
	var err error
	if !exists(filepath.Join(tree, name)) {
		name, err = repo.FormerPath(ctx, commit, "HEAD", name)
	}
	return filepath.Join(tree, name), err
}

// atCommit returns a run's config with the candidate and tool names of a commit's own. A tool
// is live only if both say so, since the commit's code for it may not have been safe to run.
func atCommit(c, own *config.Config, liveWrites bool) (*config.Config, error) {
	effects, err := project.Open(own, project.Env{Offline: true})
	at := *c
	at.Dir, at.Candidate, at.Tools = own.Dir, own.Candidate, renamedAs(own, c.Tools)
	at.Permits = replay.LiveTools(own, effects.Comparer, liveWrites)
	return &at, err
}

// renamedAs gives tools the names that they have in another config, and keeps their rules.
func renamedAs(other *config.Config, tools []config.Tool) []config.Tool {
	tools = slices.Clone(tools)
	for i, t := range tools {
		if t.Was != "" && other.Renames()[t.Was] == "" {
			tools[i].Name, tools[i].Was = t.Was, ""
		}
	}
	for _, renamed := range other.Tools {
		if renamed.Was == "" {
			continue
		}
		at := slices.IndexFunc(tools, func(t config.Tool) bool { return cmp.Or(t.Was, t.Name) == renamed.Was })
		if at < 0 {
			at, tools = len(tools), append(tools, config.Tool{Origin: renamed.Origin})
		}
		tools[at].Name, tools[at].Was = renamed.Name, renamed.Was
	}
	return tools
}

// setUp runs the user's --setup command, if there is one, in a commit's files.
func setUp(ctx context.Context, command, dir string, redactor *redact.Redactor) error {
	if command == "" {
		return nil
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "cmd", "/C", command)
	}
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if out, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		const tail = 600
		said := strings.TrimSpace(redactor.Text(string(out)))
		return fmt.Errorf("--setup failed (%w): %s", err, strings.ToValidUTF8(said[max(0, len(said)-tail):], ""))
	}
	return nil
}

// CommitVersion readies the export that holds a config file, and returns the project with that commit's
// candidate. A commit with no config file gives only the files that the project's candidate
// names. Trusted is the base that the project's settings come from, or nil.
func CommitVersion(ctx context.Context, p *project.Project, configFile, setup string, trusted *Base, liveWrites bool) (*replay.Version, error) {
	c := new(*p.Config)
	c.Dir = filepath.Dir(configFile)
	if exists(configFile) {
		own, err := config.Load(configFile)
		if err != nil {
			return nil, err
		}
		if c, err = atCommit(p.Config, own, liveWrites); err != nil {
			return nil, err
		}
		if trusted != nil {
			c.Candidate = stillTested(own, trusted.own.Candidate)
		}
		if own.Candidate.Provider != nil {
			c.Candidate.Provider = p.Config.Candidate.Provider // an old address is not sent today's keys
		}
	}
	if err := setUp(ctx, setup, c.Dir, p.Redactor); err != nil {
		return nil, err
	}
	return replay.NewVersion(p, c)
}
