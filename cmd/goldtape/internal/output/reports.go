// Package output writes the files that a command leaves for its user.
package output

import (
	"errors"
	"io"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/reporters"
)

// Reports names the files that a result goes to. One with no name is not written.
type Reports struct {
	JUnit, Markdown, HTML string
	// Config and Samples are where the web page finds the goldens and a check's answers.
	Config  string
	Samples *harness.SampleLog
}

// Empty is for the start of a run, which if it is killed must leave no earlier one's verdict.
func (to Reports) Empty() {
	for _, path := range []string{to.JUnit, to.Markdown, to.HTML} {
		empty(path)
	}
}

// Write writes every report that it can, even if one fails.
func (to Reports) Write(r *result.Result) error {
	return errors.Join(
		Write(to.JUnit, func(w io.Writer) error { return reporters.JUnit(w, r) }),
		Write(to.Markdown, func(w io.Writer) error { return reporters.Markdown(w, r) }),
		Write(to.HTML, func(w io.Writer) error { return reporters.HTML(w, harness.ViewResult(to.Config, r, to.Samples)) }),
	)
}

// Failure is the result of a run that an error stopped.
func Failure(what string, err error) *result.Result {
	return &result.Result{Verdict: result.Error, Exit: ExitFor(err), Summary: what + ": " + err.Error()}
}

// ExitFor is the exit status of an error.
func ExitFor(err error) int {
	if _, tampered := errors.AsType[*corpus.TamperError](err); tampered {
		return result.ExitRegressed
	}
	return result.ExitError
}

// TamperHint is the fix for a golden that is not as it was written.
const TamperHint = "Restore it from git or, if the edit was meant, accept it with `goldtape seal ID`, and with `goldtape sign` if the corpus is signed."
