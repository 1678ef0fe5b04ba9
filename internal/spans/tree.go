package spans

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/limit"
	"github.com/goldtape/goldtape/internal/spans/internal/export"
	"github.com/goldtape/goldtape/internal/spans/internal/loose"
)

type kind int

const (
	kindOther kind = iota
	kindChain
	kindModel
	kindEmbedding
	kindTool
	kindAgent
	kindHandoff
)

// A node is a span in its tree.
type node struct {
	export.Span
	kind   kind
	parent *node
}

// kindAttrs are where the conventions say what a span is, the most exact first.
var kindAttrs = strings.Fields(`ai.operationId gen_ai.operation.name openinference.span.kind llm.request.type
	traceloop.span.kind langsmith.span.kind langfuse.observation.type`)

var kinds = map[string]kind{
	"chat": kindModel, "generate_content": kindModel, "text_completion": kindModel, "completion": kindModel, "llm": kindModel, "chat_model": kindModel, "generation": kindModel,
	"embeddings": kindEmbedding, "embedding": kindEmbedding, "rerank": kindChain, "reranker": kindChain,
	"execute_tool": kindTool, "tool": kindTool, "ai.toolcall": kindTool,
	"invoke_agent": kindAgent, "agent": kindAgent, "agent_handoff": kindHandoff, "handoff": kindHandoff,
}

var vercelCall = regexp.MustCompile(`^ai\.(generate|stream)(Text|Object)(\.do(Generate|Stream))?$`)

func kindOf(s export.Span) kind {
	operation := cmp.Or(s.Attrs.String("ai.operationId"), s.Name)
	switch {
	case s.Attrs.Get("gen_ai.handoff.to_agent") != nil, strings.HasPrefix(s.Name, "handoff to "):
		return kindHandoff
	case strings.HasPrefix(operation, "ai.embed"):
		return kindEmbedding
	case vercelCall.MatchString(operation):
		return kindModel
	}
	found := kindOther
	for _, attr := range kindAttrs {
		if name := strings.ToLower(s.Attrs.String(attr)); name != "" && found <= kindChain {
			found = cmp.Or(kinds[name], kindChain)
		}
	}
	model := loose.Word(s.Attrs, "gen_ai.request.model", "llm.model_name")
	if found == kindOther && (model != "" || slices.ContainsFunc(s.Events, holdsMessage) ||
		loose.First(s.Attrs, "gen_ai.input.messages", "gen_ai.prompt.0.role", "gen_ai.prompt.0.content", "llm.input_messages.0.message.role") != nil) {
		found = kindModel
	}
	// Langfuse and older conventions call an embedding a generation.
	if found == kindModel && strings.Contains(strings.ToLower(model), "embed") {
		return kindEmbedding
	}
	return found
}

func holdsMessage(e export.Event) bool {
	return e.Name == "gen_ai.choice" || e.Name == detailsEvent || messageEvent.MatchString(e.Name)
}

func link(spans []export.Span) []*node {
	nodes, byID := make([]*node, len(spans)), map[[2]string]*node{}
	var wrappers []*node
	for i, s := range spans {
		nodes[i] = &node{Span: s, kind: kindOf(s)}
		byID[[2]string{s.Trace, s.ID}] = nodes[i]
		if vercelCall.MatchString(s.Name) && !strings.Contains(s.Name, ".do") {
			wrappers = append(wrappers, nodes[i])
		}
	}
	hasChild := map[*node]bool{}
	for _, n := range nodes {
		parent := byID[[2]string{n.Trace, n.Parent}]
		// With no context manager, Node gives a Vercel call and its wrapper separate traces.
		if n.Parent == "" && vercelCall.MatchString(n.Name) {
			if at := slices.IndexFunc(wrappers, n.liesIn); at >= 0 {
				parent = wrappers[at]
				parent.Trace = n.Trace
			}
		}
		// Only a span with a child can close a circle, and parents mostly come first.
		if parent != n && (!hasChild[n] || parent.above(func(up *node) bool { return up == n }) == nil) {
			n.parent, hasChild[parent] = parent, true
		}
	}
	return nodes
}

