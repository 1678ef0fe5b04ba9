package translate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func (f *form) readGemini(r wire.Request) {
	if r.System.Kind() == jsontext.KindString {
		f.add(wire.RoleSystem, part{text: jsonx.String(r.System)})
	}
	f.add(wire.RoleSystem, f.readGeminiParts(openCamel(r.System))...)
	for _, raw := range r.Messages {
		m := openCamel(raw)
		role := strings.ToLower(m.text("role"))
		if role == "" || role == "function" || role == wire.RoleTool {
			role = wire.RoleUser
		}
		f.add(role, f.readGeminiParts(m)...)
		f.rest(m, "message field")
	}
	for _, raw := range jsonx.OneOrMore(r.Tools) {
		group := openCamel(raw)
		for _, declaration := range jsonx.OneOrMore(group.take("functionDeclarations")) {
			d := openCamel(declaration)
			f.tools = append(f.tools, tool{name: d.text("name"), description: d.text("description"),
				schema: f.readSchema(d, "parametersJsonSchema", "parameters")})
			f.rest(d, "tool field")
		}
		for _, m := range group.members {
			if !jsonx.Absent(m.Value) {
				f.loseTool(m.Name)
			}
		}
	}

	params := openCamel(r.Params)
	params.skip("model")
	f.readGeminiChoice(params.object("toolConfig").object("functionCallingConfig"))
	f.readGeminiFormat(params.object("generationConfig"))
	f.readSettings(params)
}

func (f *form) readSchema(o *fields, plain, openAPI string) jsontext.Value {
	if o.has(plain) {
		return o.take(plain)
	}
	schema := o.take(openAPI)
	if bytes.Contains(schema, []byte(`"propertyOrdering":[`)) || bytes.Contains(schema, []byte(`"property_ordering":[`)) {
		f.lose("propertyOrdering in schemas was left out")
	}
	return wire.FromOpenAPI(schema)
}

func (f *form) readGeminiChoice(c *fields) {
	switch mode := strings.ToLower(c.text("mode")); mode {
	case "", "mode_unspecified":
		return
	case modeAuto, modeNone:
		// Gemini heeds a list of names only in the other modes.
		f.choice.mode = mode
		return
	case "any":
		f.choice.mode = modeRequired
	case "validated":
		f.choice.mode = modeAuto
		for i := range f.tools {
			f.tools[i].strict = true
		}
	default:
		f.loseChoice()
		return
	}
	for _, name := range c.list("allowedFunctionNames") {
		f.choice.names = append(f.choice.names, jsonx.String(name))
	}
}

func (f *form) readGeminiFormat(config *fields) {
	if strings.EqualFold(string(config.members.Get("responseModalities")), `["TEXT"]`) {
		config.skip("responseModalities")
	}
	switch mime := config.text("responseMimeType"); mime {
	case "", "text/plain":
	case "application/json":
		schema := f.readSchema(config, "responseJsonSchema", "responseSchema")
		f.format = &format{schema: schema, strict: schema != nil}
	default:
		f.lose("the output format %q was left out", mime)
	}
}

func (f *form) readGeminiParts(content *fields) []part {
	var parts []part
	for _, raw := range jsonx.OneOrMore(content.take("parts")) {
		switch p := openCamel(raw); {
		case p.flag("thought"):
			f.lose(lostReasoning)
		case p.has("executableCode") || p.has("codeExecutionResult") || p.has("toolCall") || p.has("toolResponse"):
			f.lose(lostProviderCalls)
		default:
			parts = append(parts, f.readGeminiPart(p)...)
			f.rest(p, "content field")
		}
	}
	return parts
}

// Google's Python SDK writes base64 in the URL-safe alphabet, which the others refuse.
var standardAlphabet = strings.NewReplacer("-", "+", "_", "/")

func (f *form) readGeminiPart(p *fields) []part {
	switch {
	case p.has("functionCall"):
		c := p.object("functionCall")
		return []part{{call: &call{id: c.text("id"), name: c.text("name"), arguments: string(c.take("args"))}}}
	case p.has("functionResponse"):
		r := p.object("functionResponse")
		text, failed := unwrap(r.take("response"))
		parts := append([]part{{text: text}}, f.readGeminiParts(r)...)
		return []part{{result: &result{r.text("id"), r.text("name"), parts, failed}}}
	case p.has("inlineData"):
		d := p.object("inlineData")
		data := standardAlphabet.Replace(d.text("data"))
		return []part{{media: &media{mime: d.text("mimeType"), data: data, name: d.text("displayName")}}}
	case p.has("fileData"):
		d := p.object("fileData")
		return f.attach(d.text("fileUri"), media{mime: d.text("mimeType"), name: d.text("displayName")})
	}
	return []part{{text: p.text("text")}}
}

// unwrap returns what a tool said. Gemini takes only an object, so clients wrap anything
// else in one member: "output" or "result", or "error" for a failure.
func unwrap(response jsontext.Value) (text string, failed bool) {
	o := jsonx.Members(response)
	failed = !slices.Contains([]string{``, `null`, `false`, `""`}, string(o.Get("error")))
	if len(o) == 1 && (failed || o[0].Name == "output" || o[0].Name == "result") {
		response = o[0].Value
	}
	return jsonx.Unquoted(response), failed
}
