package action

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// planMemory has every job and shard of a project restore one memory of the baseline. Only the
// default branch saves it, and there the first shard fills it for all.
func (j *Job) planMemory(folder string, extra []string, outputs map[string]string) {
	in, prefix := j.Inputs, j.named()+"-memory-"
	outputs["memory"], outputs["memory-prefix"] = folder, prefix
	outputs["memory-key"] = fmt.Sprintf("%s%d-%d-%s", prefix, j.run.ID, j.run.Attempt, j.key())
	if !j.run.onDefaultBranch() || in.Shard != "" && !strings.HasPrefix(in.Shard, "1/") {
		return
	}
	// The check's own baseline is the commit before. That of the pull requests to come is this one.
	j.Memory, j.RememberArgs = folder, slices.Concat([]string{"check", "--config", in.Config}, extra, []string{"--remember", "--base=HEAD"})
	if in.Setup != "" {
		j.RememberArgs = append(j.RememberArgs, "--setup="+in.Setup)
	}
}

// remember never changes the verdict, since a lacking memory only costs calls.
func (j *Job) remember(goldtape func(args []string, stdout io.Writer) error) {
	if err := goldtape(j.RememberArgs, j.stdout); err != nil {
		j.annotate("warning", "The memory of the baseline is not full, so pull requests will make more calls: "+err.Error())
	}
}

// memoryState differs once a file of the memory has been written.
func (j *Job) memoryState() string {
	var state strings.Builder
	entries, _ := os.ReadDir(j.Memory)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			fmt.Fprintln(&state, info.Name(), info.ModTime().UnixNano())
		}
	}
	return state.String()
}
