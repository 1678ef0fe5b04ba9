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
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/goldtape/goldtape/internal/limit"
)

// ErrEncoding is the error for text with a BadLine.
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

// BadLine returns the first line of decoded text that would be misread, or 0. A Windows
// code page is not UTF-8, and UTF-32, or UTF-16 with no mark, is full of zero bytes.
func BadLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return number
		}
	}
	return 0
}

// Read returns a file's text. It refuses a file over limit.File, or with a BadLine.
func Read(path string) ([]byte, error) {
	text, err := ReadUnchecked(path)
	if line := BadLine(text); line > 0 {
		return nil, fmt.Errorf("%s:%d: %w", path, line, ErrEncoding)
	}
	return text, err
}

// ReadUnchecked is Read for a caller that finds bad bytes itself, as by a hash.
func ReadUnchecked(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := readAll(file)
	if limit.Passed(err) != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	} else if err != nil {
		return nil, err
	}
	return Decode(data)
}

// readAll takes one read for most files, since a corpus has thousands.
func readAll(file *os.File) ([]byte, error) {
	const what, fix = "the file", "see that it is the right one, or split it"
	info, err := file.Stat()
	if err != nil {
		return nil, err
	} else if info.Size() > limit.File {
		return nil, limit.TooLarge(what, limit.File, fix)
	}
	data := make([]byte, info.Size()+1)
	n, err := io.ReadFull(file, data)
	switch {
	case err == nil: // a pipe or a device has no size
		return limit.ReadAll(io.MultiReader(bytes.NewReader(data), file), what, fix)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return data[:n], nil
	}
	return nil, err
}

// Line returns the line, from 1, of the byte at an offset, which may be past the end.
func Line(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}
