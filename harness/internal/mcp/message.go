package mcp

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// JSON-RPC's error codes.
const (
	invalidRequest = -32600
	methodNotFound = -32601
	internalError  = -32603
)

const (
	initialize = "initialize"
	discover   = "server/discover"
	listTools  = "tools/list"
	callTool   = "tools/call"
	subscribe  = "subscriptions/listen"
	cancelled  = "notifications/cancelled"

	versionKey      = "io.modelcontextprotocol/protocolVersion"
	subscriptionKey = "io.modelcontextprotocol/subscriptionId"

	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"

	// maxMessage bounds what is read over HTTP.
	maxMessage = 128 << 20
)

// A message is one JSON-RPC message, or any other line, which has no members.
type message struct {
	raw     jsontext.Value
	members jsonx.Object
	id      jsontext.Value
	method  string
	params  jsonx.Object

	// header came with an agent's POST, or with the server's refusal, whose status is kept too.
	header http.Header
	status int
	// about is the id of the request in whose stream the server sent this.
	about jsontext.Value
}

func parse(raw []byte) message {
	members := jsonx.Members(raw)
	return message{raw: raw, members: members, id: members.Get("id"), method: members.String("method"), params: members.Object("params")}
}

// parseBody is parse for HTTP, where JSON may span lines. Outside a string a line break
// is white space, and inside one it is invalid.
func parseBody(body []byte) message {
	body = bytes.TrimSpace(body)
	if bytes.ContainsAny(body, "\r\n") {
		body = bytes.ReplaceAll(bytes.ReplaceAll(body, []byte("\r"), nil), []byte("\n"), []byte(" "))
	}
	return parse(body)
}

func (m message) isRequest() bool  { return m.method != "" && !jsonx.Absent(m.id) }
func (m message) isResponse() bool { return m.method == "" && !jsonx.Absent(m.id) }

// version is set from revision 2026-07-28 on, where each request carries its own.
func (m message) version() string { return m.params.Object("_meta").String(versionKey) }

// withMembers keeps what came with the message over HTTP.
func (m message) withMembers(members jsonx.Object) message {
	edited := parse(members.Value())
	edited.header, edited.status, edited.about = m.header, m.status, m.about
	return edited
}

// with sets the member at a path.
func (m message) with(value jsontext.Value, path ...string) message {
	return m.withMembers(set(m.members, value, path))
}

func set(o jsonx.Object, value jsontext.Value, path []string) jsonx.Object {
	if len(path) > 1 {
		value = set(o.Object(path[0]), value, path[1:]).Value()
	}
	return o.With(path[0], value)
}

// unambiguous reports whether every parser finds the same method and parameters in the
// message. Some keep the last of a repeated name, and some ignore case.
func (m message) unambiguous() bool {
	var seen []string
	for _, member := range m.members {
		if slices.Contains(seen, member.Name) || !slices.Contains([]string{"jsonrpc", "id", "method", "params", "result", "error"}, member.Name) {
			return false
		}
		seen = append(seen, member.Name)
	}
	// Some servers end a line at a carriage return too.
	return len(seen) > 0 && m.raw.IsValid(jsonx.Lenient) && !bytes.ContainsRune(bytes.TrimSpace(m.raw), '\r')
}

// key is the same for each spelling of an id.
func key(id jsontext.Value) string {
	canonical, _ := jsonx.Canonical(id)
	return string(canonical)
}

func response(id jsontext.Value, member string, value jsontext.Value) message {
	if len(id) == 0 {
		id = jsontext.Value("null")
	}
	return parseBody(jsonx.Object{{Name: "jsonrpc", Value: jsonx.Quote("2.0")}, {Name: "id", Value: id}, {Name: member, Value: value}}.Value())
}

func failure(id jsontext.Value, code int, text string) message {
	return response(id, "error", jsonx.Object{{Name: "code", Value: jsontext.Value(strconv.Itoa(code))}, {Name: "message", Value: jsonx.Quote(text)}}.Value())
}
