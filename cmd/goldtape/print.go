package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/plain"
)

// say and warn print lines that may hold anyone's text.
func (a *app) say(format string, args ...any)  { printPlain(a.stdout, format, args) }
func (a *app) warn(format string, args ...any) { printPlain(a.stderr, format, args) }

func printPlain(w io.Writer, format string, args []any) {
	fmt.Fprintln(w, plain.Block(fmt.Sprintf(format, args...), ""))
}

func (a *app) printJSON(v any) error {
	_, err := plain.JSON(a.stdout).Write(append(jsonx.Marshal(v), '\n'))
	return err
}

func (a *app) printEntry(number, kind, text string) {
	label := fmt.Sprintf("%5s %-6s | ", number, kind)
	first, rest, more := strings.Cut(strings.TrimRight(text, "\r\n"), "\n")
	fmt.Fprintln(a.stdout, plain.Block(strings.TrimSuffix(first, "\r"), label))
	if more {
		fmt.Fprintln(a.stdout, plain.Block(rest, strings.Repeat(" ", len(label)-2)+"| "))
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func colored(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }
