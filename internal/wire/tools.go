package wire

import (
	"bytes"
	"cmp"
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

// Functions lists the tools that the program defines and runs.
func (r Request) Functions() []Tool { return r.API.codec().functions(r) }

// WithFunctions replaces the tools that the program runs with a list that ParseTools
// returned, whatever the API. The provider's own tools stay where they are.
func (r Request) WithFunctions(definitions []jsontext.Value) Request {
	if tools := r.API.codec().withFunctions(r.Tools, definitions); !slices.EqualFunc(tools, jsonx.OneOrMore(r.Tools), sameBytes) {
		r.Tools = jsonx.ArrayOrNil(tools)
	}
	return r
}

func sameBytes(a, b jsontext.Value) bool { return bytes.Equal(a, b) }

// WithToolsRenamed renames tools, from old name to new, in the tool list and the
// parameters. The history is renamed message by message, with API.RenameTools.
func (r Request) WithToolsRenamed(names map[string]string) Request {
	return r.API.codec().renameTools(r, names)
}

// RemoteTools names the tools with which the provider itself could act on the world:
// remote MCP servers and connectors, but not its own search or sandbox.
func (r Request) RemoteTools() (names []string) {
	servers := jsonx.Elements(jsonx.Members(r.Params).Get("mcp_servers"))
	for _, raw := range jsonx.OneOrMore(r.Tools) {
		tool := jsonx.Members(raw)
		if kind := tool.String("type"); kind == "mcp" || kind == "connector" {
			servers = append(servers, raw)
		}
		servers = append(servers, jsonx.OneOrMore(field(tool, "mcpServers"))...)
	}
	for _, raw := range servers {
		server := jsonx.Members(raw)
		names = append(names, cmp.Or(server.String("server_label"), server.String("name"), server.String("connector_id"), "mcp"))
	}
	return names
}

func readTool(function jsonx.Object, schema string) Tool {
	return Tool{Name: function.String("name"), Description: function.String("description"), Parameters: present(function.Get(schema))}
}

// refill puts functions in the places of the recorded ones. Any more follow the last of
// those, or lead the list if it had none.
func refill(recorded, functions []jsontext.Value, isFunction func(jsonx.Object) bool) []jsontext.Value {
	var all []jsontext.Value
	end := 0
	for _, tool := range recorded {
		if !isFunction(jsonx.Members(tool)) {
			all = append(all, tool)
		} else if len(functions) > 0 {
			all, functions = append(all, functions[0]), functions[1:]
			end = len(all)
		}
	}
	return slices.Insert(all, end, functions...)
}

// withFlatFunctions is withFunctions for an API whose definitions are flat. define gets
// the recorded tool of the same name, or nil, and the new function.
func withFlatFunctions(recorded, definitions []jsontext.Value, isFunction func(jsonx.Object) bool, define func(tool, function jsonx.Object) jsonx.Object) []jsontext.Value {
	byName := map[string]jsonx.Object{}
	for _, raw := range recorded {
		tool := jsonx.Members(raw)
		byName[tool.String("name")] = tool
	}
	var functions []jsontext.Value
	for _, definition := range definitions {
		function := jsonx.Members(definition).Object("function")
		// A file that was copied from the recording lists the other kinds of tool too.
		if tool := byName[function.String("name")]; tool == nil || isFunction(tool) {
			functions = append(functions, define(tool, function).Value())
		}
	}
	return refill(recorded, functions, isFunction)
}

// redefined lays a function over a flat tool, and leaves alone what already says the same.
func redefined(tool, function jsonx.Object, schema string) jsonx.Object {
	tool = tool.With("name", function.Get("name"))
	if tool.String("description") != function.String("description") {
		tool = withMember(tool, "description", function.Get("description"))
	}
	if parameters := present(function.Get("parameters")); !jsonx.Equal(present(tool.Get(schema)), parameters) {
		tool = withMember(tool, schema, parameters)
	}
	if strict := present(function.Get("strict")); strict != nil && (string(strict) == "true" || present(tool.Get("strict")) != nil) {
		tool = tool.With("strict", strict)
	}
	return tool
}

// renamed follows a path of member names, through any lists on the way, and renames
// the "name" member of the objects at its end.
func renamed(v jsontext.Value, names map[string]string, path ...string) jsontext.Value {
	if v.Kind() == jsontext.KindBeginArray {
		return jsonx.EditEach(v, func(e jsontext.Value) jsontext.Value { return renamed(e, names, path...) })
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

// renamedKinds renames an object, or those of a list, whose type is one of kinds.
func renamedKinds(v jsontext.Value, names map[string]string, kinds ...string) jsontext.Value {
	return jsonx.EditEach(v, func(e jsontext.Value) jsontext.Value {
		if slices.Contains(kinds, jsonx.Members(e).String("type")) {
			return renamed(e, names)
		}
		return e
	})
}

// edited replaces a member of an object, if it has one.
func edited(v jsontext.Value, name string, edit func(jsontext.Value) jsontext.Value) jsontext.Value {
	members := jsonx.Members(v)
	if inner := members.Get(name); inner != nil {
		return members.With(name, edit(inner)).Value()
	}
	return v
}
