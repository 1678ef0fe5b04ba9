package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// A project is a copy of the example, with the goldens of one decoding.
type project struct {
	options
	dir string
}

// openProject makes the copy at first use. The sampled goldens are the example's own, and
// the greedy ones are recorded.
func openProject(ctx context.Context, o options, decoding string) (*project, error) {
	p := &project{o, filepath.Join(o.work, decoding)}
	if _, err := os.Stat(p.dir); err == nil {
		return p, nil
	}
	draft := &project{o, p.dir + ".new"}
	if err := os.RemoveAll(draft.dir); err != nil {
		return nil, err
	}
	for _, name := range []string{"goldtape.yaml", "agent.py", "tickets.jsonl", promptFile} {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if err := draft.write(name, strings.ReplaceAll(string(data), "http://127.0.0.1:8080/v1", o.baseURL)); err != nil {
			return nil, err
		}
	}
	golden := filepath.Join(draft.dir, "golden")
	if decoding == sampled {
		if err := os.CopyFS(golden, os.DirFS("golden")); err != nil {
			return nil, err
		}
	} else {
		// A run that makes a wrong write fails and is left out, which is no failure of the study.
		record := draft.command(ctx, "record", "--cases", "tickets.jsonl", "--", "python3", "agent.py", "--temperature", "0")
		record.Stderr = os.Stderr
		err := record.Run()
		if _, missing := os.Stat(golden); missing != nil || ctx.Err() != nil {
			return nil, errors.Join(errors.New("could not record the greedy goldens"), err)
		}
	}
	return p, os.Rename(draft.dir, p.dir)
}

func (p *project) write(name, text string) error {
	file := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), 0o644)
}

func (p *project) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.goldtape, append([]string{"-C", p.dir}, args...)...)
	cmd.Env = append(os.Environ(), "OPENAI_API_KEY=")
	return cmd
}

// judge runs a command that samples the model, and reads its JSON. Any verdict but an
// error is a result.
func (p *project) judge(ctx context.Context, into any, journal string, args ...string) error {
	args = append(args, "--json", "--base-url", p.baseURL, "--concurrency", strconv.Itoa(p.concurrency), "--journal", journal)
	var stderr bytes.Buffer
	cmd := p.command(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if status := cmd.ProcessState.ExitCode(); ctx.Err() != nil || err != nil && status != 1 && status != 3 {
		return fmt.Errorf("goldtape %s: %w\n%s%.500s", args[0], errors.Join(err, ctx.Err()), &stderr, out)
	}
	return json.Unmarshal(out, into)
}
