package spans

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/spans/internal/chatform"
	"github.com/goldtape/goldtape/internal/spans/internal/loose"
	"github.com/goldtape/goldtape/internal/wire"
)

// A call is what one model span says, in whichever conventions.
type call struct {
	*node
	agentName, model string
	messages         []chatform.Message
	// settings holds tools and parameters under any name. Of a repeated name the last counts.
	settings jsonx.Object
	reply    chatform.Reply
	usage    wire.Usage
	// cutInput and cutOutput name an attribute that is broken JSON, if nothing stood in for it.
	cutInput, cutOutput string
	dropped             int
}

const detailsEvent = "gen_ai.client.inference.operation.details"

var messageEvent = regexp.MustCompile(`^gen_ai\.(system|developer|user|assistant|tool)\.message$`)

// The attributes that may hold a request and a reply. The first that can be read counts.
var (
	inputAttrs = strings.Fields(`gen_ai.input.messages ai.prompt.messages llm.input_messages gen_ai.prompt llm.prompts gcp.vertex.agent.llm_request
		events.input ai.prompt langfuse.observation.input request_data input.value traceloop.entity.input`)
	outputAttrs = strings.Fields(`gen_ai.output.messages ai.response llm.output_messages gen_ai.completion llm.completions gcp.vertex.agent.llm_response
		events.output langfuse.observation.output response_data output.value traceloop.entity.output`)
)

func readCall(n *node) *call {
	attrs := n.contentAttrs()
	c := &call{node: n, agentName: n.agent(), dropped: n.Dropped}
	for _, name := range inputAttrs {
		v := payload(attrs, name)
		if isCut(v) {
			c.cutInput = cmp.Or(c.cutInput, name)
			continue
		}
		r := chatform.ReadRequest(v)
		c.settings = slices.Concat(r.Settings, c.settings)
		// A span that hits the limit on attributes keeps only some of its flattened messages.
		if c.messages == nil || c.dropped > 0 && len(r.Messages) > len(c.messages) {
			c.messages = r.Messages
		}
	}
	for _, name := range outputAttrs {
		if v := payload(attrs, name); isCut(v) {
			c.cutOutput = cmp.Or(c.cutOutput, name)
		} else {
			c.fillReply(chatform.ReadReply(v))
		}
	}
	system := attrs.Get("gen_ai.system_instructions")
	if agent := n.agentSpan(); system == nil && agent != nil {
		system = loose.First(agent.contentAttrs(), "gen_ai.system_instructions", "system_prompt")
	}
	c.messages = chatform.WithSystem(c.messages, system)
	tools := loose.First(attrs, "gen_ai.tool.definitions", "ai.prompt.tools")
	for _, name := range []string{"llm.tools", "llm.request.functions"} {
		if tools == nil {
			tools = loose.Nest(attrs, name)
		}
	}
	c.settings = slices.Concat(loose.Object(attrs, "model_request_parameters"), c.settings,
		loose.Object(attrs, "llm.invocation_parameters", "langfuse.observation.model.parameters"),
		loose.Under(attrs, "llm.request."), loose.Under(attrs, "ai.settings."), loose.Under(attrs, "gen_ai.request."),
		loose.Build("tools", tools, "tool_choice", attrs.Get("ai.prompt.toolChoice"), "schema", attrs.Get("ai.schema")))
	if c.messages != nil {
		c.cutInput = ""
	}
	if isCut(system) {
		c.cutInput = "gen_ai.system_instructions"
	} else if isCut(tools) || slices.ContainsFunc(jsonx.Elements(tools), isCut) {
		c.cutInput = "the list of tools"
	}
	c.readFacts(attrs)
	return c
}

