package wire

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

func (chat) join(s events) (jsontext.Value, error) {
	var top draft
	choices := numbered[chatChoice]{}
	for _, chunk := range s.all {
		top.setAll(chunk.Without("choices", "obfuscation"))
		if usage := present(chunk.Object("x_groq").Get("usage")); usage != nil {
			top.set("usage", usage)
		}
		for _, raw := range jsonx.Elements(chunk.Get("choices")) {
			choice := jsonx.Members(raw)
			if !jsonx.Absent(choice.Get("error")) {
				return nil, ParseFailure(raw)
			}
			choices.at(choice.Get("index")).add(choice)
		}
	}
	// A few servers never say [DONE]. Their usage comes last.
	finished := choices[0] != nil && choices[0].rest.members.String("finish_reason") != ""
	if !s.done && (!finished || jsonx.Absent(top.members.Get("usage"))) {
		return nil, ErrIncomplete
	}
	top.set("object", jsonx.Quote("chat.completion"))
	return top.members.With("choices", jsonx.Array(choices.values((*chatChoice).value))).Value(), nil
}

type chatChoice struct {
	rest, message draft
	calls         []*chatCallDraft
	// details is OpenRouter's reasoning, and parts is content that came as lists, as Mistral's does.
	details, parts []*draft
}

type chatCallDraft struct {
	index          string
	rest, function draft
}

func (c *chatChoice) add(choice jsonx.Object) {
	for _, m := range choice.Without("delta", "message") {
		if m.Name == "logprobs" {
			c.rest.grow(m.Name, m.Value)
		} else {
			c.rest.set(m.Name, m.Value)
		}
	}
	for _, m := range choice.Object("delta") {
		switch {
		case m.Name == "tool_calls":
			for _, call := range jsonx.Elements(m.Value) {
				c.addCall(jsonx.Members(call))
			}
		case m.Name == "reasoning_details":
			for _, detail := range jsonx.Elements(m.Value) {
				c.details = addPiece(c.details, jsonx.Members(detail))
			}
		case m.Name == "content" && (c.parts != nil || m.Value.Kind() == jsontext.KindBeginArray):
			if c.parts == nil {
				c.addParts(c.message.members.Get("content"))
			}
			c.addParts(m.Value)
		default:
			c.message.grow(m.Name, m.Value)
		}
	}
}

func (c *chatChoice) addParts(content jsontext.Value) {
	if content.Kind() == jsontext.KindString && !blank(content) {
		c.parts = addPiece(c.parts, jsonx.Build("type", "text", "text", content))
	}
	for _, part := range jsonx.Elements(content) {
		c.parts = addPiece(c.parts, jsonx.Members(part))
	}
}

// addPiece continues the last of a list of typed objects, if the piece is text of the same kind.
func addPiece(drafts []*draft, piece jsonx.Object) []*draft {
	kind := piece.String("type")
	continues := len(drafts) > 0 && slices.Contains([]string{"text", "thinking", "reasoning.text", "reasoning.summary"}, kind)
	if continues {
		last := drafts[len(drafts)-1].members
		continues = last.String("type") == kind && count(last.Get("index")) == count(piece.Get("index"))
	}
	if !continues {
		drafts = append(drafts, &draft{})
	}
	drafts[len(drafts)-1].growAll(piece)
	return drafts
}

func (c *chatChoice) addCall(piece jsonx.Object) {
	index := string(present(piece.Get("index")))
	var call *chatCallDraft
	for _, earlier := range c.calls {
		if index == "" || earlier.index == index {
			call = earlier
		}
	}
	if call == nil || call.endsAt(piece) {
		call = &chatCallDraft{index: index}
		c.calls = append(c.calls, call)
	}
	if call.rest.members.String("id") == "" && piece.Get("id") != nil {
		call.rest.set("id", piece.Get("id"))
	}
	call.rest.growAll(piece.Without("index", "id", "function"))
	call.function.growAll(piece.Object("function"))
}

// endsAt reports whether a piece starts another call. Some servers give every call the
// same index or none, and some no id either.
func (c *chatCallDraft) endsAt(piece jsonx.Object) bool {
	function, sofar := piece.Object("function"), c.function.members
	if function.String("name") == "" || sofar.String("name") == "" {
		return false
	}
	if id, own := piece.String("id"), c.rest.members.String("id"); id != "" && own != "" && id != own {
		return true
	}
	whole := !blank(sofar.Get("arguments")) && jsontext.Value(arguments(sofar.Get("arguments"))).IsValid(jsonx.Lenient)
	return whole && (function.String("name") != sofar.String("name") || strings.HasPrefix(function.String("arguments"), "{"))
}

func (c *chatChoice) value() jsontext.Value {
	var calls []jsontext.Value
	for _, call := range c.calls {
		members := call.rest.members
		if call.function.members != nil {
			members = overlay(members, jsonx.Build("type", "function", "function", call.function.members))
		}
		calls = append(calls, members.Value())
	}
	message := jsonx.Build("role", RoleAssistant, "content", null)
	for _, m := range slices.Concat(c.message.members, jsonx.Build("content", jsonx.ArrayOrNil(draftValues(c.parts)),
		"reasoning_details", jsonx.ArrayOrNil(draftValues(c.details)), "tool_calls", jsonx.ArrayOrNil(calls))) {
		if m.Name != "role" {
			message = message.With(m.Name, m.Value)
		}
	}
	return c.rest.members.With("message", message.Value()).Value()
}
