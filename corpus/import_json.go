package corpus

import (
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/goldtape/goldtape/internal/limit"
	"github.com/goldtape/goldtape/internal/records"
	"github.com/goldtape/goldtape/internal/spans"
)

// readJSON tells spans from chats by the whole first record. A file's opening would not
// do: the members that decide may come after a long prompt.
func readJSON(path string, text io.Reader) iter.Seq[found] {
	return func(yield func(found) bool) {
		var s spans.Set
		opening, size := &recorder{on: true}, 0
		for r, err := range records.Read(io.TeeReader(text, opening)) {
			if err == nil && !s.Add(r.Value) && string(r.Value) != "{}" {
				err = errors.New("the file opens with spans, and this record is none; give each format a file of its own")
			}
			if size += len(r.Value); size > limit.Spans {
				err = limit.TooLarge("the export", limit.Spans, exportFewer)
			}
			if opening.on && limit.Passed(err) == nil && (err != nil || string(r.Value) == "{}") {
				break
			} else if err != nil {
				yield(found{err: err, line: r.Line})
				return
			}
			*opening = recorder{}
		}
		if opening.on {
			readChats(path, io.MultiReader(&opening.seen, text))(yield)
		} else {
			yieldSpans(&s, path, yield)
		}
	}
}

// A recorder keeps what is written to it while it is on.
type recorder struct {
	on   bool
	seen bytes.Buffer
}

func (r *recorder) Write(p []byte) (int, error) {
	if r.on {
		r.seen.Write(p)
	}
	return len(p), nil
}
