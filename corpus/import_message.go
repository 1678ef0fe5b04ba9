package corpus

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

type messageError struct {
	index int
	err   error
}

func (e *messageError) Error() string { return fmt.Sprintf("message %d: %v", e.index+1, e.err) }

var chatRoles = []string{"system", "developer", "user", "assistant", "tool", "function"}

// foreignTypes and foreignMembers give away forms whose text or tool calls a Chat
// Completions reader would pass over in silence.
var (
	foreignTypes = map[string]string{
		"tool_use": "Anthropic Messages", "tool_result": "Anthropic Messages", "server_tool_use": "Anthropic Messages",
		"input_text": "OpenAI Responses", "output_text": "OpenAI Responses", "input_image": "OpenAI Responses",
		"function_call": "OpenAI Responses", "function_call_output": "OpenAI Responses",
		"tool-call": "Vercel AI SDK", "tool-result": "Vercel AI SDK", "tool_call": "LangChain",
	}
	foreignMembers = map[string]string{
		"parts": "Gemini", "toolUse": "Bedrock Converse", "toolResult": "Bedrock Converse",
		"toolCalls": "a JavaScript SDK's", "toolInvocations": "Vercel AI SDK",
	}
)

func checkForeign(o jsonx.Object) error {
	sign := o.String("type")
	form := foreignTypes[sign]
	for _, m := range o {
		if form == "" && !jsonx.Absent(m.Value) {
			sign, form = m.Name, foreignMembers[m.Name]
		}
	}
	if form == "" {
		return nil
	}
	return fmt.Errorf(`%q belongs to %s form; convert the log to Chat Completions form, with "content", "tool_calls" and the role "tool"`, sign, form)
}

func checkChatMessage(message jsonx.Object) error {
	if err := checkForeign(message); err != nil {
		return err
	}
	role := message.String("role")
	if role == "" {
		return errors.New(`no "role"; want an object such as {"role": "user", "content": "..."}`)
	} else if !slices.Contains(chatRoles, role) {
		return fmt.Errorf("unknown role %q; use system, developer, user, assistant or tool", role)
	}
	// A tool's result may be any JSON.
	if role != "tool" && role != "function" {
		if err := checkChatContent(message.Get("content")); err != nil {
			return err
		}
	}
	calls := message.Get("tool_calls")
	if !jsonx.Absent(calls) && calls.Kind() != jsontext.KindBeginArray {
		return errors.New(`"tool_calls" must be a list`)
	}
	for i, raw := range jsonx.Elements(calls) {
		if call := jsonx.Members(raw); call.Object("function").String("name") == "" && call.Object("custom").String("name") == "" {
			return fmt.Errorf(`tool call %d has no name; want {"id", "type": "function", "function": {"name", "arguments"}}`, i+1)
		}
	}
	if legacy := message.Get("function_call"); !jsonx.Absent(legacy) && jsonx.Members(legacy).String("name") == "" {
		return errors.New(`"function_call" has no name; want {"name", "arguments"}`)
	}
	return nil
}

func checkChatContent(content jsontext.Value) error {
	if jsonx.Absent(content) || content.Kind() == jsontext.KindString {
		return nil
	} else if content.Kind() != jsontext.KindBeginArray {
		return errors.New(`"content" must be a string or a list of parts; write structured output as a JSON string`)
	}
	for i, raw := range jsonx.Elements(content) {
		part := jsonx.Members(raw)
		if err := checkForeign(part); err != nil {
			return err
		}
		if part.String("type") == "" {
			return fmt.Errorf(`part %d of "content" has no type; want {"type": "text", "text": "..."}`, i+1)
		}
	}
	return nil
}
