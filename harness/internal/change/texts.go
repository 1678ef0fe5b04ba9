package change

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// editTexts visits each block of text in a message or system prompt, on any API, and keeps all else
// in it, such as cache marks. Tool results and reasoning are no such blocks.
func editTexts(v jsontext.Value, edit func(string) string) jsontext.Value {
	switch v.Kind() {
	case jsontext.KindString:
		text := jsonx.String(v)
		if edited := edit(text); edited != text {
			return jsonx.Quote(edited)
		}
	case jsontext.KindBeginArray:
		elements, changed := jsonx.Elements(v), false
		for i, element := range elements {
			elements[i] = editTexts(element, edit)
			changed = changed || string(elements[i]) != string(element)
		}
		if changed {
			return jsonx.Array(elements)
		}
	case jsontext.KindBeginObject:
		members := jsonx.Members(v)
		if !slices.Contains([]string{"", "message", "text", "input_text", "output_text"}, members.String("type")) || string(members.Get("thought")) == "true" {
			return v
		}
		for _, m := range members {
			if m.Name != "content" && m.Name != "parts" && m.Name != "text" {
				continue
			}
			if edited := editTexts(m.Value, edit); string(edited) != string(m.Value) {
				return members.With(m.Name, edited).Value()
			}
		}
	}
	return v
}

func textsOf(v jsontext.Value) (texts []string) {
	editTexts(v, func(text string) string {
		if strings.TrimSpace(text) != "" {
			texts = append(texts, text)
		}
		return text
	})
	return texts
}

// opening returns the blocks of text that a request has before its first reply, by role.
func opening(r corpus.Request) (system, user []string) {
	system = textsOf(r.System)
	for _, message := range r.Messages {
		switch r.API.Read(message).Role {
		case wire.RoleSystem:
			system = append(system, textsOf(message)...)
		case wire.RoleUser:
			user = append(user, textsOf(message)...)
		default:
			return system, user
		}
	}
	return system, user
}

// inLineEndsOf gives an edited text the recorded one's line ends. That is the recorded one, if nothing else differs.
func inLineEndsOf(recorded, edited string) string {
	pairs := strings.Count(recorded, "\r\n")
	switch {
	case pairs == 0:
	case strings.ReplaceAll(recorded, "\r\n", "\n") == edited:
		return recorded
	case pairs == strings.Count(recorded, "\n"):
		return strings.ReplaceAll(edited, "\n", "\r\n")
	}
	return edited
}

// newMessage returns nil for a role that the API's history cannot have.
func newMessage(api wire.API, role, text string) jsontext.Value {
	switch {
	case role == wire.RoleSystem && api != wire.Chat && api != wire.Responses, !slices.Contains([]string{wire.RoleSystem, wire.RoleUser, wire.RoleAssistant}, role):
		return nil
	case role == wire.RoleAssistant && api == wire.Gemini:
		role = "model"
	}
	return api.WithText(jsonx.Build("role", role).Value(), text)
}

// continues reports whether messages open with the very bytes of earlier ones.
func continues(messages, earlier []jsontext.Value) bool {
	return len(messages) >= len(earlier) && slices.EqualFunc(messages[:len(earlier)], earlier, func(a, b jsontext.Value) bool { return string(a) == string(b) })
}
