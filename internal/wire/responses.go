package wire

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// responses is OpenAI's Responses API.
type responses struct{}

func (c responses) split(members jsonx.Object) (Request, error) {
	r, rest := splitCommon(Responses, members, "input")
	if input := rest.Get("input"); input.Kind() == jsontext.KindString {
		r.Messages = []jsontext.Value{jsonx.Build("role", RoleUser, "content", input).Value()}
		rest = rest.With("input", null)
	}
	if instructions := rest.Get("instructions"); instructions.Kind() == jsontext.KindString {
		r.System, rest = instructions, rest.Without("instructions")
	} else if len(r.Messages) > 0 && c.read(r.Messages[0]).Role == RoleSystem {
		r.System, r.Messages = r.Messages[0], r.Messages[1:]
	}
	r.Params = rest.OrNil()
	previous, conversation := r.Continues()
	if r.System == nil && len(r.Messages) == 0 && previous+conversation == "" && r.Model == "" && rest.Get("prompt") == nil {
		return Request{}, errors.New(`the request has no "input"`)
	}
	return r, nil
}

func (responses) body(r Request) []byte {
	items, instructions := r.Messages, r.System
	if r.System.Kind() == jsontext.KindBeginObject {
		items, instructions = slices.Concat([]jsontext.Value{r.System}, items), nil
	}
	input := jsonx.ArrayOrNil(items)
	if len(items) == 1 && jsonx.Members(r.Params).Get("input").Kind() == jsontext.KindNull {
		if item := first(items); len(item) == 2 && item.String("role") == RoleUser && item.Get("content").Kind() == jsontext.KindString {
			input = item.Get("content")
		}
	}
	return joinBody(r.Params, member("model", quoteOrNil(r.bodyModel())), member("instructions", instructions), member("input", input), member("tools", r.Tools))
}

// programTools are OpenAI's ready-made tools that the program has to run.
var programTools = []string{"computer", "local_shell", "shell", "apply_patch"}

func (responses) read(raw jsontext.Value) Message {
	item := jsonx.Members(raw)
	kind := item.String("type")
	call := ToolCall{ID: item.String("call_id"), Name: item.String("name")}
	tool, _, _ := strings.Cut(kind, "_call")
	// A shell in the provider's own sandbox is none of the program's.
	programs := slices.Contains(programTools, tool) && !strings.HasPrefix(item.Object("environment").String("type"), "container")
	switch {
	case kind == "function_call":
		call.Arguments = arguments(item.Get("arguments"))
	case kind == "custom_tool_call":
		call.Arguments = item.String("input")
	case programs && kind == tool+"_call":
		call.Name, call.Arguments = tool, arguments(present(item.Get("action"), item.Get("operation"), jsonx.Build("actions", item.Get("actions")).Value()))
	case strings.HasSuffix(kind, "_call_output"):
		result := ToolResult{CallID: cmp.Or(call.ID, item.String("id")), Name: call.Name, Content: resultText(item.Get("output")), IsError: item.String("status") == "failed"}
		return Message{Role: RoleTool, Results: []ToolResult{result}}
	case kind == "mcp_approval_response":
		return Message{Role: RoleUser}
	case kind == "" || kind == "message":
		role := cmp.Or(item.String("role"), RoleAssistant)
		if role == "developer" {
			role = RoleSystem
		}
		return Message{Role: role, Text: contentText(item.Get("content"), separator(role))}
	default:
		return Message{Role: RoleAssistant}
	}
	return Message{Role: RoleAssistant, Calls: []ToolCall{call}}
}

func (responses) withText(message jsontext.Value, text string) jsontext.Value {
	return withMessageText(message, "input_text", text)
}

func (c responses) prompt(system jsontext.Value) string {
	if system.Kind() == jsontext.KindBeginObject {
		return c.read(system).Text
	}
	return jsonx.String(system)
}

func (c responses) withPrompt(system jsontext.Value, text string) jsontext.Value {
	if system.Kind() == jsontext.KindBeginObject {
		return c.withText(system, text)
	}
	return jsonx.Quote(text)
}

func (responses) appendPrompt(system jsontext.Value, text string) jsontext.Value {
	if system.Kind() == jsontext.KindBeginObject {
		return appendMessageText(system, "input_text", text)
	}
	return appendContentText(system, "input_text", text)
}

func (responses) outputSchema(params jsonx.Object) jsontext.Value {
	return formatSchema(params.Object("text").Object("format"))
}

func (c responses) functions(r Request) (tools []Tool) {
	for _, raw := range jsonx.OneOrMore(r.Tools) {
		switch tool := jsonx.Members(raw); tool.String("type") {
		case "function", "custom":
			tools = append(tools, readTool(tool, "parameters"))
		case "namespace":
			tools = append(tools, c.functions(Request{Tools: tool.Get("tools")})...)
		}
	}
	return tools
}

func (responses) withFunctions(tools jsontext.Value, definitions []jsontext.Value) []jsontext.Value {
	isFunction := func(tool jsonx.Object) bool { return tool.String("type") == "function" }
	return withFlatFunctions(jsonx.OneOrMore(tools), definitions, isFunction, func(tool, function jsonx.Object) jsonx.Object {
		if tool == nil {
			// Unlike Chat Completions, this API is strict unless told otherwise.
			tool = jsonx.Build("type", "function", "strict", false)
		}
		return redefined(tool, function, "parameters")
	})
}

func (responses) renameTools(r Request, names map[string]string) Request {
	var rename func(jsontext.Value) jsontext.Value
	rename = func(v jsontext.Value) jsontext.Value {
		// A namespace and a choice of allowed tools each hold a list of their own.
		return jsonx.EditEach(renamedKinds(v, names, "function", "custom"), func(e jsontext.Value) jsontext.Value { return edited(e, "tools", rename) })
	}
	r.Tools, r.Params = rename(r.Tools), edited(r.Params, "tool_choice", rename)
	return r
}

func (responses) renameInMessage(message jsontext.Value, names map[string]string) jsontext.Value {
	return renamedKinds(message, names, "function_call", "custom_tool_call", "function_call_output")
}
