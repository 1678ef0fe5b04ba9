// Package blob keeps long values once a corpus, in files named by their hash, and puts
// references in their place. It imports chain and the module's internal packages.
package blob

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus/internal/chain"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
)

// Folder holds the blobs, at the top of a corpus.
const Folder = "_blobs"

const (
	// marker opens a reference. A recorded string that opens so is always made a blob,
	// and blobs are not searched for references, so nothing needs escaping.
	marker = `"@blob:`
	// long is the size in bytes from which a prompt, tool list or data URL is a blob.
	long = 512
	// longBase64 is higher, so that ids and most signatures stay in their message.
	longBase64 = 4096

	textExt, jsonExt = ".txt", ".json"
)

// A Set collects the blobs of one trace: each file's content by its name. Its methods
// take compact JSON.
type Set map[string][]byte

// Media replaces the images and other encoded files in v.
func (s Set) Media(v jsontext.Value) jsontext.Value { return s.replace(v, isMedia) }

// Texts replaces every long string in v.
func (s Set) Texts(v jsontext.Value) jsontext.Value {
	return s.replace(v, func(quoted []byte) bool { return len(quoted) >= long })
}

// Whole replaces v itself, if it is long.
func (s Set) Whole(v jsontext.Value) jsontext.Value {
	if len(v) < long {
		return s.Media(v)
	}
	return s.put(v)
}

func (s Set) replace(v jsontext.Value, wanted func(quoted []byte) bool) jsontext.Value {
	var out []byte
	done := 0
	for start, end := nextString(v, 0); start >= 0; start, end = nextString(v, end) {
		if quoted := v[start:end]; !isName(v, end) && (wanted(quoted) || bytes.HasPrefix(quoted, []byte(marker))) {
			out, done = append(append(out, v[done:start]...), s.put(quoted)...), end
		}
	}
	if out == nil {
		return v
	}
	return append(out, v[done:]...)
}

// put keeps a string as plain text unless it holds something that a change of line
// ends or encoding could be mistaken for. JSON spells those with escapes.
func (s Set) put(v jsontext.Value) jsontext.Value {
	var name string
	if text := jsonx.String(v); text != "" && !strings.ContainsAny(text, "\r\x00") && !strings.HasPrefix(text, "\ufeff") {
		name = digest([]byte(text)) + textExt
		s[name] = []byte(text)
	} else {
		name = digest(v) + jsonExt
		s[name], _ = chain.Indent(v) // v is valid; one that is too large is left nil for Check
	}
	return jsontext.Value(marker + name + `"`)
}

// Check refuses a blob that could not be read back.
func (s Set) Check() error {
	for _, content := range s {
		if content == nil || len(content) > limit.File {
			return limit.TooLarge("a prompt, image or list of tools", limit.File, "leave it out of the run")
		}
	}
	return nil
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// nextString finds a string with its quotes in valid JSON, from outside any string.
func nextString(v []byte, from int) (start, end int) {
	start = bytes.IndexByte(v[from:], '"')
	if start < 0 {
		return -1, -1
	}
	return from + start, jsonx.StringEnd(v, from+start)
}

func isName(v []byte, end int) bool { return end < len(v) && v[end] == ':' }

func isMedia(quoted []byte) bool {
	if len(quoted) >= long && bytes.HasPrefix(quoted, []byte(`"data:`)) {
		return bytes.Contains(quoted[:long], []byte(";base64,"))
	}
	const alphabet = `"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_=`
	return len(quoted) >= longBase64 && len(bytes.TrimLeft(quoted, alphabet)) == 0
}