func (n *node) liesIn(wrapper *node) bool {
	said := func(n *node) string {
		return loose.Word(n.Attrs, "ai.response.text", "ai.response.object", "ai.response.toolCalls")
	}
	return strings.HasPrefix(n.Name, wrapper.Name+".do") && !n.Start.Before(wrapper.Start) && !n.Start.After(wrapper.End) && said(n) == said(wrapper)
}

// above returns the nearest ancestor that fits, or nil.
func (n *node) above(fits func(*node) bool) *node {
	for n != nil {
		if n = n.parent; n != nil && fits(n) {
			break
		}
	}
	return n
}

func (n *node) agentSpan() *node { return n.above(func(up *node) bool { return up.kind == kindAgent }) }

var agentSpanName = regexp.MustCompile(`^(?:invoke_agent |agent_run \[)(.*?)\]?$`)

// agent prefers the enclosing agent's span, since some instrumentations put one fixed name on every call.
func (n *node) agent() string {
	if n.kind != kindAgent && n.agentSpan() != nil {
		n = n.agentSpan()
	}
	name := loose.Word(n.Attrs, "gen_ai.agent.name", "agent.name", "graph.node.id", "ai.telemetry.functionId")
	if n.kind == kindAgent {
		return cmp.Or(name, n.Attrs.String("traceloop.entity.name"), agentSpanName.ReplaceAllString(n.Name, "$1"))
	}
	return cmp.Or(name, loose.Word(loose.Object(n.Attrs, "metadata"), "lc_agent_name", "langgraph_node"))
}

// wrapper returns the model span that n is a part of. A tool or an agent between two
// model spans makes them separate calls.
func (n *node) wrapper() *node {
	if up := n.above(func(up *node) bool { return up.kind > kindChain }); up != nil && up.kind == kindModel {
		return up
	}
	return nil
}

// distinctCalls returns one call for each time that a model was asked and did not fail.
func distinctCalls(nodes []*node) (calls []*call) {
	var answered []*call
	byNode, wraps, holds := map[*node]*call{}, map[*node]bool{}, map[*node]int{}
	for _, n := range nodes {
		if n.kind != kindModel {
			continue
		}
		c := readCall(n)
		byNode[n] = c
		if n.Error == "" || c.reply.Message != nil {
			answered = append(answered, c)
			for up := n.wrapper(); up != nil && !wraps[up]; up = up.wrapper() {
				wraps[up] = true
			}
		}
	}
	// The innermost span is nearest to what was sent.
	answered = slices.DeleteFunc(answered, func(c *call) bool { return wraps[c.node] })
	for _, c := range answered {
		if at := slices.IndexFunc(calls, c.doubles); at >= 0 {
			calls[at].fill(c)
			continue
		}
		if calls = append(calls, c); len(calls) > limit.Steps {
			return calls // for assemble to refuse
		}
		for up := c.wrapper(); up != nil; up = up.wrapper() {
			holds[up]++
		}
	}
	for _, c := range calls {
		for up := c.wrapper(); up != nil; up = up.wrapper() {
			if holds[up] == 1 && byNode[up] != nil {
				c.fill(byNode[up])
			}
		}
	}
	return calls
}

// doubles reports whether two instrumentations saw one call. Equal calls that one
// instrumentation saw are separate samples.
func (c *call) doubles(other *call) bool {
	if c.Start.After(other.End) || c.Scope == other.Scope && c.Name == other.Name {
		return false
	}
	if c.reply.ID != "" && other.reply.ID != "" {
		return c.reply.ID == other.reply.ID
	}
	a, b := c.reply.Message, other.reply.Message
	if a == nil || b == nil {
		return c.parent == other.parent && c.usage.Input > 0 && c.usage == other.usage
	}
	return a.Text() == b.Text() && slices.EqualFunc(a.Calls, b.Calls, sameCall) &&
		(c.messages == nil || other.messages == nil || c.messages[len(c.messages)-1].Text() == other.messages[len(other.messages)-1].Text())
}
