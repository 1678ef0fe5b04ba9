// Package spans finds the model calls in what OpenTelemetry, Langfuse and LangSmith
// record, and makes each a request that can be sent again. It imports jsonx, wire and
// its own parts: export for the layouts, and chatform for the messages.
package spans

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus/internal/spans/internal/export"
	"github.com/goldtape/goldtape/internal/wire"
)

// A Set gathers spans in any order. The zero value is ready.
type Set struct{ export.Set }

// IsProtobuf reports whether a file opens as binary OTLP.
func IsProtobuf(head []byte) bool { return export.IsProtobuf(head) }

// A Trace is the model calls of one trace id, in the order in which they started.
type Trace struct {
	ID       string
	Tags     []string
	Metadata jsontext.Value
	Gaps     []string
	Steps    []Step
	Events   []Event
}

// A Step is one model call, in Chat Completions form.
type Step struct {
	Agent    string
	Request  wire.Request
	Response wire.Response
	// Results has, for each tool call, the tool message made from its span, or nil.
	Results  []jsontext.Value
	Started  time.Time
	Duration time.Duration
}

// An Event is an error, a handoff, or a tool run that no step asked for by name.
type Event struct {
	Kind, Agent, Name string
	After             int
	Data              jsontext.Value
}

// Traces returns a trace for each trace id with a model call that did not fail. The
// error says why none is of use, and comes with those that have no content.
func (s *Set) Traces() (traces []Trace, err error) {
	nodes := link(s.Spans())
	var order []string
	byTrace := map[string][]*node{}
	for _, n := range nodes {
		if byTrace[n.Trace] == nil {
			order = append(order, n.Trace)
		}
		byTrace[n.Trace] = append(byTrace[n.Trace], n)
	}
	usable := false
	for _, id := range order {
		if calls := distinctCalls(byTrace[id]); len(calls) > 0 {
			traces = append(traces, assemble(byTrace[id], calls))
			usable = usable || slices.ContainsFunc(calls, func(c *call) bool { return c.messages != nil || c.reply.Message != nil })
		}
	}
	if usable {
		return traces, nil
	} else if traces != nil {
		return traces, fmt.Errorf("no model call has usable content: %s", traces[0].Gaps[0])
	}
	return nil, whyNone(nodes)
}

func whyNone(nodes []*node) error {
	if len(nodes) == 0 {
		return errors.New("the export holds no spans, observations or runs; export whole traces, not a list of their summaries")
	}
	if at := slices.IndexFunc(nodes, func(n *node) bool { return n.kind == kindModel }); at >= 0 {
		return fmt.Errorf("every model call failed, the first with %q; export a run that was answered", nodes[at].Error)
	}
	if slices.ContainsFunc(nodes, func(n *node) bool { return n.kind == kindEmbedding }) {
		return errors.New("the only model calls are embeddings, which have no reply to check; export a run with a chat call")
	}
	return fmt.Errorf("no span is a model call (%d read, the first named %q); instrument the model's client, and export the whole trace with its child spans", len(nodes), nodes[0].Name)
}
