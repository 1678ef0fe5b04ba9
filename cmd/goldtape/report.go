package main

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/harness/result"
)

// reportFlags say where a Result goes.
type reportFlags struct {
	asJSON bool
	output.Reports
}

func (reports *reportFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&reports.asJSON, "json", false, "print the result as JSON")
	flags.StringVar(&reports.JUnit, "junit", "", "write JUnit XML to `FILE`")
	flags.StringVar(&reports.Markdown, "markdown", "", "write a markdown report to `FILE`")
	flags.StringVar(&reports.HTML, "html", "", "write a self-contained web page to `FILE`")
}

// conclude sets the exit status and writes the reports.
func (a *app) conclude(res *result.Result, reports reportFlags) error {
	a.exit = res.Exit
	// On a terminal, the report ends with the same words.
	if res.Exit == result.ExitError && (reports.asJSON || !a.print.Interactive()) {
		a.print.Warn("goldtape: %s", res.Summary)
	}
	err := a.report(res, reports)
	if err != nil && res.Exit == result.ExitRegressed {
		a.print.Warn("goldtape: %v", err) // a regression outranks an error
		return nil
	}
	return err
}

// abandon writes the reports of a run with no result, or CI would publish an earlier run's, or none.
func (a *app) abandon(what string, err error, reports reportFlags) error {
	return errors.Join(err, a.writeFiles(output.Failure(what, err), reports))
}

// report writes every report that it can, even if one fails.
func (a *app) report(res *result.Result, to reportFlags) error {
	err := errors.Join(a.writeFiles(res, to), a.print.Result(res, to.asJSON))
	if err != nil && res.Journal != "" {
		return fmt.Errorf("%w\nThe samples are kept: add --samples %s to make the reports again with no calls", err, res.Journal)
	}
	return err
}

func (a *app) writeFiles(res *result.Result, to reportFlags) error {
	a.print.EndProgress() // a report may go to the terminal
	to.Config = a.config
	return to.Write(res)
}
