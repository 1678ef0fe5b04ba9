package chain

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// ErrNewer marks a file that is whole, as far as this release can tell, but beyond it.
var ErrNewer = errors.New("made by a newer goldtape")

// A Break is the first place where a file is not as it was written.
type Break struct {
	Offset int
	Reason string
}

func (b *Break) Error() string { return b.Reason }

var (
	opening  = regexp.MustCompile(`^\s*\{\s*"goldtape"\s*:\s*\d`)
	firstID  = regexp.MustCompile(`"trace"\s*:\s*\{\s*"id"\s*:\s*("(?:[^"\\]|\\.)*")`)
	conflict = regexp.MustCompile(`(?m)^(<{7}|={7}|>{7})(\s|$)`)
)

// Opens reports whether text begins as a trace file of any version does.
func Opens(head []byte) bool { return opening.Match(head) }

// ID returns the trace id in text, which may be cut or broken, or "".
func ID(text []byte) string {
	if m := firstID.FindSubmatch(text); m != nil {
		return jsonx.String(m[1])
	}
	return ""
}

// Read returns a file's events, and checks their hashes if asked to. Its error is a
// *Break or wraps ErrNewer.
func Read(text []byte, check bool) ([]Event, error) {
	r := reader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text), jsonx.Lenient), text: text, check: check}
	err := r.file()
	if err == nil || errors.Is(err, ErrNewer) {
		return r.events, err
	}
	if at := conflict.FindIndex(text); at != nil {
		return nil, &Break{at[0], "it holds git merge-conflict markers; keep one side whole, with git checkout --ours or --theirs"}
	}
	if broken, ok := errors.AsType[*Break](err); ok {
		return nil, broken
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, &Break{len(bytes.TrimRight(text, " \t\r\n")), "the file is cut short; restore it from git"}
	}
	offset := r.next()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = int(syntax.ByteOffset), syntax.Err
	}
	return nil, &Break{offset, fmt.Sprintf("bad JSON (%v); mend it or restore the file from git", err)}
}

type reader struct {
	*jsontext.Decoder
	text   []byte
	check  bool
	hash   string
	events []Event
}

// next is the offset of the next token.
func (r *reader) next() int {
	return len(r.text) - len(bytes.TrimLeft(r.text[r.InputOffset():], " \t\r\n,:"))
}

// expect reads tokens that must be spelt so.
func (r *reader) expect(tokens ...string) error {
	for _, want := range tokens {
		at := r.next()
		token, err := r.ReadToken()
		if err != nil {
			return err
		}
		if token.String() != want {
			return &Break{at, fmt.Sprintf("not a trace file: want %q here; restore it from git, or move it out of the corpus", want)}
		}
	}
	return nil
}

func (r *reader) file() error {
	if err := r.expect("{", "goldtape"); err != nil {
		return err
	}
	at := r.next()
	literal, err := r.ReadValue()
	if err != nil {
		return err
	}
	switch version, _ := strconv.Atoi(string(literal)); {
	case version > Version:
		return fmt.Errorf("%w (format %d, and this one reads up to %d); upgrade goldtape", ErrNewer, version, Version)
	case version < 1:
		return &Break{at, "the format version is not a whole number from 1; restore the file from git"}
	}
	if err := r.expect("events", "["); err != nil {
		return err
	}
	for r.PeekKind() != jsontext.KindEndArray {
		if err := r.event(); err != nil {
			return err
		}
	}
	if err := r.expect("]", "}"); err != nil {
		return err
	}
	if len(bytes.TrimSpace(r.text[r.InputOffset():])) > 0 {
		return &Break{r.next(), "text follows the trace; remove it"}
	}
	return nil
}

func (r *reader) event() error {
	e := Event{Offset: r.next()}
	if err := r.expect("{"); err != nil {
		return err
	}
	hash, bodies := "", 0
	for r.PeekKind() != jsontext.KindEndObject {
		token, err := r.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := r.ReadValue()
		if err != nil {
			return err
		}
		if name == "hash" {
			hash = jsonx.String(value)
			continue
		}
		e.Kind, bodies = name, bodies+1
		// Not jsonx.Compact: a body wraps values that may be as deep as the limit themselves.
		e.Body, err = jsontext.AppendFormat(make([]byte, 0, len(value)), value, jsonx.Lenient)
		if err != nil {
			return err
		}
	}
	switch {
	case bodies != 1:
		return &Break{e.Offset, fmt.Sprintf("event %d must hold one kind and its hash; restore the file from git", len(r.events)+1)}
	case r.check && hash != link(r.hash, e):
		return &Break{e.Offset, r.name(e) + " does not match its hash: it was edited, added or moved, or the event before it was dropped"}
	}
	r.hash, r.events = hash, append(r.events, e)
	return r.expect("}")
}

// name says which event comes next, and counts steps as reports do.
func (r *reader) name(e Event) string {
	if e.Kind != "step" {
		return fmt.Sprintf("event %d (%q)", len(r.events)+1, e.Kind)
	}
	step := 1
	for _, earlier := range r.events {
		if earlier.Kind == e.Kind {
			step++
		}
	}
	return fmt.Sprintf("step %d", step)
}
