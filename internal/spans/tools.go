package spans

import (
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/spans/internal/chatform"
	"github.com/goldtape/goldtape/internal/spans/internal/loose"
)

// toolSpans lists, in order of start, the spans that may have run each call. Older
// Langfuse SDKs record a tool as a plain span.
type toolSpans struct {
	waiting map[toolKey][]*node
	claimed map[*node]bool
}

// A toolKey is one way to know a span: by its call's id, its arguments or its name alone.
type toolKey struct {
	kind            kind
	name, by, value string
}

func newToolSpans(nodes []*node) toolSpans {
	t := toolSpans{map[toolKey][]*node{}, map[*node]bool{}}
	for _, n := range nodes {
		if n.kind != kindTool && n.kind != kindChain {
			continue
		}
		name, arguments := n.toolName(), n.arguments()
		for _, way := range [][2]string{
			{"id", loose.Word(n.Attrs, "gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id", "tool.id")},
			{"arguments", jsonx.Key(string(arguments))}, {"arguments", jsonx.Key(string(jsonx.Members(arguments).Get("input")))}, {},
		} {
			key := toolKey{n.kind, name, way[0], way[1]}
			t.waiting[key] = append(t.waiting[key], n)
		}
	}
	return t
}

// claim finds the span that ran a call: by its id, else by name and arguments, else by
// name. Calls must come in order of start, since earlier spans are dropped for good.
func (t toolSpans) claim(c *call, asked chatform.Call) *node {
	for _, way := range [][2]string{{"id", asked.ID}, {"arguments", jsonx.Key(asked.Arguments)}, {}} {
		for _, kind := range []kind{kindTool, kindChain} {
			key := toolKey{kind, asked.Name, way[0], way[1]}
			for len(t.waiting[key]) > 0 {
				n := t.waiting[key][0]
				t.waiting[key] = t.waiting[key][1:]
				if !t.claimed[n] && !n.Start.Before(c.Start) {
					t.claimed[n] = true
					return n
				}
			}
		}
	}
	return nil
}
