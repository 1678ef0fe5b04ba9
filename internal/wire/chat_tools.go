package wire

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

func (chat) functions(r Request) (tools []Tool) {
	add := func(function jsonx.Object) {
		if function != nil {
			tools = append(tools, readTool(function, "parameters"))
		}
	}
	for _, definition := range jsonx.Elements(r.Tools) {
		add(jsonx.Members(definition).Object("function"))
		add(jsonx.Members(definition).Object("custom"))
	}
	for _, legacy := range jsonx.Elements(jsonx.Members(r.Params).Get("functions")) {
		add(jsonx.Members(legacy))
	}
	return tools
}

func (chat) withFunctions(tools jsontext.Value, definitions []jsontext.Value) []jsontext.Value {
	return refill(jsonx.OneOrMore(tools), definitions, func(tool jsonx.Object) bool { return tool.Get("function") != nil })
}

func (chat) renameTools(r Request, names map[string]string) Request {
	r.Tools = renamedTools(r.Tools, names)
	params := jsonx.Members(r.Params)
	for i, p := range params {
		switch p.Name {
		case "tool_choice":
			params[i].Value = renamedTools(renamedTools(p.Value, names), names, "allowed_tools", "tools")
		case "functions", "function_call":
			params[i].Value = renamed(p.Value, names)
		}
	}
	r.Params = params.OrNil()
	return r
}

func (c chat) renameInMessage(message jsontext.Value, names map[string]string) jsontext.Value {
	if c.read(message).Role == RoleTool {
		return renamed(message, names)
	}
	return renamed(renamedTools(message, names, "tool_calls"), names, "function_call")
}

// renamedTools renames both kinds of tool that a program runs, at the end of a path.
func renamedTools(v jsontext.Value, names map[string]string, path ...string) jsontext.Value {
	for _, kind := range []string{"function", "custom"} {
		v = renamed(v, names, append(slices.Clip(path), kind)...)
	}
	return v
}
