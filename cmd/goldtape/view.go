package main

import (
	"bytes"
	"io"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/reporters"
)

func (a *app) viewCommand() *cobra.Command {
	var path string
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "view [TRACE...]",
		Short: "Write a web page to step through traces and their forks",
		Long: `View writes one self-contained page and prints its path. On a terminal it also opens
a browser. A TRACE is an id, a folder or any importable file; the default is the
corpus. Forks are shown with their parents.

For a page with verdicts and samples, add --html FILE to check or compare.`,
		Example: `  goldtape view
  goldtape view refund-17 incident.json -o incident.html`,
		RunE: func(_ *cobra.Command, names []string) error {
			written, err := a.view(names, path)
			if err != nil {
				return err
			}
			a.print.Say("%s", written)
			if !noOpen && a.print.Interactive() {
				if err := browser.OpenFile(written); err != nil {
					a.print.Warn("goldtape: no browser could be opened (%v); open the file yourself", err)
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "write the page to `FILE` (default .goldtape/view.html)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open a browser")
	return cmd
}

// view touches no file until the page is whole, so a slip in a name costs no earlier page.
func (a *app) view(names []string, path string) (written string, err error) {
	var page bytes.Buffer
	if err := reporters.HTML(&page, harness.ViewTraces(a.config, names...)); err != nil {
		return "", err
	}
	if path == "" {
		if path, err = harness.ViewFile(a.config); err != nil {
			return "", err
		}
	}
	return path, output.Write(path, func(w io.Writer) error {
		_, err := page.WriteTo(w)
		return err
	})
}
