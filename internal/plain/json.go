package plain

import (
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON returns a writer that passes JSON on to w with the same meaning, but with \u
// escapes for invisible characters and for the second # of a pair, so that the bytes
// are as safe in a log as Line's. Bad UTF-8 becomes U+FFFD. No line of JSON can start
// with "::". The writer needs no flush, since a JSON value ends in ASCII.
func JSON(w io.Writer) io.Writer { return &jsonWriter{to: w} }

type jsonWriter struct {
	to io.Writer
	// partial is the start of a character that the next write completes.
	partial   []byte
	afterHash bool
	out       []byte
}

func (j *jsonWriter) Write(p []byte) (int, error) {
	in, out := p, j.out[:0]
	if len(j.partial) > 0 {
		in = append(j.partial, p...)
	}
	for utf8.FullRune(in) {
		r, size := utf8.DecodeRune(in)
		// Below DEL, a raw control character can only be white space between tokens.
		if r == '#' && j.afterHash || r >= 0x7f && hidden(r) {
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		} else {
			out = utf8.AppendRune(out, r)
		}
		in, j.afterHash = in[size:], r == '#'
	}
	j.partial, j.out = append(j.partial[:0], in...), out
	if _, err := j.to.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}
