package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/actions"
)

// checkJob succeeds whatever the verdict, so that the steps which save and upload do run.
func (a *app) checkJob(_ context.Context, j *ciJob) error {
	result, err := os.Create(j.report("result.json"))
	if err != nil {
		return err
	}
	root := (&app{stdout: result, stderr: a.stderr}).root()
	root.SetArgs(append([]string{"--directory", j.Inputs.Directory}, j.Args...))
	root.SetOut(a.stderr)
	root.SetErr(a.stderr)
	if err := errors.Join(root.Execute(), result.Close()); err != nil {
		if err := a.failJob(j, err); err != nil {
			return err
		}
	}
	outputs := map[string]string{"model-key": modelKey(os.Getenv("GOLDTAPE_CACHE"))}
	if info, err := os.Stat(j.report("samples.jsonl")); err == nil && info.Size() > 0 {
		outputs["sampled"] = "true"
	}
	return actions.SetOutputs(outputs)
}

// modelKey names the text models in a cache folder, whose own names hold their digests. It
// is "" if there is none, or if a download is unfinished.
func modelKey(cache string) string {
	if cache == "" {
		return ""
	}
	files, _ := fs.Glob(os.DirFS(filepath.Join(cache, "models")), "*/[^.]*")
	if len(files) == 0 || slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix(file, ".part") }) {
		return ""
	}
	return fmt.Sprintf("goldtape-model-%.8x", sha256.Sum256([]byte(strings.Join(files, "\n"))))
}
