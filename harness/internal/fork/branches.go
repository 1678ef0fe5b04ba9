package fork

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/replay"
	"github.com/goldtape/goldtape/harness/result"
)

// label makes a judged run a branch of its parent.
func (f *Forker) label(run *result.ForkRun, made *replay.Run) {
	t := run.Trace
	if made.Changed&change.User != 0 {
		t.UserTemplate = ""
	}
	_, _ = f.version.Change.Bind(t) // a request that holds no file has none to keep
	t.ID = fmt.Sprintf("%s@%d-%08x", f.runner.Branches.Golden, f.result.At, rand.Uint32())
	t.Parent = &corpus.Parent{ID: f.result.Parent.ID, At: made.At}
	for _, what := range slices.Concat(made.Changed.Names(), changesOf(f.o.RunOptions)) {
		t.Parent.Changes = append(t.Parent.Changes, f.project.Redactor.Text(what))
	}
	if made.Err != nil {
		t.Gaps = append(t.Gaps, fmt.Sprintf("the run did not finish (%s): %s", run.Ended, run.Why))
	}
	run.Saved = !f.o.NoSave && made.LiveSteps > 0
}

func (f *Forker) save() error {
	var traces []*corpus.Trace
	for _, run := range f.result.Runs {
		if run.Saved {
			traces = append(traces, run.Trace)
		}
	}
	if len(traces) == 0 {
		return nil
	}
	folder := project.BranchFolder(f.project.Config)
	if _, err := corpus.Open(folder).Add(project.TraceSeq(traces...), false); err != nil {
		for i := range f.result.Runs {
			f.result.Runs[i].Saved = false
		}
		return fmt.Errorf("cannot save the branches: %w", err)
	}
	return journal.Ignore(folder)
}
