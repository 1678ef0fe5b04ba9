package wire

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// gemini is Google's generateContent, on its own API and on Vertex. It takes each member
// in camelCase or snake_case, and a lone object in place of a list.
type gemini struct{}

const (
	generationConfig  = "generationConfig"
	systemInstruction = "systemInstruction"
)

// spelling returns the name under which o holds a member, in either case, or else name.
func spelling(o jsonx.Object, name string) string {
	for _, m := range o {
		if m.Name == name || (strings.Contains(m.Name, "_") || strings.Contains(name, "_")) && CamelCase(m.Name) == CamelCase(name) {
			return m.Name
		}
	}
	return name
}

// CamelCase is the usual spelling of a name that Gemini also takes in snake case.
func CamelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

func field(o jsonx.Object, name string) jsontext.Value { return o.Get(spelling(o, name)) }

// editedField follows a path of members in either case, through any lists, and edits what is at its end.
func editedField(v jsontext.Value, edit func(jsontext.Value) jsontext.Value, path ...string) jsontext.Value {
	return jsonx.EditEach(v, func(e jsontext.Value) jsontext.Value {
		if len(path) == 0 {
			return edit(e)
		}
		return edited(e, spelling(jsonx.Members(e), path[0]), func(inner jsontext.Value) jsontext.Value { return editedField(inner, edit, path[1:]...) })
	})
}

func (gemini) split(members jsonx.Object) (Request, error) {
	r, rest := splitCommon(Gemini, members, "contents")
	if lone := rest.Get("contents"); lone.Kind() == jsontext.KindBeginObject {
		r.Messages, rest = jsonx.OneOrMore(lone), rest.With("contents", null)
	}
	if len(r.Messages) == 0 {
		return Request{}, errors.New(`the request has no "contents"`)
	}
	name := spelling(rest, systemInstruction)
	r.System = present(rest.Get(name))
	if r.System != nil {
		rest = rest.With(name, null).Without(systemInstruction)
	}
	r.Params = rest.OrNil()
	return r, nil
}

func (gemini) body(r Request) []byte {
	params, contents := jsonx.Members(r.Params), jsonx.Array(r.Messages)
	if len(r.Messages) == 1 && params.Get("contents") != nil {
		contents = r.Messages[0]
	}
	// A body that repeats the path's model has to follow a swap.
	var model jsontext.Value
	if named := params.String("model"); named != "" && r.Model != "" && !strings.HasSuffix("/"+named, "/"+r.Model) {
		model = jsonx.Quote(geminiResource(r.Model))
	}
	return joinBody(r.Params, member("model", model), member(spelling(params, systemInstruction), r.System), member("contents", contents), member("tools", r.Tools))
}

// geminiParam returns the member that sets p among params, in their spelling.
func geminiParam(params jsonx.Object, p jsonx.Member) jsonx.Member {
	p.Name = spelling(params, p.Name)
	if CamelCase(p.Name) == generationConfig && p.Value.Kind() == jsontext.KindBeginObject {
		merged := params.Object(p.Name)
		for _, m := range jsonx.Members(p.Value) {
			merged = withMember(merged, spelling(merged, m.Name), m.Value)
		}
		p.Value = merged.Value()
		if len(merged) == 0 && params.Get(p.Name) == nil {
			p.Value = nil
		}
	}
	return p
}

func isGeminiText(part jsonx.Object) bool {
	return !jsonx.Absent(part.Get("text")) && string(part.Get("thought")) != "true"
}

func (gemini) read(raw jsontext.Value) Message {
	members := jsonx.Members(raw)
	m := Message{Role: RoleUser}
	if role := members.String("role"); role == "model" || role == RoleAssistant {
		m.Role = RoleAssistant
	}
	var texts []string
	for _, element := range jsonx.OneOrMore(members.Get("parts")) {
		part := jsonx.Members(element)
		if isGeminiText(part) {
			texts = append(texts, part.String("text"))
		} else if call := jsonx.Members(field(part, "functionCall")); call != nil {
			m.Calls = append(m.Calls, ToolCall{ID: call.String("id"), Name: call.String("name"), Arguments: arguments(call.Get("args"))})
		} else if result := jsonx.Members(field(part, "functionResponse")); result != nil {
			m.Results = append(m.Results, geminiResult(result))
		}
	}
	m.Text = strings.Join(texts, separator(m.Role))
	return withResultsRole(m)
}

// geminiResult unwraps a text that is in an object only because the API demands one.
func geminiResult(result jsonx.Object) ToolResult {
	content, response := result.Get("response"), result.Object("response")
	if len(response) == 1 && response[0].Value.Kind() == jsontext.KindString && slices.Contains([]string{"output", "result", "error"}, response[0].Name) {
		content = response[0].Value
	}
	failure := response.Get("error")
	return ToolResult{CallID: result.String("id"), Name: result.String("name"), Content: resultText(content), IsError: !blank(failure) && string(failure) != "false"}
}

func (gemini) withText(message jsontext.Value, text string) jsontext.Value {
	members := jsonx.Members(message)
	return members.With("parts", withPartsText(jsonx.OneOrMore(members.Get("parts")), isGeminiText, jsonx.Build("text", text).Value(), text)).Value()
}

func (gemini) prompt(system jsontext.Value) string {
	if system.Kind() == jsontext.KindString {
		return jsonx.String(system)
	}
	return gemini{}.read(jsonx.Members(system).Without("role").Value()).Text
}

func (c gemini) withPrompt(system jsontext.Value, text string) jsontext.Value {
	return c.withText(system, text)
}

func (c gemini) appendPrompt(system jsontext.Value, text string) jsontext.Value {
	members := jsonx.Members(system)
	if parts := jsonx.OneOrMore(members.Get("parts")); len(parts) > 1 {
		return members.With("parts", jsonx.Array(append(parts, jsonx.Build("text", text).Value()))).Value()
	}
	return c.withPrompt(system, c.prompt(system)+text)
}

func (gemini) outputSchema(params jsonx.Object) jsontext.Value {
	settings := jsonx.Members(field(params, generationConfig))
	if jsonx.String(field(settings, "responseMimeType")) != "application/json" {
		return nil
	}
	return present(field(settings, "responseJsonSchema"), FromOpenAPI(field(settings, "responseSchema")), emptyObject)
}
