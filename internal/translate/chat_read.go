package translate

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func (f *form) readChat(r wire.Request) {
	if r.System != nil {
		f.readChatMessage(open(r.System))
	}
	for _, m := range r.Messages {
		f.readChatMessage(open(m))
	}
	f.readOpenAITools(jsonx.Elements(r.Tools))

	params := open(r.Params)
	f.readOlderChat(params)
	f.readOpenAIChoice(params)
	f.readOpenAIFormat(params.object("response_format"))
	f.readSettings(params)
}

// readOlderChat reads the parameters that newer ones have replaced.
func (f *form) readOlderChat(params *fields) {
	for _, raw := range params.list("functions") {
		d := open(raw)
		f.readFunction(d)
		f.rest(d, "tool field")
	}
	if v := params.take("function_call"); v.Kind() == jsontext.KindString {
		f.choice.mode = jsonx.String(v)
	} else if v != nil {
		f.choice = choice{modeRequired, []string{open(v).text("name")}}
	}
	if !params.has("max_completion_tokens") {
		params.members = set(params.members, "max_completion_tokens", params.take("max_tokens"))
	}
}

func (f *form) readChatMessage(m *fields) {
	role, parts := m.text("role"), f.content(m.take("content"), f.readChatPart)
	if role == wire.RoleTool || role == "function" {
		f.add(wire.RoleUser, part{result: &result{id: m.text("tool_call_id"), name: m.text("name"), parts: parts}})
		f.rest(m, "message field")
		return
	}
	parts = append(parts, part{text: m.text("refusal")})
	for _, raw := range m.list("tool_calls") {
		c := open(raw)
		c.skip("index")
		parts = append(parts, f.readCall(c.text("id"), c.object(cmp.Or(c.text("type"), "function"))))
		f.rest(c, "tool call field")
	}
	if m.has("function_call") {
		parts = append(parts, f.readCall("", m.object("function_call")))
	}
	f.add(role, parts...)
	f.rest(m, "message field")
}

func (f *form) readChatPart(kind string, p *fields) []part {
	switch kind {
	case "text", "refusal":
		return []part{{text: p.text(kind)}}
	case "image_url":
		// Some compatible servers take the URL bare.
		image := p.object(kind)
		return f.attach(cmp.Or(image.text("url"), p.text(kind)), media{mime: anyImage, detail: image.text("detail")})
	case "file":
		return f.readFile(p.object(kind))
	case "input_audio":
		return []part{{media: &media{mime: "audio/" + p.text("input_audio.format"), data: p.text("input_audio.data")}}}
	case "thinking":
		f.lose(lostReasoning)
		return nil
	}
	return f.losePart(kind)
}
