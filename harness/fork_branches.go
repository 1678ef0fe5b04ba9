package harness

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/branch"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
)

// Cuts lists a trace's tool completions, memory writes, handoffs and checkpoints. Any
// step's number is a cut too.
func Cuts(t *corpus.Trace) (cuts []result.Cut) {
	for _, c := range branch.Cuts(t) {
		cuts = append(cuts, result.Cut{Name: c.Name, Kind: c.Kind, Step: c.Step})
	}
	return cuts
}

// lineageOf returns a trace and the ancestors that can still be found, and the id of the
// golden that it descends from.
func lineageOf(c *config.Config, t *corpus.Trace) (lineage []*corpus.Trace, golden string) {
	for lineage = []*corpus.Trace{t}; t.Parent != nil; lineage = append(lineage, t) {
		parent, err := findTrace(c, t.Parent.ID)
		if err != nil || slices.ContainsFunc(lineage, func(known *corpus.Trace) bool { return known.ID == parent.ID }) {
			return lineage, branchSuffix.ReplaceAllString(t.Parent.ID, "")
		}
		t = parent
	}
	return lineage, t.ID
}

// branchSuffix is what a branch's id adds to its golden's.
var branchSuffix = regexp.MustCompile(`@\d+-[0-9a-f]{8}$`)

// label makes a judged run a branch of its parent.
func (f *forker) label(run *result.ForkRun, made *branch.Run) {
	t := run.Trace
	if made.Changed&change.User != 0 {
		t.UserTemplate = ""
	}
	_, _ = f.change.Bind(t) // a prompt that no file matches has no values to keep
	t.ID = fmt.Sprintf("%s@%d-%08x", f.branches.Golden, f.result.At, rand.Uint32())
	t.Parent = &corpus.Parent{ID: f.result.Parent.ID, At: made.At}
	for _, what := range slices.Concat(made.Changed.Names(), f.o.changes()) {
		t.Parent.Changes = append(t.Parent.Changes, f.redactor.Text(what))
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
	folder := branchFolder(f.config)
	if _, err := corpus.Open(folder).Add(traceSeq(traces...), false); err != nil {
		for i := range f.result.Runs {
			f.result.Runs[i].Saved = false
		}
		return fmt.Errorf("cannot save the branches: %w", err)
	}
	return journal.Ignore(folder)
}
