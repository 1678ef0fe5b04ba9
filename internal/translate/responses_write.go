package translate

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func (f *form) writeResponses() wire.Request {
	var r wire.Request
	if f.system != "" {
		r.System = jsonx.Quote(f.system)
	}
	if len(f.turns) == 0 {
		f.add(wire.RoleUser, f.filler())
	}
	for _, t := range f.turns {
		if t.role == wire.RoleAssistant {
			r.Messages = append(r.Messages, f.replyItems(t)...)
		} else {
			r.Messages = append(r.Messages, object("role", t.role, "content", compose(t.parts, responsesPart)))
		}
	}
	r.Tools, r.Params = f.openAITools(), f.openAIParams("text.format", "")
	return r
}

// replyItems writes a reply and the results of its calls. The items have no id, which
// would name something stored at the provider.
func (f *form) replyItems(t turn) []jsontext.Value {
	var items []jsontext.Value
	for _, p := range t.parts {
		if c := p.call; c != nil {
			items = append(items, f.typed("function_call", "call_id", c.id, "name", c.name, "arguments", cmp.Or(c.arguments, "{}")))
		} else {
			items = append(items, object("role", t.role, "content", p.text))
		}
	}
	for _, c := range t.calls() {
		output := compose(f.flagged(c.result), responsesPart)
		if output == nil {
			output = jsonx.Quote("")
		}
		items = append(items, f.typed("function_call_output", "call_id", c.id, "output", output))
	}
	return items
}

func responsesPart(p part) jsontext.Value {
	switch m := p.media; {
	case m == nil:
		return object("type", "input_text", "text", p.text)
	case m.image():
		return object("type", "input_image", "image_url", m.address(), "detail", cmp.Or(m.detail, "auto"))
	case m.url != "":
		return object("type", "input_file", "file_url", m.url)
	default:
		return object("type", "input_file", "filename", cmp.Or(m.name, "file.pdf"), "file_data", m.address())
	}
}
