package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/lists"
)

// Prepare fails only if it cannot pass a failure on to the report.
func (j *Job) Prepare(ctx context.Context) error {
	outputs, err := j.plan(ctx)
	if err != nil {
		outputs, err = map[string]string{}, j.fail(err)
	}
	outputs["job"], outputs["reports"], outputs["artifact"] = j.folder, j.report(""), j.artifact()
	// A name that is taken within one attempt is a mistake, and must not hide another's result.
	outputs["overwrite"] = strconv.FormatBool(j.run.Attempt > 1)
	return errors.Join(err, os.WriteFile(j.state(), jsonx.Marshal(j), 0o644), setOutputs(outputs))
}

func (j *Job) plan(ctx context.Context) (map[string]string, error) {
	in := &j.Inputs
	extra, err := in.read()
	if err != nil {
		return nil, err
	}
	// The cache's steps start from here, and the check from the working directory.
	cache, err := filepath.Abs(cmp.Or(os.Getenv("GOLDTAPE_CACHE"), filepath.Join(filepath.Dir(j.folder), "goldtape-cache")))
	if err != nil {
		return nil, err
	}
	if err := os.Chdir(in.Directory); err != nil {
		return nil, fmt.Errorf("working-directory: %w; name the folder of goldtape.yaml, and run actions/checkout first", err)
	}
	checkout, err := openCheckout(ctx, ".")
	if err != nil {
		return nil, err
	}
	checkout.authorize(j.run.Server, os.Getenv("INPUT_TOKEN"))
	j.Prefix = checkout.Prefix
	base, err := j.run.base(ctx, checkout)
	if err != nil {
		return nil, err
	}
	configFile := cmp.Or(in.Config, config.FileName)
	working, err := j.workingFolder(ctx, filepath.Dir(configFile))
	if err != nil {
		return nil, err
	}
	if base != "" {
		j.Suspects = checkout.edits(ctx, base, candidateFiles(configFile))
	}

	to := j.reports()
	j.Args = []string{"--config", in.Config, "--json", "--junit", to.JUnit, "--markdown", to.Markdown, "--html", to.HTML}
	outputs := map[string]string{"ready": "true", "base": base}
	if in.Merge {
		j.Args = slices.Concat([]string{"merge", j.shards()}, j.Args, extra)
		outputs["shards"], outputs["shard-pattern"] = j.shards(), j.shardPrefix()+"*"
		return outputs, os.Mkdir(j.shards(), 0o755)
	}
	flags := j.checkFlags(base, extra)
	j.Args = slices.Concat([]string{"check"}, j.Args, flags, extra)
	outputs["cache"] = cache
	if slices.Contains(flags, "--reuse") {
		outputs["reuse"] = filepath.Join(working, "reuse") + "\n" + filepath.Join(working, "judge")
		outputs["reuse-prefix"] = j.key() + "-samples-"
	}
	if in.Memory {
		j.planMemory(filepath.Join(working, "memory"), extra, outputs)
	}
	return outputs, nil
}

func (j *Job) checkFlags(base string, extra []string) []string {
	in, flags := j.Inputs, []string{"--journal", j.report("samples.jsonl")}
	add := func(when bool, flag string) {
		if when {
			flags = append(flags, flag)
		}
	}
	add(j.run.watch(), "--all")
	add(in.Reuse && !j.run.watch() && !slices.Contains(extra, "--all"), "--reuse")
	add(in.Shard != "", "--shard="+in.Shard)
	if base != "" {
		add(true, "--base="+base)
		add(in.TrustBase, "--trust-base")
		add(in.Setup != "", "--setup="+in.Setup)
		add(in.Explain, "--explain="+base)
	}
	return flags
}

// workingFolder returns the .goldtape in dir, without one that was committed: a change
// could bring samples and a judge's verdicts of its own making.
func (j *Job) workingFolder(ctx context.Context, dir string) (string, error) {
	const name = ".goldtape"
	folder, err := filepath.Abs(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(folder); err != nil {
		return folder, nil
	}
	checkout, err := openCheckout(ctx, dir)
	if err != nil {
		return "", err
	}
	if tracked, err := checkout.tracks(ctx, name); err != nil || !tracked {
		return folder, err
	}
	j.annotate("warning", "The repository holds a .goldtape, which this run has deleted unread. Remove it from git.")
	return folder, os.RemoveAll(folder)
}

// candidateFiles lists the files that requests are made from. The check reports a config that does not load.
func candidateFiles(configFile string) (files []string) {
	c, err := config.Load(configFile)
	if err != nil {
		return nil
	}
	for _, file := range c.Candidate.Files() {
		files = append(files, output.Relative(".", c.Path(file)))
	}
	return lists.Union(nil, files)
}
