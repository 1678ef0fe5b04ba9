package harness

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/branch"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/result"
)

// label makes a judged run a branch of its parent.
func (f *forker) label(run *result.ForkRun, made *branch.Run) {
	t := run.Trace
	if made.Changed&change.User != 0 {
		t.UserTemplate = ""
	}
	_, _ = f.version.change.Bind(t) // a prompt that no file matches has no values to keep
	t.ID = fmt.Sprintf("%s@%d-%08x", f.runner.branches.Golden, f.result.At, rand.Uint32())
	t.Parent = &corpus.Parent{ID: f.result.Parent.ID, At: made.At}
	for _, what := range slices.Concat(made.Changed.Names(), changesOf(f.o.runOptions)) {
		t.Parent.Changes = append(t.Parent.Changes, f.project.redactor.Text(what))
	}
	if made.Err != nil {
		t.Gaps = append(t.Gaps, fmt.Sprintf("the run did not finish (%s): %s", run.Ended, run.Why))
	}
	run.Saved = !f.o.NoSave && made.LiveSteps > 0
}

func (f *forker) save() error {
	var traces []*corpus.Trace
	for _, run := range f.result.Runs {
		if run.Saved {
			traces = append(traces, run.Trace)
		}
	}
	if len(traces) == 0 {
		return nil
	}
	folder := branchFolder(f.project.config)
	if _, err := corpus.Open(folder).Add(traceSeq(traces...), false); err != nil {
		for i := range f.result.Runs {
			f.result.Runs[i].Saved = false
		}
		return fmt.Errorf("cannot save the branches: %w", err)
	}
	return journal.Ignore(folder)
}
