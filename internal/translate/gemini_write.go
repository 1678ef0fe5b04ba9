package translate

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// foreignSignature is Google's placeholder for calls that Gemini did not make. Gemini 3
// refuses a reply whose first call has no signature.
const foreignSignature = "skip_thought_signature_validator"

func (f *form) writeGemini() wire.Request {
	var r wire.Request
	if f.system != "" {
		r.System = object("parts", []jsontext.Value{object("text", f.system)})
	}
	f.asDialogue()
	for _, t := range f.turns {
		r.Messages = append(r.Messages, f.geminiContent(t))
		var responses []jsontext.Value
		for _, c := range t.calls() {
			responses = append(responses, functionResponse(c))
		}
		if responses != nil {
			r.Messages = append(r.Messages, object("role", wire.RoleUser, "parts", responses))
		}
		if after := f.displaced(t.calls()); after.parts != nil {
			r.Messages = append(r.Messages, f.geminiContent(after))
		}
	}
	if f.choice.mode != modeRequired {
		f.narrowTools()
	}
	r.Tools, r.Params = f.geminiTools(), f.geminiParams()
	return r
}

func (f *form) geminiContent(t turn) jsontext.Value {
	var parts []jsontext.Value
	signature := foreignSignature
	for _, p := range t.parts {
		switch c, m := p.call, p.media; {
		case c != nil:
			f.lose("earlier tool calls carry Google's placeholder for a thought signature")
			function := object("id", c.id, "name", c.name, "args", f.argumentObject(c))
			parts = append(parts, object("functionCall", function, "thoughtSignature", optional(signature)))
			signature = ""
		case m == nil:
			parts = append(parts, object("text", p.text))
		case m.url == "":
			parts = append(parts, object("inlineData", object("mimeType", f.geminiMIME(m), "data", m.data)))
		default:
			parts = append(parts, object("fileData", object("mimeType", f.geminiMIME(m), "fileUri", m.url)))
		}
	}
	if t.role == wire.RoleAssistant {
		return object("role", "model", "parts", parts)
	}
	return object("role", t.role, "parts", parts)
}

// geminiMIME guesses where it must, as Gemini wants a type and nothing is fetched here.
func (f *form) geminiMIME(m *media) string {
	switch m.mime {
	case anyImage:
		f.lose("images of unknown type were labelled image/jpeg")
		return "image/jpeg"
	case "":
		f.lose("files of unknown type were labelled %s", pdf)
		return pdf
	}
	return m.mime
}

// functionResponse keeps JSON results as text too, since Gemini would round their numbers.
func functionResponse(c *call) jsontext.Value {
	member := "output"
	if c.result.failed {
		member = "error"
	}
	response := object(member, textOf(c.result.parts, "\n"))
	return object("functionResponse", object("id", c.id, "name", c.name, "response", response))
}

func (f *form) geminiTools() jsontext.Value {
	var declarations []jsontext.Value
	for _, t := range f.tools {
		if t.strict {
			f.lose(lostStrict)
		}
		declarations = append(declarations,
			object("name", t.name, "description", optional(t.description), "parametersJsonSchema", t.objectSchema()))
	}
	if declarations == nil {
		return nil
	}
	return jsonx.ArrayOrNil([]jsontext.Value{object("functionDeclarations", declarations)})
}

func (f *form) geminiParams() jsontext.Value {
	params := f.writeSettings()
	if f.format != nil {
		params = set(params, "generationConfig.responseMimeType", jsonx.Quote("application/json"))
		params = set(params, "generationConfig.responseJsonSchema", f.describedSchema())
	}
	if f.serial != nil && *f.serial {
		f.lose("the ban on parallel tool calls was left out")
	}
	if mode := f.choice.mode; mode != "" {
		if mode == modeRequired {
			mode = "any"
		}
		params = set(params, "toolConfig.functionCallingConfig.mode", jsonx.Quote(strings.ToUpper(mode)))
	}
	if len(f.choice.names) > 0 {
		params = set(params, "toolConfig.functionCallingConfig.allowedFunctionNames", jsonx.Marshal(f.choice.names))
	}
	return params.OrNil()
}
