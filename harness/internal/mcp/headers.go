package mcp

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// ownHeaders belong to one hop, and are not passed from the agent to the server.
var ownHeaders = []string{
	"Connection", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	"Accept-Encoding", "Content-Length", "Expect", "Origin", "Last-Event-Id", "Idempotency-Key", "X-Idempotency-Key", sessionHeader, versionHeader,
}

// headers returns the agent's own, and those that mirror a request since revision 2026-07-28.
func (c *catalog) headers(m message) http.Header {
	header := http.Header{}
	for name, values := range m.header {
		if !slices.Contains(ownHeaders, name) {
			header[name] = values
		}
	}
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	if m.version() == "" {
		return header
	}
	header.Set(versionHeader, m.version())
	header.Set("Mcp-Method", m.method)
	switch m.method {
	case callTool:
		mirror(header, c.schema(m, "inputSchema"), m.params.Object("arguments"))
		fallthrough
	case "prompts/get":
		header.Set("Mcp-Name", headerValue(m.params.String("name")))
	case "resources/read":
		header.Set("Mcp-Name", headerValue(m.params.String("uri")))
	}
	return header
}

// mirror adds the arguments that a tool's schema marks with x-mcp-header.
func mirror(header http.Header, schema, arguments jsonx.Object) {
	for _, member := range schema.Object("properties") {
		property, value := jsonx.Members(member.Value), arguments.Get(member.Name)
		switch name := property.String("x-mcp-header"); {
		case value.Kind() == '{':
			mirror(header, property, jsonx.Members(value))
		case name != "" && !jsonx.Absent(value):
			header.Set("Mcp-Param-"+name, headerValue(jsonx.Unquoted(value)))
		}
	}
}

// headerValue encodes text that a header could not carry as it is.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) || text != strings.TrimSpace(text) ||
		strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}
