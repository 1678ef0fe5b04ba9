package action

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Check succeeds whatever the verdict, so that the steps which save and upload do run.
func (j *Job) Check(ctx context.Context, goldtape func(args []string, stdout io.Writer) error) error {
	// Each command changes to the directory, so it must not be relative.
	dir, err := filepath.Abs(j.Inputs.Directory)
	if err != nil {
		return err
	}
	run := func(args []string, stdout io.Writer) error {
		return goldtape(append([]string{"--directory", dir}, args...), stdout)
	}
	restored := j.memoryState()
	result, err := os.Create(j.report("result.json"))
	if err != nil {
		return err
	}
	err = run(j.Args, result)
	if err := errors.Join(err, result.Close()); err != nil {
		if err := j.fail(err); err != nil {
			return err
		}
	}
	if j.Memory != "" && ctx.Err() == nil {
		j.remember(run)
	}
	outputs := map[string]string{"model-key": modelKey(os.Getenv("GOLDTAPE_CACHE")), "remembered": strconv.FormatBool(j.memoryState() != restored)}
	if info, err := os.Stat(j.report("samples.jsonl")); err == nil && info.Size() > 0 {
		outputs["sampled"] = "true"
	}
	return setOutputs(outputs)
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
