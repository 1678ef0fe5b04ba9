package wire

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// ParseTools reads a file of tool definitions and returns them in Chat Completions
// form. It takes a list, or an object with a "tools" list; each entry is in that form
// already, or flat, with its schema under "parameters", "input_schema" or "inputSchema".
func ParseTools(data []byte) ([]jsontext.Value, error) {
	list, err := jsonx.Compact(data)
	if err != nil {
		return nil, err
	}
	if inner := jsonx.Members(list).Get("tools"); inner != nil {
		list = inner
	}
	if list.Kind() != jsontext.KindBeginArray {
		return nil, errors.New("want a list of tool definitions")
	}
	definitions := jsonx.Elements(list)
	seen := map[string]bool{}
	for i, raw := range definitions {
		function := jsonx.Members(raw).Object("function")
		if function == nil {
			function = flatFunction(jsonx.Members(raw))
			definitions[i] = jsonx.Object{{Name: "type", Value: jsonx.Quote("function")}, {Name: "function", Value: function.Value()}}.Value()
		}
		name := function.String("name")
		switch {
		case name == "":
			return nil, fmt.Errorf(`tool %d has no "name"`, i+1)
		case seen[name]:
			return nil, fmt.Errorf("the tool %q is defined twice; remove one", name)
		}
		seen[name] = true
	}
	return definitions, nil
}

func flatFunction(flat jsonx.Object) (function jsonx.Object) {
	for _, m := range flat {
		switch m.Name {
		case "name", "description", "strict":
			function = append(function, m)
		case "parameters", "input_schema", "inputSchema":
			function = function.With("parameters", m.Value)
		}
	}
	return function
}

func chatFunctions(r Request) (tools []Tool) {
	add := func(function jsonx.Object) {
		if function == nil {
			return
		}
		tool := Tool{Name: function.String("name"), Description: function.String("description")}
		if schema := function.Get("parameters"); !jsonx.Absent(schema) {
			tool.Parameters = schema
		}
		tools = append(tools, tool)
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

func withChatFunctions(r Request, definitions []jsontext.Value) Request {
	all := append([]jsontext.Value(nil), definitions...)
	for _, recorded := range jsonx.Elements(r.Tools) {
		if jsonx.Members(recorded).Get("function") == nil {
			all = append(all, recorded)
		}
	}
	r.Tools = nil
	if len(all) > 0 {
		r.Tools = jsonx.Array(all)
	}
	return r
}

func renameChatTools(r Request, names map[string]string) Request {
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

func renameInChatMessage(message jsontext.Value, names map[string]string) jsontext.Value {
	if readChatMessage(message).Role == RoleTool {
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

// renamed follows a path of member names, through any lists on the way, and renames
// the "name" member of the objects at its end.
func renamed(v jsontext.Value, names map[string]string, path ...string) jsontext.Value {
	if elements := jsonx.Elements(v); len(elements) > 0 {
		for i, e := range elements {
			elements[i] = renamed(e, names, path...)
		}
		return jsonx.Array(elements)
	}
	members := jsonx.Members(v)
	if len(path) > 0 {
		if inner := members.Get(path[0]); inner != nil {
			return members.With(path[0], renamed(inner, names, path[1:]...)).Value()
		}
	} else if name, ok := names[members.String("name")]; ok {
		return members.With("name", jsonx.Quote(name)).Value()
	}
	return v
}
