package translate

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func (f *form) readResponses(r wire.Request) {
	params := open(r.Params)
	for _, system := range []jsontext.Value{params.take("instructions"), r.System} {
		f.readItem(system, wire.RoleSystem)
	}
	for _, item := range r.Messages {
		f.readItem(item, wire.RoleUser)
	}
	f.readOpenAITools(jsonx.Elements(r.Tools))
	f.readOpenAIChoice(params)
	f.readOpenAIFormat(params.object("text").object("format"))
	f.readSettings(params)
}

// readItem reads one item of the input. A bare string is said by role.
func (f *form) readItem(raw jsontext.Value, role string) {
	if jsonx.Absent(raw) {
		return
	}
	if raw.Kind() == jsontext.KindString {
		f.add(role, part{text: jsonx.String(raw)})
		return
	}
	item := open(raw)
	item.skip("id", "status")
	switch kind := item.text("type"); {
	case kind == "message" || kind == "" && item.has("role"):
		f.add(item.text("role"), f.content(item.take("content"), f.readResponsesPart)...)
	case kind == "function_call" || kind == "custom_tool_call":
		f.add(wire.RoleAssistant, f.readCall(item.text("call_id"), item))
	case kind == "function_call_output" || kind == "custom_tool_call_output":
		parts := f.content(item.take("output"), f.readResponsesPart)
		f.add(wire.RoleUser, part{result: &result{id: item.text("call_id"), parts: parts}})
	default:
		f.loseItem(kind)
		return
	}
	f.rest(item, "message field")
}

func (f *form) loseItem(kind string) {
	switch {
	case kind == "reasoning":
		f.lose(lostReasoning)
	case kind == "" || kind == "item_reference" || kind == "compaction":
		f.lose(lostStoredHistory)
	case strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "_output") || strings.HasPrefix(kind, "mcp_"):
		f.lose(lostProviderCalls)
	default:
		f.losePart(kind)
	}
}

func (f *form) readResponsesPart(kind string, p *fields) []part {
	switch kind {
	case "input_text", "output_text", "text":
		return []part{{text: p.text("text")}}
	case "refusal":
		return []part{{text: p.text(kind)}}
	case "input_image":
		p.skip("file_id")
		return f.attach(p.text("image_url"), media{mime: anyImage, detail: p.text("detail")})
	case "input_file":
		return f.readFile(p)
	}
	return f.losePart(kind)
}
