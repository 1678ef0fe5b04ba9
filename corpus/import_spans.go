package corpus

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus/internal/spans"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
)

// Spans gathers OpenTelemetry spans and logs, in any order, into traces. The zero value
// is ready. It is not safe for concurrent use.
type Spans struct{ set spans.Set }

// AddOTLP takes the decompressed body of a POST to /v1/traces or /v1/logs.
func (s *Spans) AddOTLP(contentType string, body []byte) error {
	contentType = strings.ToLower(contentType)
	if !strings.Contains(contentType, "json") && (strings.Contains(contentType, "protobuf") || spans.IsProtobuf(body)) {
		return s.set.AddProtobuf(body)
	}
	request, err := jsonx.Compact(body)
	if err != nil {
		return fmt.Errorf("the body is not OTLP JSON (%w); send protobuf as application/x-protobuf", err)
	}
	if !s.set.Add(request) && string(request) != "{}" {
		return errors.New(`the body is not an OTLP request; want "resourceSpans" or "resourceLogs"`)
	}
	return nil
}

// Traces returns a trace for each trace id that has a model call which did not fail.
func (s *Spans) Traces() []*Trace {
	traces, _ := s.traces() // what a trace lacks is in its Gaps too
	return slices.DeleteFunc(traces, func(t *Trace) bool { return len(t.Steps) == 0 })
}

// traces includes those whose calls all failed, which have no steps and say why in Gaps.
func (s *Spans) traces() (traces []*Trace, unusable error) {
	all, unusable := s.set.Traces()
	for _, source := range all {
		t := &Trace{ID: source.ID, Tags: source.Tags, Metadata: source.Metadata, Gaps: source.Gaps}
		for _, s := range source.Steps {
			t.Steps = append(t.Steps, Step{Agent: s.Agent, Request: s.Request, Response: s.Response, Started: s.Started, Duration: s.Duration})
		}
		for _, e := range source.Events {
			t.Events = append(t.Events, Event{Kind: EventKind(e.Kind), After: e.After, Agent: e.Agent, Name: e.Name, Data: e.Data})
		}
		// A later request shows what the model was really told, so it outranks the tool's span.
		for i, carried := range t.Results() {
			for j, result := range source.Steps[i].Results {
				if result != nil && j < len(carried) && carried[j] == nil {
					t.Steps[i].Trailing = append(t.Steps[i].Trailing, result)
				}
			}
		}
		traces = append(traces, t)
	}
	return traces, unusable
}

func (s *Spans) yieldAll(path string, yield func(found) bool) {
	traces, err := s.traces()
	if err != nil {
		yield(found{err: fmt.Errorf("%s: %w", sourceName(path), err)})
		return
	}
	for _, t := range traces {
		f := found{trace: t}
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
		var s Spans
		data, err := limit.ReadAll(file, "the protobuf", exportFewer)
		if err == nil {
			err = s.set.AddProtobuf(data)
		}
		if err != nil {
			yield(found{err: fmt.Errorf("%s: %w", sourceName(path), err)})
			return
		}
		s.yieldAll(path, yield)
	}
}
