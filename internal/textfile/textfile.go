// Package textfile reads text files as people really save them: in UTF-8, UTF-16 or
// UTF-32, with or without a byte order mark. It imports only limit.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/goldtape/goldtape/internal/limit"
)

const utf8Mark = "\xef\xbb\xbf"

// NewReader returns r's text as UTF-8 with no byte order mark. Line ends are left
// alone, and so are bytes that are not valid UTF-8.
func NewReader(r io.Reader) io.Reader {
	in := bufio.NewReaderSize(r, 64<<10)
	head, _ := in.Peek(4) // a read error comes back with the first Read
	if wide := sniff(head); wide != nil {
		return transform.NewReader(in, wide.NewDecoder())
	}
	if bytes.HasPrefix(head, []byte(utf8Mark)) {
		_, _ = in.Discard(len(utf8Mark))
	}
	return in
}

// Decode is NewReader for text that is already in memory.
func Decode(data []byte) ([]byte, error) {
	if wide := sniff(data[:min(4, len(data))]); wide != nil {
		return wide.NewDecoder().Bytes(data)
	}
	return bytes.TrimPrefix(data, []byte(utf8Mark)), nil
}

// Read returns a file's text as UTF-8. It refuses a file over limit.File.
func Read(path string) ([]byte, error) {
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

// sniff returns nil for UTF-8. Wide text with no mark is known by the zero bytes in its
// first character, which is ASCII in any JSON or YAML file.
func sniff(head []byte) encoding.Encoding {
	switch {
	case len(head) < 2:
		return nil
	case bytes.Equal(head, []byte("\xff\xfe\x00\x00")), head[0] != 0 && string(head[1:]) == "\x00\x00\x00":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case bytes.Equal(head, []byte("\x00\x00\xfe\xff")), len(head) == 4 && string(head[:3]) == "\x00\x00\x00" && head[3] != 0:
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case head[0] == 0xff && head[1] == 0xfe, head[0] != 0 && head[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && head[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}
