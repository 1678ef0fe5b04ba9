// Package export reads the layouts in which tracing systems save spans, and gives them
// one shape. It knows nothing of messages. It imports jsonx and loose.
package export

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/spans/internal/loose"
)

// The systems that a Span may come from.
const (
	OpenTelemetry = "opentelemetry"
	Langfuse      = "langfuse"
	LangSmith     = "langsmith"
)

// A Span is a span, an observation or a run. The last two have their fields under
// OpenInference's attribute names.
type Span struct {
	Source, Scope     string
	Trace, ID, Parent string
	Name              string
	Start, End        time.Time
	// UnreadStart is a start time that was given and not understood.
	UnreadStart string
	Attrs       jsonx.Object
	// Events holds the span's own events, and then the log records that name it.
	Events []Event
	// Error is why the span failed, or "".
	Error string
	// Dropped counts the attributes and events that the exporter says it left out.
	Dropped int
	Tags    []string
}

// An Event is a span event or a log record. Fields has its attributes and its body's members.
type Event struct {
	Name   string
	Time   time.Time
	Fields jsonx.Object
}

type key struct{ trace, span string }

// A Set gathers spans that arrive in any order, and perhaps twice. The zero value is ready.
type Set struct {
	spans  []Span
	places map[key]int
	logs   map[key][]Event
	runs   runs
	// labels holds what Langfuse says of a whole trace.
	labels map[string]jsonx.Object
}

// envelopes are the members under which APIs and dumps put their spans.
var envelopes = []string{"data", "spans", "trace", "traces", "runs", "result", "items", "post", "patch"}

// Add takes the spans in a value, and reports whether it has a known layout.
func (s *Set) Add(v jsontext.Value) (known bool) {
	if v.Kind() == jsontext.KindBeginArray {
		for _, element := range jsonx.Elements(v) {
			known = s.Add(element) || known
		}
		return known
	}
	o := jsonx.Members(v)
	// A chat log may carry any tracing field as metadata, but no span has these at its top.
	if o == nil || loose.First(o, "messages", "role") != nil {
		return false
	}
	if s.addOTLP(o) || s.addLangSmith(o, "", "") || s.addLangfuse(o) || s.addFlat(o, "") {
		return true
	}
	for _, name := range envelopes {
		known = s.Add(o.Get(name)) || known
	}
	return known
}

func (s *Set) put(span Span) {
	if s.places == nil {
		s.places = map[key]int{}
	}
	if span.ID == "" {
		span.ID = fmt.Sprint("#", len(s.spans))
	}
	if at, ok := s.places[key{span.Trace, span.ID}]; ok {
		s.spans[at] = span
		return
	}
	s.places[key{span.Trace, span.ID}] = len(s.spans)
	s.spans = append(s.spans, span)
}

func (s *Set) log(k key, e Event) {
	if s.logs == nil {
		s.logs = map[key][]Event{}
	}
	// An exporter that tries again sends its records twice.
	if e.Time.IsZero() || !slices.ContainsFunc(s.logs[k], func(old Event) bool {
		return old.Time.Equal(e.Time) && old.Name == e.Name && jsonx.Equal(old.Fields.Value(), e.Fields.Value())
	}) {
		s.logs[k] = append(s.logs[k], e)
	}
}

// Spans returns every span, by its start. Log records whose span never came make one.
func (s *Set) Spans() []Span {
	all := append(slices.Clone(s.spans), s.runs.spans()...)
	var strays []Span
	for k, events := range s.logs {
		events = slices.Clone(events)
		slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
		if at, ok := s.places[k]; ok {
			all[at].Events = slices.Concat(all[at].Events, events)
		} else if k.trace != "" {
			strays = append(strays, Span{
				Source: OpenTelemetry, Trace: k.trace, ID: k.span, Events: events,
				Start: events[0].Time, End: events[len(events)-1].Time,
			})
		}
	}
	slices.SortFunc(strays, func(a, b Span) int { return cmp.Compare(a.Trace+a.ID, b.Trace+b.ID) })
	all = append(all, strays...)
	for i := range all {
		if label := s.labels[all[i].Trace]; label != nil {
			all[i].Tags = words(loose.List(label, "tags"))
			all[i].Attrs = slices.Concat(all[i].Attrs, label)
		}
	}
	slices.SortStableFunc(all, func(a, b Span) int { return a.Start.Compare(b.Start) })
	return all
}

func words(list []jsontext.Value) (out []string) {
	for _, v := range list {
		out = append(out, jsonx.Text(v))
	}
	return out
}
