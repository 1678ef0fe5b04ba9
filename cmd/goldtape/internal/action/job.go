// Package action holds the steps of .github/actions/goldtape. They are apart so that caches
// and uploads can come between them, and so that the one which runs the project's code has
// no token.
package action

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/github"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/reporters"
)

// A Job is one use of the Action. Its exported fields are passed from step to step.
type Job struct {
	run *workflowRun
	// folder is this use's own, under the runner's temporary one.
	folder         string
	stdout, stderr io.Writer

	Inputs inputs
	// Args are those of the goldtape command that makes the result.
	Args []string
	// Memory is the folder of the baseline's memory, if this job is to fill and save it, and
	// RememberArgs those of the command that fills it.
	Memory       string
	RememberArgs []string
	// Prefix is the working directory from the repository's root.
	Prefix string
	// Suspects are the changed files that could have brought a regression.
	Suspects []result.Hunk
}

// Current starts a job, or takes it up where the last step left it.
func Current(stdout, stderr io.Writer) (*Job, error) {
	run, err := currentRun()
	if err != nil {
		return nil, err
	}
	job := &Job{run: run, folder: os.Getenv("GOLDTAPE_JOB"), stdout: stdout, stderr: stderr}
	if job.folder == "" {
		job.folder, err = os.MkdirTemp(os.Getenv("RUNNER_TEMP"), "goldtape-job-")
		return job, errors.Join(err, os.Mkdir(job.report(""), 0o755))
	}
	return job, readJSON(job.state(), job)
}

func (j *Job) state() string  { return filepath.Join(j.folder, "job.json") }
func (j *Job) shards() string { return filepath.Join(j.folder, "shards") }

// report names a file of the artifact.
func (j *Job) report(name string) string { return filepath.Join(j.folder, "report", name) }

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return jsonx.Unmarshal(text, into)
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// title tells a reader which of a pull request's checks this is.
func (j *Job) title() string {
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
func (j *Job) named(parts ...string) string {
	in := j.Inputs
	label := notInName.ReplaceAllString("goldtape "+cmp.Or(in.Name, j.Prefix)+" ", "-")
	return fmt.Sprintf("%.60s%.4x", label, sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", in.Name, in.Directory, in.Config, parts)))
}

// key is the same in every run of this check, and another for each other check.
func (j *Job) key() string {
	return j.named(j.run.Workflow, j.run.Job, j.Inputs.Matrix, j.Inputs.Shard)
}

// shardPrefix starts the names of the shards' artifacts. The job that merges them is another.
func (j *Job) shardPrefix() string { return j.named() + "-shard-" }

func (j *Job) artifact() string {
	if j.Inputs.Shard != "" {
		return j.shardPrefix() + notInName.ReplaceAllString(j.Inputs.Shard, "-of-")
	}
	return j.key()
}

func (j *Job) reports() output.Reports {
	return output.Reports{JUnit: j.report("junit.xml"), Markdown: j.report("report.md"), HTML: j.report("report.html")}
}

// fail leaves an error as the result, so that it is published like any other.
func (j *Job) fail(cause error) error {
	failed := output.Failure("The check could not run", cause)
	if failed.Exit == result.ExitRegressed {
		failed.Notes = []string{output.TamperHint}
	}
	fmt.Fprintln(j.stderr, plain.Block("goldtape: "+cause.Error(), ""))
	asJSON := func(w io.Writer) error { return reporters.JSON(w, failed) }
	return errors.Join(output.Write(j.report("result.json"), asJSON), j.reports().Write(failed))
}

func (j *Job) annotate(level, message string) {
	fmt.Fprintln(j.stdout, github.Annotation{Level: level, Title: "goldtape", Message: message})
}
