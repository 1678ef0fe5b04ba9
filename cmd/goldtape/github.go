package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/actions"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/reporters"
)

// githubCommand holds the steps of .github/actions/goldtape. They are apart so that caches
// and uploads can come between them, and so that the one which runs the project's code has
// no token. The Action builds its own binary, so they are hidden and promise nothing.
func (a *app) githubCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "github", Short: "Run a step of the GitHub Action", Hidden: true}
	step := func(name, short string, do func(context.Context, *ciJob) error) {
		cmd.AddCommand(&cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
			ctx, stop := interruptible()
			defer stop()
			job, err := currentJob()
			if err != nil {
				return err
			}
			return do(ctx, job)
		}})
	}
	step("prepare", "Read the inputs and the event, and fetch the base", a.prepareJob)
	step("check", "Run the check or the merge, and keep its result", a.checkJob)
	step("report", "Publish the result, and exit with its status", a.reportJob)
	return cmd
}

// A ciJob is one use of the Action. Its exported fields are passed from step to step.
type ciJob struct {
	run *actions.Run
	// folder is this use's own, under the runner's temporary one.
	folder string

	Inputs ciInputs
	// Args are those of the goldtape command that makes the result.
	Args []string
	// Prefix is the working directory from the repository's root.
	Prefix string
	// Suspects are the changed files that could have brought a regression.
	Suspects []harness.Hunk
}

// ciInputs are the inputs of action.yml, and the job's matrix as JSON.
type ciInputs struct {
	Directory, Config, Name, Args, Setup, Shard, Matrix string
	TrustBase, Explain, Reuse, Merge, Comment           bool
}

func currentJob() (*ciJob, error) {
	run, err := actions.Current()
	if err != nil {
		return nil, err
	}
	job := &ciJob{run: run, folder: os.Getenv("GOLDTAPE_JOB")}
	if job.folder == "" {
		job.folder, err = os.MkdirTemp(os.Getenv("RUNNER_TEMP"), "goldtape-job-")
		return job, errors.Join(err, os.Mkdir(job.report(""), 0o755))
	}
	return job, readJSON(job.state(), job)
}

func (j *ciJob) state() string  { return filepath.Join(j.folder, "job.json") }
func (j *ciJob) shards() string { return filepath.Join(j.folder, "shards") }

// report names a file of the artifact.
func (j *ciJob) report(name string) string { return filepath.Join(j.folder, "report", name) }

func (j *ciJob) reports() reportFlags {
	return reportFlags{junit: j.report("junit.xml"), markdown: j.report("report.md"), html: j.report("report.html")}
}

func readJSON(path string, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return json.UnmarshalRead(file, into, jsonx.Lenient)
}

// failJob leaves an error as the result, so that it is published like any other.
func (a *app) failJob(j *ciJob, cause error) error {
	failed := failure("The check could not run", cause)
	if failed.Exit == harness.ExitRegressed {
		failed.Notes = []string{tamperHint}
	}
	a.warn("goldtape: %v", cause)
	return errors.Join(writeReport(j.report("result.json"), reporters.JSON, failed), a.writeFiles(failed, j.reports()))
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// title tells a reader which of a pull request's checks this is.
func (j *ciJob) title() string {
	var matrix any
	_ = json.Unmarshal([]byte(j.Inputs.Matrix), &matrix) // then it is left out
	title := cmp.Or(j.Inputs.Name, path.Join(j.Prefix, j.Inputs.Config))
	if leg, ok := matrix.(map[string]any); ok && len(leg) > 0 && j.Inputs.Name == "" {
		text, _ := json.Marshal(leg, json.Deterministic(true))
		title += " " + string(text)
	}
	return strings.TrimSpace(title)
}

// named makes a name for an artifact, a cache or a comment that differs whenever the parts do.
func (j *ciJob) named(parts ...string) string {
	in := j.Inputs
	label := notInName.ReplaceAllString("goldtape "+cmp.Or(in.Name, j.Prefix)+" ", "-")
	return fmt.Sprintf("%.60s%.4x", label, sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", in.Name, in.Directory, in.Config, parts)))
}

// key is the same in every run of this check, and another for each other check.
func (j *ciJob) key() string {
	return j.named(j.run.Workflow, j.run.Job, j.Inputs.Matrix, j.Inputs.Shard)
}

// shardPrefix starts the names of the shards' artifacts. The job that merges them is another.
func (j *ciJob) shardPrefix() string { return j.named() + "-shard-" }

func (j *ciJob) artifact() string {
	if j.Inputs.Shard != "" {
		return j.shardPrefix() + notInName.ReplaceAllString(j.Inputs.Shard, "-of-")
	}
	return j.key()
}
