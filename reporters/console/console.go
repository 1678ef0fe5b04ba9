// Package console prints what each goldtape command did, as text or as JSON. It serves the
// command line, and its API may change in any release. Like reporters, it treats every
// string as untrusted, and imports harness/result but not harness.
package console

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/reporters"
)

// A Console prints results on Out, and notes, errors and progress on Err.
type Console struct {
	Out, Err io.Writer
	progress progress
}

// New returns a console for one command.
func New(stdout, stderr io.Writer) *Console {
	return &Console{Out: stdout, Err: stderr, progress: progress{terminal: isTerminal(stderr), printed: time.Now()}}
}

// Interactive reports whether Out is a terminal.
func (c *Console) Interactive() bool { return isTerminal(c.Out) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Say prints a line on Out.
func (c *Console) Say(format string, args ...any) { c.line(c.Out, format, args) }

// Warn prints a line on Err.
func (c *Console) Warn(format string, args ...any) { c.line(c.Err, format, args) }

func (c *Console) line(w io.Writer, format string, args []any) {
	c.EndProgress()
	fmt.Fprintln(w, plain.Block(fmt.Sprintf(format, args...), ""))
}

// JSON prints v as one line.
func (c *Console) JSON(v any) error {
	c.EndProgress()
	_, err := plain.JSON(c.Out).Write(append(jsonx.Marshal(v), '\n'))
	return err
}

// Result prints the result of a check, a merge or a comparison.
func (c *Console) Result(r *result.Result, asJSON bool) error {
	c.EndProgress()
	if asJSON {
		return reporters.JSON(c.Out, r)
	}
	return reporters.Terminal(c.Out, r, c.Interactive() && os.Getenv("NO_COLOR") == "")
}

// table takes rows that are escaped already, with tabs between their cells.
func (c *Console) table(rows []string) error {
	c.EndProgress()
	table := tabwriter.NewWriter(c.Out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, strings.Join(rows, "\n")+"\n")
	return cmp.Or(err, table.Flush())
}

func (c *Console) notes(notes []string) {
	for _, note := range notes {
		c.Warn("note: %s", plain.Line(note))
	}
}

func callText(call result.Call) string { return call.Name + " " + string(call.Arguments) }
