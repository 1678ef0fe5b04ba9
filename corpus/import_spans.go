package corpus

import (
	"fmt"
	"io"
	"iter"

	"github.com/goldtape/goldtape/internal/limit"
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

func readProtobuf(path string, file io.Reader) iter.Seq[found] {
	return func(yield func(found) bool) {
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
}
