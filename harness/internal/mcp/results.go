package mcp

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// rpcError opens the type of a taped JSON-RPC error. Its code and any data follow.
const rpcError = "JSON-RPC "

// A catalog holds the tools that the server has listed.
type catalog struct{ tools sync.Map }

func (c *catalog) learn(listing jsonx.Object) (names []string) {
	for _, raw := range jsonx.Elements(listing.Get("tools")) {
		if tool := jsonx.Members(raw); tool.String("name") != "" {
			c.tools.Store(tool.String("name"), tool)
			names = append(names, tool.String("name"))
		}
	}
	return names
}

// schema returns nothing for a tool that was not listed.
func (c *catalog) schema(call message, which string) jsonx.Object {
	found, _ := c.tools.Load(call.params.String("name"))
	tool, _ := found.(jsonx.Object)
	return tool.Object(which)
}

// taped keeps a result whole, isError and all.
func taped(reply message) play.Result {
	e := reply.members.Object("error")
	if len(e) == 0 {
		return play.Result{Value: reply.members.Get("result")}
	}
	kind := rpcError + string(e.Get("code"))
	if data := e.Get("data"); len(data) > 0 {
		kind += " " + string(data)
	}
	return play.Result{Error: &play.Raised{Type: kind, Message: e.String("message")}}
}

// untaped is the reply to a request that goldtape has settled.
func (c *catalog) untaped(request message, o order) message {
	var result jsonx.Object
	switch {
	case o.Action == "raise":
		rest, isRPC := strings.CutPrefix(o.Error.Type, rpcError)
		number, data, _ := strings.Cut(rest, " ")
		code, err := strconv.Atoi(number)
		if isRPC && err == nil {
			reply := failure(request.id, code, o.Error.Message)
			if jsontext.Value(data).IsValid() {
				reply = reply.with(jsontext.Value(data), "error", "data")
			}
			return reply
		}
		if request.method != callTool {
			return failure(request.id, internalError, o.Error.Message)
		}
		result = textResult(o.Error.Message).With("isError", jsontext.Value("true"))
	case request.method == callTool && !isToolResult(request, jsonx.Members(o.Value)):
		result = wrap(o.Value, c.schema(request, "outputSchema"))
	case o.Value.Kind() != '{':
		return failure(request.id, internalError, "goldtape: a stub or override for "+request.method+" must be its MCP result, a JSON object")
	default:
		return response(request.id, "result", o.Value)
	}
	if request.version() != "" {
		result = result.With("resultType", jsonx.Quote("complete"))
	}
	return response(request.id, "result", result.Value())
}

var blockTypes = []string{"text", "image", "audio", "resource", "resource_link"}

// isToolResult tells an MCP result from a tool's own data, which may have a "content" too.
func isToolResult(request message, value jsonx.Object) bool {
	if value.String("resultType") == "input_required" || value.Get("structuredContent") != nil || value.Get("task") != nil && request.params.Get("task") != nil {
		return true
	}
	content := value.Get("content")
	blocks := jsonx.Elements(content)
	if len(blocks) == 0 {
		return content.Kind() == '[' && len(value.Without("content", "isError", "_meta", "resultType")) == 0
	}
	return !slices.ContainsFunc(blocks, func(block jsontext.Value) bool {
		return !slices.Contains(blockTypes, jsonx.Members(block).String("type"))
	})
}

func textResult(text string) jsonx.Object {
	block := jsonx.Object{{Name: "type", Value: jsonx.Quote("text")}, {Name: "text", Value: jsonx.Quote(text)}}
	return jsonx.Object{{Name: "content", Value: jsonx.Array([]jsontext.Value{block.Value()})}}
}

// wrap makes a result of plain text or JSON. Clients refuse one with no structuredContent
// if the tool has an output schema.
func wrap(value jsontext.Value, schema jsonx.Object) jsonx.Object {
	if len(value) == 0 {
		value = jsontext.Value("null")
	}
	text := string(value)
	if value.Kind() == '"' {
		text = jsonx.String(value)
	}
	if len(schema) == 0 {
		return textResult(text)
	}
	// Servers box a value that is no object as {"result": ...}.
	properties := schema.Object("properties")
	boxed := len(properties) == 1 && properties[0].Name == "result"
	if boxed {
		schema = properties.Object("result")
	}
	if parsed, err := jsonx.Compact([]byte(text)); err == nil && schema.String("type") != "string" {
		value = parsed
	}
	if members := jsonx.Members(value); boxed && (len(members) != 1 || members[0].Name != "result") {
		value = jsonx.Object{{Name: "result", Value: value}}.Value()
	}
	return textResult(text).With("structuredContent", value)
}
