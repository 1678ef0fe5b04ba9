package wire

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// Three of the APIs spell content alike: a string, or a list of typed parts.

// contentText joins the text parts of a content value.
func contentText(content jsontext.Value, separator string) string {
	if content.Kind() != jsontext.KindBeginArray {
		return jsonx.String(content)
	}
	var texts []string
	for _, element := range jsonx.Elements(content) {
		if part := jsonx.Members(element); isText(part) {
			texts = append(texts, part.String("text"))
		} else if refusal := part.String("refusal"); refusal != "" {
			texts = append(texts, refusal)
		}
	}
	return strings.Join(texts, separator)
}

// separator goes between a message's text parts. A model's parts break in mid-sentence,
// at each citation.
func separator(role string) string {
	if role == RoleAssistant {
		return ""
	}
	return "\n"
}

// resultText returns a tool's result as text, or as JSON if it holds no text.
func resultText(content jsontext.Value) string {
	text := contentText(content, "\n")
	if text == "" && !jsonx.Absent(content) && content.Kind() != jsontext.KindString {
		return string(content)
	}
	return text
}

func isText(part jsonx.Object) bool {
	kind := string(part.Get("type"))
	return kind == `"text"` || kind == `"input_text"` || kind == `"output_text"`
}

func textPart(kind, text string) jsontext.Value {
	return jsonx.Build("type", kind, "text", text).Value()
}

// withContentText replaces the text of a content value. A new part gets the type kind.
func withContentText(content jsontext.Value, kind, text string) jsontext.Value {
	parts := jsonx.Elements(content)
	if len(parts) == 0 {
		return jsonx.Quote(text)
	}
	return withPartsText(parts, isText, textPart(kind, text), text)
}

// withPartsText makes the text parts, joined by line ends, spell the text. Those at either end
// that still stand in it are left as they are. The rest become one, which keeps their other
// fields (cache_control). If there is no text part, it adds fresh.
func withPartsText(parts []jsontext.Value, holdsText func(jsonx.Object) bool, fresh jsontext.Value, text string) jsontext.Value {
	var edited []int
	for i, part := range parts {
		if holdsText(jsonx.Members(part)) {
			edited = append(edited, i)
		}
	}
	if edited == nil {
		return jsonx.Array(append(slices.Clip(parts), fresh))
	}
	// No part is left empty, since the APIs refuse that.
	for len(edited) > 1 {
		head, tail := jsonx.Members(parts[edited[0]]).String("text"), jsonx.Members(parts[edited[len(edited)-1]]).String("text")
		if rest, ok := strings.CutPrefix(text, head+"\n"); ok && strings.TrimSpace(rest) != "" {
			text, edited = rest, edited[1:]
		} else if rest, ok := strings.CutSuffix(text, "\n"+tail); ok && strings.TrimSpace(rest) != "" {
			text, edited = rest, edited[:len(edited)-1]
		} else {
			break
		}
	}
	var merged jsonx.Object
	parts = slices.Clone(parts)
	for _, i := range edited {
		merged, parts[i] = overlay(merged, jsonx.Members(parts[i])), nil
	}
	parts[edited[0]] = merged.With("text", jsonx.Quote(text)).Value()
	return jsonx.Array(slices.DeleteFunc(parts, func(part jsontext.Value) bool { return part == nil }))
}

// appendContentText adds a part of its own to a list, so that cached parts stay whole.
func appendContentText(content jsontext.Value, kind, text string) jsontext.Value {
	switch content.Kind() {
	case jsontext.KindBeginArray:
		return jsonx.Array(append(jsonx.Elements(content), textPart(kind, text)))
	case jsontext.KindString:
		open := len(content) - 1
		return append(content[:open:open], jsonx.Quote(text)[1:]...)
	default:
		return jsonx.Quote(text)
	}
}

func withMessageText(message jsontext.Value, kind, text string) jsontext.Value {
	members := jsonx.Members(message)
	return members.With("content", withContentText(members.Get("content"), kind, text)).Value()
}

func appendMessageText(message jsontext.Value, kind, text string) jsontext.Value {
	members := jsonx.Members(message)
	return members.With("content", appendContentText(members.Get("content"), kind, text)).Value()
}

// arguments reads a call's arguments from a JSON string or an object, and none as the
// empty object.
func arguments(raw jsontext.Value) string {
	text := jsonx.Text(raw)
	if strings.TrimSpace(text) == "" {
		return "{}"
	}
	return text
}

// withResultsRole gives RoleTool to a message that only carries results.
func withResultsRole(m Message) Message {
	if len(m.Results) > 0 && len(m.Calls) == 0 && m.Text == "" {
		m.Role = RoleTool
	}
	return m
}

// formatSchema reads an object that asks for JSON output.
func formatSchema(format jsonx.Object) jsontext.Value {
	if kind := format.String("type"); kind != "json_schema" && kind != "json_object" {
		return nil
	}
	return present(format.Object("json_schema").Get("schema"), format.Get("schema"), emptyObject)
}
