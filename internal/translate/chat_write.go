package translate

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/wire"
)

func (f *form) writeChat() wire.Request {
	var r wire.Request
	if f.system != "" {
		r.System = object("role", wire.RoleSystem, "content", f.system)
	} else if len(f.turns) == 0 {
		f.add(wire.RoleUser, f.filler())
	}
	f.callsLast()
	for _, t := range f.turns {
		r.Messages = append(r.Messages, f.chatMessage(t))
		for _, c := range t.calls() {
			r.Messages = append(r.Messages,
				object("role", wire.RoleTool, "tool_call_id", c.id, "content", textOf(f.flagged(c.result), "\n")))
		}
		if after := f.displaced(t.calls()); after.parts != nil {
			r.Messages = append(r.Messages, f.chatMessage(after))
		}
	}
	r.Tools, r.Params = f.openAITools(), f.openAIParams("response_format", f.system)
	return r
}

func (f *form) chatMessage(t turn) jsontext.Value {
	var content []part
	var calls []jsontext.Value
	for _, p := range t.parts {
		if c := p.call; c != nil {
			function := object("name", c.name, "arguments", cmp.Or(c.arguments, "{}"))
			calls = append(calls, object("id", c.id, "type", "function", "function", function))
		} else {
			content = append(content, p)
		}
	}
	return object("role", t.role, "content", compose(content, f.chatPart), "tool_calls", calls)
}

func (f *form) chatPart(p part) jsontext.Value {
	switch m := p.media; {
	case m == nil:
		return object("type", "text", "text", p.text)
	case m.image():
		return f.typed("image_url", "url", m.address(), "detail", optional(m.detail))
	case m.mime == pdf:
		return f.typed("file", "filename", cmp.Or(m.name, "file.pdf"), "file_data", m.address())
	default:
		return f.typed("input_audio", "data", m.data, "format", chatAudio[m.mime])
	}
}
