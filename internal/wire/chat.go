package wire

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

func parseChatRequest(body []byte) (Request, error) {
	compact, err := jsonx.Compact(body)
	if err != nil {
		return Request{}, err
	}
	members, err := jsonx.ParseObject(compact)
	if err != nil {
		return Request{}, err
	}
	r := Request{API: Chat, Model: members.String("model"), Messages: jsonx.Elements(members.Get("messages"))}
	if len(r.Messages) == 0 {
		return Request{}, errors.New(`the request has no "messages"`)
	}
	if readChatMessage(r.Messages[0]).Role == RoleSystem {
		r.System, r.Messages = r.Messages[0], r.Messages[1:]
	}
	r.Tools = members.Get("tools")
	r.Params = members.Without("model", "messages", "tools").OrNil()
	return r, nil
}

func chatBody(r Request) []byte {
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

func parseChatResponse(body []byte) (Response, error) {
	compact, err := jsonx.Compact(body)
	if err != nil {
		return Response{}, fmt.Errorf("the reply is not JSON: %w", err)
	}
	members := jsonx.Members(compact)
	if failure := members.Get("error"); !jsonx.Absent(failure) {
		return Response{}, ParseFailure(compact)
	}
	choices := jsonx.Elements(members.Get("choices"))
	if len(choices) == 0 {
		return Response{}, errors.New(`the reply has no "choices"`)
	}
	choice := jsonx.Members(choices[0])
	if !jsonx.Absent(choice.Get("error")) {
		return Response{}, ParseFailure(choices[0])
	}
	message, finish := choice.Get("message"), choice.String("finish_reason")
	if message.Kind() != jsontext.KindBeginObject || finish == "error" {
		return Response{}, errors.New("the reply's first choice holds no finished message")
	}
	var usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	}
	_ = jsonx.Unmarshal(members.Get("usage"), &usage) // usage is optional
	choices[0] = choice.Without("message", "finish_reason").Value()
	return Response{
		Messages: []jsontext.Value{message},
		Model:    members.String("model"),
		Finish:   finish,
		Usage:    Usage(usage),
		Extra:    members.Without("model").With("choices", jsonx.Array(choices)).Value(),
	}, nil
}

func readChatMessage(raw jsontext.Value) Message {
	members := jsonx.Members(raw)
	m := Message{Role: members.String("role"), Text: chatText(members.Get("content")) + members.String("refusal")}
	switch m.Role {
	case "developer":
		m.Role = RoleSystem
	case "":
		m.Role = RoleAssistant // some servers leave the role out of a reply
	case "tool", "function":
		result := ToolResult{CallID: members.String("tool_call_id"), Name: members.String("name"), Content: m.Text}
		if content := members.Get("content"); result.Content == "" && !jsonx.Absent(content) && content.Kind() != jsontext.KindString {
			result.Content = string(content)
		}
		return Message{Role: RoleTool, Results: []ToolResult{result}}
	}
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

// chatCall accepts arguments as an object too, which some servers and logs use, and
// reads no arguments as the empty object.
func chatCall(id string, function jsonx.Object) ToolCall {
	raw := function.Get("arguments")
	arguments := string(raw)
	if jsonx.Absent(raw) || raw.Kind() == jsontext.KindString {
		arguments = jsonx.String(raw)
	}
	if strings.TrimSpace(arguments) == "" {
		arguments = "{}"
	}
	return ToolCall{ID: id, Name: function.String("name"), Arguments: arguments}
}

// chatText joins the text parts of a content value with line breaks.
func chatText(content jsontext.Value) string {
	if content.Kind() != jsontext.KindBeginArray {
		return jsonx.String(content)
	}
	var texts []string
	for _, element := range jsonx.Elements(content) {
		if part := jsonx.Members(element); isChatText(part) {
			texts = append(texts, part.String("text"))
		} else if refusal := part.String("refusal"); refusal != "" {
			texts = append(texts, refusal)
		}
	}
	return strings.Join(texts, "\n")
}

func isChatText(part jsonx.Object) bool { return part.String("type") == "text" }

// withChatText puts the text in the first text part, which keeps its other fields
// (cache_control), and drops the other text parts.
func withChatText(message jsontext.Value, text string) jsontext.Value {
	members := jsonx.Members(message)
	elements := jsonx.Elements(members.Get("content"))
	if len(elements) == 0 {
		return members.With("content", jsonx.Quote(text)).Value()
	}
	var parts []jsontext.Value
	placed := false
	for _, element := range elements {
		switch part := jsonx.Members(element); {
		case !isChatText(part):
			parts = append(parts, element)
		case !placed:
			parts, placed = append(parts, part.With("text", jsonx.Quote(text)).Value()), true
		}
	}
	if !placed {
		parts = append(parts, chatTextPart(text))
	}
	return members.With("content", jsonx.Array(parts)).Value()
}

// appendChatText adds a part of its own to a list, so that cached parts stay whole.
func appendChatText(message jsontext.Value, text string) jsontext.Value {
	members := jsonx.Members(message)
	content := members.Get("content")
	switch content.Kind() {
	case jsontext.KindBeginArray:
		content = jsonx.Array(append(jsonx.Elements(content), chatTextPart(text)))
	case jsontext.KindString:
		open := len(content) - 1
		content = append(content[:open:open], jsonx.Quote(text)[1:]...)
	default:
		content = jsonx.Quote(text)
	}
	return members.With("content", content).Value()
}

func chatTextPart(text string) jsontext.Value {
	return jsonx.Object{{Name: "type", Value: jsonx.Quote("text")}, {Name: "text", Value: jsonx.Quote(text)}}.Value()
}

func chatOutputSchema(r Request) jsontext.Value {
	format := jsonx.Members(r.Params).Object("response_format")
	if kind := format.String("type"); kind != "json_schema" && kind != "json_object" {
		return nil
	}
	for _, schema := range []jsontext.Value{format.Object("json_schema").Get("schema"), format.Get("schema")} {
		if !jsonx.Absent(schema) {
			return schema
		}
	}
	return jsontext.Value("{}")
}
