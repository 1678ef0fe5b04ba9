package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/reporters"
)

// reportFlags say where a Result goes.
type reportFlags struct {
	asJSON                bool
	junit, markdown, html string
	// samples are a check's, for the HTML report.
	samples *harness.SampleLog
}

func (reports *reportFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&reports.asJSON, "json", false, "print the result as JSON")
	flags.StringVar(&reports.junit, "junit", "", "write JUnit XML to `FILE`")
	flags.StringVar(&reports.markdown, "markdown", "", "write a markdown report to `FILE`")
	flags.StringVar(&reports.html, "html", "", "write a self-contained web page to `FILE`")
}

// empty is for the start of a run, which if it is killed must leave no earlier one's verdict.
func (reports *reportFlags) empty() {
	for _, path := range reports.files() {
		emptyReport(path)
	}
}

func (reports *reportFlags) files() []string {
	return []string{reports.junit, reports.markdown, reports.html}
}

// conclude sets the exit status and writes the reports.
func (a *app) conclude(result *harness.Result, reports reportFlags) error {
	a.exit = result.Exit
	// On a terminal, the report ends with the same words.
	if result.Exit == harness.ExitError && (reports.asJSON || !isTerminal(a.stdout)) {
		a.warn("goldtape: %s", result.Summary)
	}
	err := a.report(result, reports)
	if err != nil && result.Exit == harness.ExitRegressed {
		a.warn("goldtape: %v", err) // a regression outranks an error
		return nil
	}
	return err
}

// abandon writes the reports of a run with no result, or CI would publish an earlier run's, or none.
func (a *app) abandon(what string, err error, reports reportFlags) error {
	return errors.Join(err, a.writeFiles(failure(what, err), reports))
}

func failure(what string, err error) *harness.Result {
	return &harness.Result{Verdict: harness.Error, Exit: exitFor(err), Summary: what + ": " + err.Error()}
}

type reporter func(io.Writer, *harness.Result) error

// report writes every report that it can, even if one fails.
func (a *app) report(result *harness.Result, to reportFlags) error {
	onStdout := func(w io.Writer, r *harness.Result) error { return reporters.Terminal(w, r, colored(a.stdout)) }
	if to.asJSON {
		onStdout = reporters.JSON
	}
	err := errors.Join(a.writeFiles(result, to), buffered(a.stdout, onStdout, result))
	if err != nil && result.Journal != "" {
		return fmt.Errorf("%w\nThe samples are kept: add --samples %s to make the reports again with no calls", err, result.Journal)
	}
	return err
}

func (a *app) writeFiles(result *harness.Result, to reportFlags) error {
	page := func(w io.Writer, r *harness.Result) error {
		return reporters.HTML(w, harness.ViewResult(a.config, r, to.samples))
	}
	return errors.Join(
		writeReport(to.junit, reporters.JUnit, result),
		writeReport(to.markdown, reporters.Markdown, result),
		writeReport(to.html, page, result),
	)
}

func writeReport(path string, write reporter, result *harness.Result) error {
	if path == "" {
		return nil
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o755) // Create says what is wrong
	file, err := os.Create(path)
	if err == nil {
		err = errors.Join(buffered(file, write, result), file.Close())
	}
	if err != nil {
		emptyReport(path) // half of one could pass for the whole
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// emptyReport leaves alone a link such as /dev/stdout, which may lead to a job's log.
func emptyReport(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		_ = os.Truncate(path, 0)
	}
}

func buffered(w io.Writer, write reporter, result *harness.Result) error {
	out := bufio.NewWriter(w)
	return errors.Join(write(out, result), out.Flush())
}

func checkNotInput(path string, inputs ...string) error {
	output, _ := os.Stat(path) // a missing file is the same as no other
	for _, name := range inputs {
		if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
			return fmt.Errorf("the report would be written over %s, which is being read; name another file", name)
		}
	}
	return nil
}
