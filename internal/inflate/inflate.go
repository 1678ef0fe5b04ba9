// Package inflate undoes the Content-Encoding of an HTTP body. It imports only limit.
package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/goldtape/goldtape/internal/limit"
)

// Body undoes the encodings that a Content-Encoding header lists. Clients and recorders
// decompress a body and keep its header, or the reverse, so the data has the last word:
// JSON or an event stream is returned as it is, and gzip or zstd is undone unannounced.
//
// Data that was cut short gives what could be read, with an error that wraps
// io.ErrUnexpectedEOF. A client that hangs up at a stream's final event leaves such data.
func Body(encoding string, data []byte) ([]byte, error) {
	names := strings.FieldsFunc(strings.ToLower(encoding), func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
	names = slices.DeleteFunc(names, func(name string) bool { return name == "identity" })
	if len(names) == 0 && byMagic(data) != "" {
		names = []string{byMagic(data)}
	}
	var cut error
	for _, name := range slices.Backward(names) {
		if len(data) == 0 {
			break
		}
		if sniffed := byMagic(data); sniffed != "" {
			name = sniffed
		}
		out, err := undo(name, data)
		switch {
		case err == nil:
			data = out
		case looksPlain(data):
			return data, cut
		case errors.Is(err, io.ErrUnexpectedEOF):
			data, cut = out, fmt.Errorf("the %s body is cut short: %w", name, err)
		default:
			return nil, fmt.Errorf("cannot decompress the %s body: %w", name, err)
		}
	}
	return data, cut
}

func byMagic(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return "gzip"
	case bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")):
		return "zstd"
	}
	return ""
}

// looksPlain reports whether data opens as JSON, HTML or an event stream does. Deflate
// and brotli have no mark, and may open so by chance, so it must hold no control bytes.
func looksPlain(data []byte) bool {
	head := bytes.TrimSpace(bytes.TrimPrefix(data[:min(len(data), 512)], []byte("\ufeff")))
	opens := func(s string) bool { return bytes.HasPrefix(head, []byte(s)) }
	return slices.ContainsFunc([]string{"{", "[", "<", ":", "data:", "event:", "id:", "retry:"}, opens) &&
		!bytes.ContainsFunc(head, func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' })
}

func undo(name string, data []byte) (out []byte, err error) {
	var in io.Reader = bytes.NewReader(data)
	switch name {
	case "gzip", "x-gzip":
		in, err = gzip.NewReader(in)
	case "deflate":
		// The standard asks for zlib's wrapper, and many servers leave it out.
		if in, err = zlib.NewReader(in); err != nil {
			in, err = flate.NewReader(bytes.NewReader(data)), nil
		}
	case "br":
		in = brotli.NewReader(in)
	case "zstd":
		var d *zstd.Decoder
		if d, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(limit.Body)); err == nil {
			defer d.Close()
		}
		in = d
	default:
		err = errors.New("the encoding is none of gzip, deflate, br and zstd")
	}
	if err != nil {
		return nil, err
	}
	if out, err = io.ReadAll(io.LimitReader(in, limit.Body+1)); len(out) > limit.Body {
		return nil, fmt.Errorf("it holds over %s", limit.Size(limit.Body))
	}
	return out, err
}