func (c *call) readFacts(attrs jsonx.Object) {
	named := loose.Word(attrs, "llm.model_name", "langfuse.observation.model.name")
	c.model = cmp.Or(loose.Word(attrs, "gen_ai.request.model", "ai.model.id"), loose.Word(c.settings, "model", "model_name", "model_id"),
		loose.Object(attrs, "metadata").String("ls_model_name"), named)
	c.reply.Model = cmp.Or(loose.Word(attrs, "gen_ai.response.model", "ai.response.model"), c.reply.Model)
	if named != c.model {
		c.reply.Model = cmp.Or(c.reply.Model, named)
	}
	c.reply.ID = cmp.Or(loose.Word(attrs, "gen_ai.response.id", "ai.response.id"), c.reply.ID)
	reasons := append(loose.List(attrs, "gen_ai.response.finish_reasons"), nil)
	c.reply.Finish = cmp.Or(c.reply.Finish, jsonx.String(reasons[0]), loose.Word(attrs, "ai.response.finishReason", "llm.finish_reason"))
	c.usage = cmp.Or(wire.Usage{
		Input:  loose.Count(attrs, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "ai.usage.inputTokens", "ai.usage.promptTokens", "llm.token_count.prompt"),
		Output: loose.Count(attrs, "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "ai.usage.outputTokens", "ai.usage.completionTokens", "llm.token_count.completion"),
	}, c.reply.Usage)
}

// contentAttrs returns the span's attributes, and what its events hold as more of them.
func (n *node) contentAttrs() jsonx.Object {
	attrs := slices.Clone(n.Attrs)
	var input, output []jsontext.Value
	add := func(name string, fields jsonx.Object) {
		if inner := loose.Object(fields, "gen_ai.event.content"); inner != nil {
			fields = inner
		}
		if m := messageEvent.FindStringSubmatch(name); m != nil {
			input = append(input, withBlocks(slices.Concat(loose.Build("role", m[1]), fields)))
		} else if name == "gen_ai.choice" {
			if message := loose.Object(fields, "message"); loose.First(message, "role", "content", "tool_calls") != nil {
				fields = slices.Concat(fields.Without("message"), message)
			} else if v := fields.Get("message"); !loose.Empty(v) {
				fields = fields.Without("message").With("content", v)
			}
			output = append(output, withBlocks(fields))
		} else if name == detailsEvent || strings.HasPrefix(name, "gen_ai.content.") {
			attrs = append(attrs, fields...)
		}
	}
	for _, e := range n.Events {
		add(e.Name, e.Fields)
	}
	// Pydantic AI once kept the events in an attribute.
	for _, raw := range loose.List(n.Attrs, "events") {
		add(jsonx.Members(raw).String("event.name"), jsonx.Members(raw))
	}
	return append(attrs, loose.Build("events.input", jsonx.Array(input), "events.output", jsonx.Array(output))...)
}

func withBlocks(message jsonx.Object) jsontext.Value {
	if content := message.Get("content"); content != nil {
		message = message.With("content", chatform.Blocks(content))
	}
	return message.Value()
}

// payload returns a request or reply, put together if its convention spreads it out.
func payload(attrs jsonx.Object, name string) jsontext.Value {
	switch name {
	case "ai.response":
		message := loose.Build("content", loose.Word(attrs, "ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object"),
			"tool_calls", loose.First(attrs, "ai.response.toolCalls", "ai.result.toolCalls"))
		if calls := message.Get("tool_calls"); isCut(calls) {
			return calls
		}
		return message.OrNil()
	case "llm.input_messages", "llm.output_messages":
		return loose.Nest(attrs, name)
	case "gen_ai.prompt", "gen_ai.completion", "llm.prompts", "llm.completions":
		if whole := loose.First(attrs, name); whole != nil || loose.Under(attrs, name+".") == nil {
			return whole
		}
		list := jsonx.Elements(loose.Nest(attrs, name))
		for i, raw := range list {
			if message := jsonx.Members(raw); message != nil {
				list[i] = withBlocks(message)
			}
		}
		return jsonx.Array(list)
	}
	return loose.First(attrs, name)
}

var opensJSON = regexp.MustCompile(`^\s*(\[\s*)*\{\s*"`)

// isCut reports whether an attribute starts as JSON and does not end as it.
func isCut(v jsontext.Value) bool {
	text := jsonx.String(v)
	return opensJSON.MatchString(text) && loose.Decode(v).Kind() == jsontext.KindString
}

func (c *call) fillReply(r chatform.Reply) {
	if isBlank(c.reply.Message) && r.Message != nil {
		c.reply.Message = r.Message
	}
	c.reply.ID, c.reply.Model = cmp.Or(c.reply.ID, r.ID), cmp.Or(c.reply.Model, r.Model)
	c.reply.Finish, c.reply.Usage = cmp.Or(c.reply.Finish, r.Finish), cmp.Or(c.reply.Usage, r.Usage)
}

func isBlank(m *chatform.Message) bool { return m == nil || len(m.Parts)+len(m.Calls) == 0 }

// fill takes what c lacks from another span of the same call.
func (c *call) fill(other *call) {
	if c.messages == nil || other.messages != nil && len(c.inputGaps()) > 0 && len(other.inputGaps()) == 0 {
		c.messages, c.dropped = other.messages, other.dropped
		if c.cutInput == "" || other.messages != nil {
			c.cutInput = other.cutInput
		}
	}
	c.fillReply(other.reply)
	c.settings = slices.Concat(other.settings, c.settings)
	c.agentName, c.model, c.usage = cmp.Or(c.agentName, other.agentName), cmp.Or(c.model, other.model), cmp.Or(c.usage, other.usage)
	c.cutOutput = cmp.Or(c.cutOutput, other.cutOutput)
}

func sameCall(a, b chatform.Call) bool {
	return a.Name == b.Name && jsonx.Equal(jsontext.Value(a.Arguments), jsontext.Value(b.Arguments))
}
