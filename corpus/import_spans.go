package corpus

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/goldtape/goldtape/internal/limit"
	"github.com/goldtape/goldtape/internal/records"
	"github.com/goldtape/goldtape/internal/spans"
)

func yieldSpans(s *spans.Set, path string, yield func(found) bool) {
	traces, err := s.Traces()
	if err != nil {
		yield(found{err: fmt.Errorf("%s: %w", sourceName(path), err)})
		return
	}
	for _, t := range traces {
		f := found{trace: captured(t)}
		if len(t.Steps) == 0 {
			f.unanswered = t.Gaps[0]
		}
		if !yield(f) {
			return
		}
	}
}

const exportFewer = "export fewer traces at a time"

func readProtobuf(path string, file io.Reader, yield func(found) bool) {
	var s spans.Set
	data, err := limit.ReadAll(file, "the protobuf", exportFewer)
	if err == nil {
		err = s.AddProtobuf(data)
	}
	if err != nil {
		yield(found{err: fmt.Errorf("%s: %w", sourceName(path), err)})
		return
	}
	yieldSpans(&s, path, yield)
}

// readJSON tells spans from chats by the whole first record. A file's opening would not
// do: the members that decide may come after a long prompt.
func readJSON(path string, text io.Reader, yield func(found) bool) {
	next, stop := iter.Pull2(records.Read(text))
	defer stop()
	var s spans.Set
	r, err, ok := next()
	if !ok || err != nil || !s.Add(r.Value) {
		readChats(func(pass func(records.Record, error) bool) {
			for ok && pass(r, err) {
				r, err, ok = next()
			}
		}, yield)
		return
	}
	size := len(r.Value)
	for r, err, ok = next(); ok; r, err, ok = next() {
		if size += len(r.Value); size > limit.Spans {
			err = limit.TooLarge("the export", limit.Spans, exportFewer)
		} else if err == nil && !s.Add(r.Value) && string(r.Value) != "{}" {
			err = errors.New("the file opens with spans, and this record is none; give each format a file of its own")
		}
		if err != nil {
			yield(found{err: err, line: r.Line})
			return
		}
	}
	yieldSpans(&s, path, yield)
}
