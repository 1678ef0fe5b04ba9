package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/kballard/go-shellquote"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/actions"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// prepareJob fails only if it cannot pass a failure on to the report.
func (a *app) prepareJob(ctx context.Context, j *ciJob) error {
	outputs, err := a.planJob(ctx, j)
	if err != nil {
		outputs, err = map[string]string{}, a.failJob(j, err)
	}
	outputs["job"], outputs["reports"], outputs["artifact"] = j.folder, j.report(""), j.artifact()
	// A name that is taken within one attempt is a mistake, and must not hide another's result.
	outputs["overwrite"] = strconv.FormatBool(j.run.Attempt > 1)
	state, marshalErr := json.Marshal(j, jsonx.Lenient)
	return errors.Join(err, marshalErr, os.WriteFile(j.state(), state, 0o644), actions.SetOutputs(outputs))
}

func (a *app) planJob(ctx context.Context, j *ciJob) (map[string]string, error) {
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
	checkout, err := actions.Open(ctx, ".")
	if err != nil {
		return nil, err
	}
	checkout.Authorize(j.run.Server, os.Getenv("INPUT_TOKEN"))
	j.Prefix = checkout.Prefix
	base, err := j.run.Base(ctx, checkout)
	if err != nil {
		return nil, err
	}
	configFile := cmp.Or(in.Config, config.FileName)
	working, err := a.workingFolder(ctx, filepath.Dir(configFile))
	if err != nil {
		return nil, err
	}
	if base != "" {
		for _, place := range checkout.Edits(ctx, base, candidateFiles(configFile)) {
			j.Suspects = append(j.Suspects, harness.Hunk{File: place.File, Line: place.Line})
		}
	}

	to := j.reports()
	j.Args = []string{"--config", in.Config, "--json", "--junit", to.junit, "--markdown", to.markdown, "--html", to.html}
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
	return outputs, nil
}

func (j *ciJob) checkFlags(base string, extra []string) []string {
	in, flags := j.Inputs, []string{"--journal", j.report("samples.jsonl")}
	add := func(when bool, flag string) {
		if when {
			flags = append(flags, flag)
		}
	}
	add(j.run.Watch(), "--all")
	add(in.Reuse && !j.run.Watch() && !slices.Contains(extra, "--all"), "--reuse")
	add(in.Shard != "", "--shard="+in.Shard)
	if base != "" {
		add(true, "--base="+base)
		add(in.TrustBase, "--trust-base")
		add(in.Setup != "", "--setup="+in.Setup)
		add(in.Explain, "--explain="+base)
	}
	return flags
}

// ownFlags are those that the Action sets, and relies on.
var ownFlags = []string{"-C", "--directory", "--config", "--json", "--junit", "--markdown", "--html", "--journal", "--shard", "--reuse"}

// read takes the inputs from the environment, and returns the words of args.
func (in *ciInputs) read() (extra []string, err error) {
	get := func(name string) string {
		return strings.TrimSpace(os.Getenv("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))))
	}
	on := func(name string) bool {
		value, problem := strconv.ParseBool(get(name))
		if problem != nil {
			err = errors.Join(err, fmt.Errorf("the input %s is %q; make it true or false", name, get(name)))
		}
		return value
	}
	*in = ciInputs{
		Directory: filepath.Clean(get("working-directory")), Config: get("config"), Name: get("name"), Args: get("args"),
		Setup: get("setup"), Shard: get("shard"), Matrix: get("matrix"),
		TrustBase: on("trust-base"), Explain: on("explain"), Reuse: on("reuse"), Merge: on("merge"), Comment: on("comment"),
	}
	if err != nil {
		return nil, err
	}
	if in.Merge && in.Shard != "" {
		return nil, errors.New("the inputs shard and merge are both set; merge in a job of its own")
	}
	if extra, err = shellquote.Split(in.Args); err != nil {
		return nil, fmt.Errorf("the input args: %w; quote it as for a shell", err)
	}
	for _, word := range extra {
		switch flag, _, _ := strings.Cut(word, "="); {
		case slices.Contains(ownFlags, flag):
			return nil, fmt.Errorf("the input args holds %s, which is the Action's to set; leave it out", flag)
		case flag == "--dry-run" || flag == "--help" || flag == "-h":
			return nil, fmt.Errorf("the input args holds %s, which gives no verdict; leave it out", flag)
		}
	}
	return extra, nil
}

// workingFolder returns the .goldtape in dir, without one that was committed: a change
// could bring samples and a judge's verdicts of its own making.
func (a *app) workingFolder(ctx context.Context, dir string) (string, error) {
	const name = ".goldtape"
	folder, err := filepath.Abs(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(folder); err != nil {
		return folder, nil
	}
	checkout, err := actions.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	if tracked, err := checkout.Tracks(ctx, name); err != nil || !tracked {
		return folder, err
	}
	a.annotate("warning", "The repository holds a .goldtape, which this run has deleted unread. Remove it from git.")
	return folder, os.RemoveAll(folder)
}

// candidateFiles lists the files that requests are made from. The check reports a config that does not load.
func candidateFiles(configFile string) (files []string) {
	c, err := config.Load(configFile)
	if err != nil {
		return nil
	}
	for _, file := range c.Candidate.Files() {
		if path := relativeTo(".", c.Path(file)); !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	return files
}

func (a *app) annotate(level, message string) {
	fmt.Fprintln(a.stdout, actions.Annotation{Level: level, Title: "goldtape", Message: message})
}
