package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/goldtape/goldtape/harness/result"
)

// bisect commits the history to a copy of the project, and searches it from end to end.
func (p *project) bisect(ctx context.Context) (measured, error) {
	history, err := loadEdits(historyFile, true)
	if err != nil {
		return measured{}, err
	}
	repo := &project{p.options, filepath.Join(p.work, "history")}
	if err := repo.copyOf(p); err != nil {
		return measured{}, err
	}
	if err := repo.commit(ctx, "Record the goldens"); err != nil {
		return measured{}, err
	}
	for _, e := range history {
		if err := repo.write(promptFile, e.prompt); err != nil {
			return measured{}, err
		}
		if err := repo.commit(ctx, e.Name); err != nil {
			return measured{}, err
		}
	}
	var found result.BisectResult
	err = repo.judge(ctx, &found, "bisect.jsonl", "bisect", fmt.Sprintf("HEAD~%d", len(history)), "HEAD")
	return measured{Exit: found.Exit, Cost: costOf(found.Spent), Culprits: found.Culprits}, err
}

func (p *project) copyOf(other *project) error {
	if err := os.RemoveAll(p.dir); err != nil {
		return err
	}
	return os.CopyFS(p.dir, os.DirFS(other.dir))
}

// commit also changes a file that the agent does not read, so that no commit is empty.
func (p *project) commit(ctx context.Context, subject string) error {
	if err := p.write("NEWS", subject+"\n"); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--quiet"},
		{"add", "NEWS", "goldtape.yaml", "golden", promptFile},
		{"-c", "user.name=study", "-c", "user.email=study@example.com", "commit", "--no-gpg-sign", "--message", subject},
	} {
		git := exec.CommandContext(ctx, "git", args...)
		git.Dir = p.dir
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %v: %w\n%s", args, err, out)
		}
	}
	return nil
}
