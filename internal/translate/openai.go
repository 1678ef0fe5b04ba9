package translate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// This file has what Chat Completions and Responses share. Mostly they differ in that
// Chat nests a thing's members under the name of its type, and Responses does not.

// inside returns the members that go with an object's type.
func (f *form) inside(o *fields, kind string) *fields {
	if f.from == wire.Chat {
		return o.object(kind)
	}
	return o
}

// typed is the reverse of inside.
func (f *form) typed(kind string, pairs ...any) jsontext.Value {
	if f.to == wire.Chat {
		return object("type", kind, kind, object(pairs...))
	}
	return object(append([]any{"type", kind}, pairs...)...)
}

const lostCustom = `custom tools became functions with one text argument, "input", and no grammar`

func (f *form) readOpenAITools(tools []jsontext.Value) {
	for _, raw := range tools {
		t := open(raw)
		switch kind := cmp.Or(t.text("type"), "function"); kind {
		case "function":
			f.readFunction(f.inside(t, kind))
		case "custom":
			f.lose(lostCustom)
			d := f.inside(t, kind)
			d.skip("format")
			schema := object("type", "object", "properties", object("input", object("type", "string")), "required", []string{"input"})
			f.tools = append(f.tools, tool{name: d.text("name"), description: d.text("description"), schema: schema})
		case "namespace":
			f.lose("the namespaces of tools were left out")
			f.readOpenAITools(t.list("tools"))
			continue
		default:
			f.loseTool(kind)
			continue
		}
		f.rest(t, "tool field")
	}
}

func (f *form) readFunction(d *fields) {
	if f.from == wire.Responses && !d.has("strict") {
		// It was on by default.
		f.lose(lostStrict)
	}
	f.tools = append(f.tools, tool{d.text("name"), d.text("description"), d.take("parameters"), d.flag("strict")})
}

// readCall reads a function's or a custom tool's call.
func (f *form) readCall(id string, c *fields) part {
	arguments := c.take("arguments")
	if c.has("input") {
		f.lose(lostCustom)
		arguments = object("input", c.take("input"))
	}
	return part{call: &call{id: id, name: c.text("name"), arguments: jsonx.Text(arguments)}}
}

func (f *form) readFile(file *fields) []part {
	file.skip("file_id")
	known := media{name: file.text("filename")}
	known.mime = mimeOf(known.name)
	data := file.text("file_data")
	if data != "" && !strings.HasPrefix(data, "data:") {
		data = "data:;base64," + data
	}
	return f.attach(cmp.Or(data, file.text("file_url")), known)
}

func (f *form) readOpenAIChoice(params *fields) {
	if v := params.take("parallel_tool_calls"); v != nil {
		f.serial = new(v.Kind() == jsontext.KindFalse)
	}
	v := params.take("tool_choice")
	c := open(v)
	switch kind := cmp.Or(jsonx.String(v), c.text("type")); kind {
	case modeAuto, modeNone, modeRequired:
		f.choice.mode = kind
	case "any": // Mistral's word.
		f.choice.mode = modeRequired
	case "function", "custom":
		f.choice = choice{modeRequired, []string{f.inside(c, kind).text("name")}}
	case "allowed_tools":
		allowed := f.inside(c, kind)
		f.choice.mode = cmp.Or(allowed.text("mode"), modeAuto)
		for _, raw := range allowed.list("tools") {
			t := open(raw)
			f.choice.names = append(f.choice.names, f.inside(t, t.text("type")).text("name"))
		}
	default:
		if v != nil {
			f.loseChoice()
		}
	}
}

func (f *form) readOpenAIFormat(o *fields) {
	switch kind := o.text("type"); kind {
	case "", "text":
	case "json_object":
		f.format = &format{}
	case "json_schema":
		s := f.inside(o, kind)
		f.format = &format{s.text("name"), s.text("description"), s.take("schema"), s.flag("strict")}
	default:
		f.lose("the output format %q was left out", kind)
	}
}

func (f *form) openAITools() jsontext.Value {
	var tools []jsontext.Value
	for _, t := range f.tools {
		if t.strict && !fitsOpenAI(t.schema) {
			f.lose(lostStrict)
			t.strict = false
		}
		strict := optional(t.strict)
		if f.to == wire.Responses {
			// Left unsaid, it would be on there, and make optional arguments required.
			strict = t.strict
		}
		tools = append(tools, f.typed("function",
			"name", t.name, "description", optional(t.description), "parameters", t.objectSchema(), "strict", strict))
	}
	return jsonx.ArrayOrNil(tools)
}

// openAIParams returns the parameters, with the output format at the given path. prompt
// is the system prompt, if the API counts it as a message.
func (f *form) openAIParams(formatAt, prompt string) jsontext.Value {
	params := set(f.writeSettings(), "tool_choice", f.openAIChoice())
	if f.serial != nil {
		params = params.With("parallel_tool_calls", jsonx.Marshal(!*f.serial))
	}
	return set(params, formatAt, f.openAIFormat(prompt)).OrNil()
}

func (f *form) openAIChoice() jsontext.Value {
	var allowed []jsontext.Value
	for _, name := range f.choice.names {
		allowed = append(allowed, f.typed("function", "name", name))
	}
	switch {
	case f.choice.mode == "":
		return nil
	case f.choice.forced() != "":
		return allowed[0]
	case allowed != nil:
		return f.typed("allowed_tools", "mode", f.choice.mode, "tools", allowed)
	}
	return jsonx.Quote(f.choice.mode)
}

func (f *form) openAIFormat(prompt string) jsontext.Value {
	if f.format == nil {
		return nil
	}
	out := *f.format
	if out.schema == nil {
		// JSON mode is refused unless a message has the word.
		says := func(text string) bool { return strings.Contains(strings.ToLower(text), "json") }
		if says(prompt) || slices.ContainsFunc(f.turns, func(t turn) bool { return says(textOf(t.parts, " ")) }) {
			return object("type", "json_object")
		}
		f.lose("JSON mode became a schema that takes any object")
		out.schema = object("type", "object")
	}
	if out.strict && !fitsOpenAI(out.schema) {
		f.lose("the output schema is not enforced, as the target API enforces only closed objects with no optional properties")
		out.strict = false
	}
	return f.typed("json_schema", "name", cmp.Or(out.name, "response"),
		"description", optional(out.description), "schema", out.schema, "strict", optional(out.strict))
}

// flagged returns a result's parts with its failure said in words, as OpenAI has no flag.
func (f *form) flagged(r *result) []part {
	if !r.failed {
		return r.parts
	}
	f.lose(`the error flag of tool results became a leading "Error"`)
	parts := slices.Clone(r.parts)
	switch {
	case len(parts) == 0 || parts[0].text == "":
		return slices.Insert(parts, 0, part{text: "Error"})
	case !strings.HasPrefix(strings.ToLower(parts[0].text), "error"):
		parts[0].text = "Error: " + parts[0].text
	}
	return parts
}

// compose writes content as a string if it is one text, and otherwise as a list.
func compose(parts []part, write func(part) jsontext.Value) jsontext.Value {
	if len(parts) == 1 && parts[0].text != "" {
		return jsonx.Quote(parts[0].text)
	}
	var out []jsontext.Value
	for _, p := range parts {
		out = append(out, write(p))
	}
	return jsonx.ArrayOrNil(out)
}
