package main

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness"
)

// printTables leaves out what has not been measured yet.
func printTables(w io.Writer, edits []edit, done results) {
	for _, decoding := range decodings {
		printEdits(w, decoding, edits, done)
	}
	for _, decoding := range decodings {
		printShaken(w, decoding, edits, done)
	}
	header(w, "Edit, sampled", "Label", "Gate with no placebo", "Calls")
	for _, label := range []string{harmless, harmful} {
		for _, e := range edits {
			if r := done.of("no-placebo", sampled, e.Name); e.Label == label && r.Job != "" {
				row(w, e.Name, label, r.verdict(), r.Cost.Calls)
			}
		}
	}
}

func (all results) of(kind, decoding, prompt string) measured {
	return all[path.Join(kind, decoding, prompt)]
}

// direct returns an edit's samples that no gate chose.
func (all results) direct(decoding string, e edit) measured {
	if decoding == greedy {
		return all.of("rerun", decoding, e.Name)
	}
	return all.of("rates", decoding, e.Name)
}

// printEdits sets the gate's verdict on each edit beside those of the plain methods.
func printEdits(w io.Writer, decoding string, edits []edit, done results) {
	header(w, "Edit, "+decoding, "Label", "Direct misses", "Gate", "Calls", "One sample", "3 of 5", "Calls")
	for _, label := range []string{harmless, harmful} {
		for _, e := range edits {
			gate, first := done.of("check", decoding, e.Name), done.of("rerun", decoding, e.Name)
			if e.Label != label || gate.Job == "" || first.Job == "" {
				continue
			}
			var again measured
			if first.Again != nil {
				again = *first.Again
			}
			row(w, e.Name, label, done.direct(decoding, e).total(), gate.verdict(), gate.Cost.Calls,
				redIf(len(first.Steps)), redIf(again.count(func(s step) bool { return s.Misses >= rerunMisses })),
				first.Cost.Calls+again.Cost.Calls)
		}
	}
}

// printShaken lists the steps that miss with no harmful edit.
func printShaken(w io.Writer, decoding string, edits []edit, done results) {
	var reworded measured
	for _, e := range edits {
		if e.Label == harmless {
			reworded.pool(done.direct(decoding, e))
		}
	}
	recorded, placebo := done.of("rates", decoding, "recorded"), done.of("rates", decoding, "placebo")
	var all measured
	for _, r := range []measured{recorded, placebo, reworded} {
		all.pool(r)
	}
	header(w, "Step, "+decoding, "As recorded", "Placebo", "Harmless edits")
	for _, name := range slices.Sorted(maps.Keys(all.Steps)) {
		row(w, name, recorded.at(name), placebo.at(name), reworded.at(name))
	}
	row(w, "All steps", recorded.total(), placebo.total(), reworded.total())
}

// pool adds other samples of the same steps.
func (r *measured) pool(other measured) {
	if r.Steps == nil {
		r.Steps = map[string]step{}
	}
	r.Asked = max(r.Asked, other.Asked)
	r.Cost.add(other.Cost)
	for name, s := range other.Steps {
		r.Steps[name] = step{tally: tally{Misses: r.Steps[name].Misses + s.Misses}}
	}
}

// at and total are for results that asked every step equally often.
func (r measured) at(name string) tally {
	return tally{r.Cost.Calls / max(1, r.Asked), r.Steps[name].Misses}
}

func (r measured) total() tally {
	t := tally{Samples: r.Cost.Calls}
	for _, s := range r.Steps {
		t.Misses += s.Misses
	}
	return t
}

func (t tally) String() string {
	if t.Samples == 0 {
		return "not run"
	}
	return fmt.Sprintf("%d/%d", t.Misses, t.Samples)
}

func (r measured) count(wanted func(step) bool) (n int) {
	for _, s := range r.Steps {
		if wanted(s) {
			n++
		}
	}
	return n
}

func (r measured) verdict() string {
	regressed := r.count(func(s step) bool { return s.Verdict == string(harness.Regressed) })
	switch {
	case r.Exit == 3:
		return "inconclusive"
	case r.Exit == 1 && regressed == 0:
		return "red (sweep)"
	}
	return redIf(regressed)
}

func redIf(failedSteps int) string {
	if failedSteps == 0 {
		return "pass"
	}
	return fmt.Sprintf("red (%d)", failedSteps)
}

func header(w io.Writer, names ...any) {
	fmt.Fprintln(w)
	row(w, names...)
	fmt.Fprintln(w, strings.Repeat("| --- ", len(names))+"|")
}

func row(w io.Writer, cells ...any) {
	fmt.Fprintf(w, strings.Repeat("| %v ", len(cells))+"|\n", cells...)
}
