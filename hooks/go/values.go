package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
)

// An Error is an error read from the tape.
type Error struct {
	// Type is the text of the sentinel that the recorded error matched, or else its Go type.
	Type    string `json:"type"`
	Message string `json:"message"`

	sentinel error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the sentinel that the recorded error matched, if any.
func (e *Error) Unwrap() error { return e.sentinel }

var commonSentinels = []error{
	context.Canceled, context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF,
	fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, errors.ErrUnsupported,
}

func (h hook) describe(err error) *Error {
	for _, s := range slices.Concat(h.sentinels, commonSentinels) {
		if errors.Is(err, s) {
			return &Error{Type: s.Error(), Message: err.Error()}
		}
	}
	return &Error{Type: fmt.Sprintf("%T", err), Message: err.Error()}
}

func (h hook) revive(e *Error) error {
	for _, s := range slices.Concat(h.sentinels, commonSentinels) {
		if s.Error() != e.Type {
			continue
		}
		if e.Message == e.Type {
			return s // It was not wrapped, so the caller may compare with ==.
		}
		e.sentinel = s
		break
	}
	return e
}

func marshal(v any) (json.RawMessage, error) {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	err := e.Encode(v)
	return bytes.TrimSpace(b.Bytes()), err
}

func argumentsOf(in any) (json.RawMessage, error) {
	text, err := marshal(in)
	switch {
	case err != nil || text[0] == '{':
		return text, err
	case string(text) == "null":
		return json.RawMessage("{}"), nil
	}
	return marshal(map[string]any{"input": text})
}

// encode never fails, because the function has run and its caller is owed the result.
func encode(name string, v any) json.RawMessage {
	text, err := marshal(v)
	if err != nil {
		warn("the value of %s is not JSON, so it cannot be replayed: %v", name, err)
		text, _ = marshal(fmt.Sprintf("<%T>", v))
	}
	return text
}

// decode also takes JSON for a string, and a string that holds JSON for anything else:
// a trace that was recorded with no hooks has only the text that the model was told.
func decode[T any](text json.RawMessage) (T, error) {
	v, err := unmarshal[T](text)
	if err == nil {
		return v, nil
	}
	other, _ := marshal(string(text))
	if inner, err := unmarshal[string](text); err == nil {
		other = []byte(inner)
	}
	if v, err := unmarshal[T](other); err == nil && json.Valid(other) {
		return v, nil
	}
	return v, err
}

func unmarshal[T any](text []byte) (v T, err error) {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	err = d.Decode(&v)
	return v, err
}
