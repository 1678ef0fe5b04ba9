package translate

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func (f *form) readAnthropic(r wire.Request) {
	f.add(wire.RoleSystem, f.content(r.System, f.readBlock)...)
	for _, raw := range r.Messages {
		m := open(raw)
		f.add(m.text("role"), f.content(m.take("content"), f.readBlock)...)
		f.rest(m, "message field")
	}
	for _, raw := range jsonx.Elements(r.Tools) {
		t := open(raw)
		if kind := t.text("type"); kind != "" && kind != "custom" {
			f.loseTool(kind)
			continue
		}
		f.tools = append(f.tools, tool{t.text("name"), t.text("description"), t.take("input_schema"), t.flag("strict")})
		f.rest(t, "tool field")
	}

	params := open(r.Params)
	f.readAnthropicChoice(params.object("tool_choice"))
	// output_format is the name that it had in beta.
	for _, o := range []*fields{params.object("output_format"), params.object("output_config").object("format")} {
		if o.has("schema") {
			o.skip("type")
			f.format = &format{schema: o.take("schema"), strict: true}
		}
	}
	params.skip("anthropic_version")
	f.readSettings(params)
}

func (f *form) readAnthropicChoice(c *fields) {
	switch kind := c.text("type"); kind {
	case "", modeAuto, modeNone:
		f.choice.mode = kind
	case "any":
		f.choice.mode = modeRequired
	case "tool":
		f.choice = choice{modeRequired, []string{c.text("name")}}
	default:
		f.loseChoice()
	}
	if v := c.take("disable_parallel_tool_use"); v != nil {
		f.serial = new(v.Kind() == jsontext.KindTrue)
	}
}

func (f *form) readBlock(kind string, b *fields) []part {
	switch {
	case kind == "text":
		return []part{{text: b.text("text")}}
	case kind == "image":
		return f.readSource(b.object("source"), media{mime: anyImage})
	case kind == "document":
		return f.readSource(b.object("source"), media{mime: pdf, name: b.text("title")})
	case kind == "tool_use":
		if b.object("caller").members.String("type") == "direct" {
			b.take("caller.type")
		}
		return []part{{call: &call{id: b.text("id"), name: b.text("name"), arguments: string(b.take("input"))}}}
	case kind == "tool_result":
		parts := f.content(b.take("content"), f.readBlock)
		return []part{{result: &result{id: b.text("tool_use_id"), parts: parts, failed: b.flag("is_error")}}}
	case kind == "thinking" || kind == "redacted_thinking":
		f.lose(lostReasoning)
	case strings.HasSuffix(kind, "_tool_use") || strings.HasSuffix(kind, "_tool_result"):
		f.lose(lostProviderCalls)
	default:
		f.losePart(kind)
	}
	return nil
}

func (f *form) readSource(source *fields, known media) []part {
	known.mime = cmp.Or(source.text("media_type"), known.mime)
	switch source.text("type") {
	case "base64":
		known.data = source.text("data")
	case "text":
		known.mime, known.data = "text/plain", base64.StdEncoding.EncodeToString([]byte(source.text("data")))
	case "content":
		f.lose("documents made of blocks became plain content")
		return f.content(source.take("content"), f.readBlock)
	default:
		source.skip("file_id")
		return f.attach(source.text("url"), known)
	}
	return []part{{media: &known}}
}
