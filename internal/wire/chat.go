package wire

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// chat is OpenAI's Chat Completions.
type chat struct{}

func (c chat) split(members jsonx.Object) (Request, error) {
	r, rest := splitCommon(Chat, members, "messages")
	if len(r.Messages) == 0 {
		return Request{}, errors.New(`the request has no "messages"`)
	}
	if c.read(r.Messages[0]).Role == RoleSystem {
		r.System, r.Messages = r.Messages[0], r.Messages[1:]
	}
	r.Params = rest.OrNil()
	return r, nil
}

// body runs for every sample, so it copies the parameters without parsing them.
func (chat) body(r Request) []byte {
	r.Model = r.bodyModel()
	if r.Model != "" && bytes.Contains(r.Params, []byte(`"model":`)) {
		r.Params = jsonx.Members(r.Params).Without("model").OrNil()
	}
	size := 64 + len(r.Model) + len(r.System) + len(r.Tools) + len(r.Params)
	for _, m := range r.Messages {
		size += len(m) + 1
	}
	body := append(make([]byte, 0, size), '{')
	if r.Model != "" {
		body = append(append(append(body, `"model":`...), jsonx.Quote(r.Model)...), ',')
	}
	body = append(append(body, `"messages":[`...), r.System...)
	for i, m := range r.Messages {
		if i > 0 || r.System != nil {
			body = append(body, ',')
		}
		body = append(body, m...)
	}
	body = append(body, ']')
	if r.Tools != nil {
		body = append(append(body, `,"tools":`...), r.Tools...)
	}
	if len(r.Params) > len("{}") {
		return append(append(body, ','), r.Params[1:]...)
	}
	return append(body, '}')
}

func (chat) read(raw jsontext.Value) Message {
	members := jsonx.Members(raw)
	m := Message{Role: members.String("role")}
	switch m.Role {
	case "developer":
		m.Role = RoleSystem
	case "":
		m.Role = RoleAssistant // some servers leave the role out of a reply
	case "tool", "function":
		result := ToolResult{CallID: members.String("tool_call_id"), Name: members.String("name"), Content: resultText(members.Get("content"))}
		return Message{Role: RoleTool, Results: []ToolResult{result}}
	}
	m.Text = contentText(members.Get("content"), "\n") + members.String("refusal")
	for _, element := range jsonx.Elements(members.Get("tool_calls")) {
		call := jsonx.Members(element)
		if custom := call.Object("custom"); custom != nil {
			m.Calls = append(m.Calls, ToolCall{ID: call.String("id"), Name: custom.String("name"), Arguments: custom.String("input")})
		} else {
			m.Calls = append(m.Calls, chatCall(call.String("id"), call.Object("function")))
		}
	}
	if legacy := members.Object("function_call"); legacy != nil {
		m.Calls = append(m.Calls, chatCall("", legacy))
	}
	return m
}

func chatCall(id string, function jsonx.Object) ToolCall {
	return ToolCall{ID: id, Name: function.String("name"), Arguments: arguments(function.Get("arguments"))}
}

func (chat) withText(message jsontext.Value, text string) jsontext.Value {
	return withMessageText(message, "text", text)
}

func (c chat) prompt(system jsontext.Value) string { return c.read(system).Text }

func (c chat) withPrompt(system jsontext.Value, text string) jsontext.Value {
	if system == nil {
		system = jsontext.Value(`{"role":"system"}`)
	}
	return c.withText(system, text)
}

func (chat) appendPrompt(system jsontext.Value, text string) jsontext.Value {
	return appendMessageText(system, "text", text)
}

func (chat) outputSchema(params jsonx.Object) jsontext.Value {
	return formatSchema(params.Object("response_format"))
}
