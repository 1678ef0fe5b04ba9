package wire

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

const (
	declarations         = "functionDeclarations"
	parametersJSONSchema = "parametersJsonSchema"
)

func geminiDeclarations(tools jsontext.Value) (all []jsontext.Value) {
	for _, group := range jsonx.OneOrMore(tools) {
		all = append(all, jsonx.OneOrMore(field(jsonx.Members(group), declarations))...)
	}
	return all
}

func geminiTool(declaration jsonx.Object) Tool {
	tool := readTool(declaration, "parameters")
	tool.Parameters = present(field(declaration, parametersJSONSchema), FromOpenAPI(tool.Parameters))
	return tool
}

func (gemini) functions(r Request) (tools []Tool) {
	for _, declaration := range geminiDeclarations(r.Tools) {
		tools = append(tools, geminiTool(jsonx.Members(declaration)))
	}
	return tools
}

// withFunctions keeps the recorded groups of declarations. The last takes any more.
func (gemini) withFunctions(tools jsontext.Value, definitions []jsontext.Value) (groups []jsontext.Value) {
	recorded := geminiDeclarations(tools)
	functions := withFlatFunctions(recorded, definitions, func(jsonx.Object) bool { return true }, declared)
	left := len(recorded)
	for _, raw := range jsonx.OneOrMore(tools) {
		group := jsonx.Members(raw)
		name := spelling(group, declarations)
		own := jsonx.OneOrMore(group.Get(name))
		size := min(len(own), len(functions))
		if left -= len(own); left == 0 && len(own) > 0 {
			size = len(functions)
		}
		if !slices.EqualFunc(own, functions[:size], sameBytes) {
			raw = withMember(group, name, jsonx.ArrayOrNil(functions[:size])).OrNil()
		}
		if functions = functions[size:]; raw != nil {
			groups = append(groups, raw)
		}
	}
	if len(functions) > 0 {
		groups = append(groups, jsonx.Build(declarations, functions).Value())
	}
	return groups
}

func declared(tool, function jsonx.Object) jsonx.Object {
	schema, name := present(function.Get("parameters")), spelling(tool, parametersJSONSchema)
	function = function.Without("strict")
	if jsonx.Equal(schema, geminiTool(tool).Parameters) || schema != nil && jsonx.Equal(schema, tool.Get("parameters")) {
		return redefined(tool, function.With("parameters", tool.Get(name)), name)
	}
	// "parameters" takes only Gemini's own dialect, which spells its types in capitals.
	if jsonx.Members(schema).String("type") == "OBJECT" {
		return redefined(tool.Without(name), function, "parameters")
	}
	return redefined(tool.Without("parameters"), function, name)
}

func (gemini) renameTools(r Request, names map[string]string) Request {
	r.Tools = editedField(r.Tools, func(v jsontext.Value) jsontext.Value { return renamed(v, names) }, declarations)
	r.Params = editedField(r.Params, func(v jsontext.Value) jsontext.Value {
		return present(quoteOrNil(names[jsonx.String(v)]), v, null)
	}, "toolConfig", "functionCallingConfig", "allowedFunctionNames")
	return r
}

func (gemini) renameInMessage(message jsontext.Value, names map[string]string) jsontext.Value {
	for _, kind := range []string{"functionCall", "functionResponse"} {
		message = editedField(message, func(v jsontext.Value) jsontext.Value { return renamed(v, names) }, "parts", kind)
	}
	return message
}
