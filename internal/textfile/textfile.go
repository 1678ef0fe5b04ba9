// Package textfile reads text in UTF-8, or in UTF-16 with a byte order mark. It imports
// only limit.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/goldtape/goldtape/internal/limit"
)

// ErrEncoding is the error for what is not Valid.
var ErrEncoding = errors.New("the text is not UTF-8, nor UTF-16 with a byte order mark; save the file as UTF-8")

// decoder leaves line ends alone, and bytes that are not valid too.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// NewReader returns r's text as UTF-8 with no byte order mark.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Decode is NewReader for text that is already in memory.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder(), data)
	return text, err
}

// Valid is false for decoded text that would be misread: a Windows code page is not UTF-8,
// and UTF-32, or UTF-16 with no mark, is full of zero bytes.
func Valid(text []byte) bool { return utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 }

// Read returns a file's text. It refuses a file over limit.File, and one that is not Valid.
func Read(path string) ([]byte, error) {
	text, err := ReadUnchecked(path)
	if err == nil && !Valid(text) {
		line := 1 + slices.IndexFunc(bytes.Split(text, []byte("\n")), func(l []byte) bool { return !Valid(l) })
		return nil, fmt.Errorf("%s:%d: %w", path, line, ErrEncoding)
	}
	return text, err
}

// ReadUnchecked is Read for a file with a hash, which reports a bad byte as an edit.
func ReadUnchecked(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := limit.ReadAll(file, "the file", "see that it is the right one, or split it")
	if limit.Passed(err) != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	} else if err != nil {
		return nil, err
	}
	return Decode(data)
}

// Line returns the line, from 1, of the byte at an offset, which may be past the end.
func Line(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}
