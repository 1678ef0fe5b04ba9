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

// A taped JSON-RPC error has a type such as "JSON-RPC -32602 with data". The data is the
// last line of its message, where secrets are looked for.
const (
	rpcError = "JSON-RPC "
	withData = " with data"
)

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
	raised := &play.Raised{Type: rpcError + string(e.Get("code")), Message: e.String("message")}
	if data := e.Get("data"); len(data) > 0 {
		raised.Type += withData
		raised.Message += "\n" + string(data)
	}
	return play.Result{Error: raised}
}

// rpcFailure rebuilds a JSON-RPC error, if that is what was raised.
func rpcFailure(id jsontext.Value, raised play.Raised) (message, bool) {
	kind, hasData := strings.CutSuffix(raised.Type, withData)
	number, isRPC := strings.CutPrefix(kind, rpcError)
	code, err := strconv.Atoi(number)
	if !isRPC || err != nil {
		return message{}, false
	}
	last := strings.LastIndexByte(raised.Message, '\n')
	if data := jsontext.Value(raised.Message[last+1:]); hasData && last >= 0 && data.IsValid() {
		return failure(id, code, raised.Message[:last]).with(data, "error", "data"), true
	}
	return failure(id, code, raised.Message), true
}

// untaped is the reply to a request that goldtape has settled.
func (c *catalog) untaped(request message, o order) message {
	var result jsonx.Object
	switch {
	case o.Action == "raise":
		if reply, ok := rpcFailure(request.id, *o.Error); ok {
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
	text := jsonx.Unquoted(value)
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
