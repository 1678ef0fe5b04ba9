package mcp

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// A treatment is what a replay does with a message from the agent.
type treatment int

const (
	// refused is the default, since a method that is not known here could act.
	refused treatment = iota
	// passed goes to the server if there is one.
	passed
	// listed is asked of the server, and of the tape if that fails.
	listed
	// hooked is asked of goldtape.
	hooked
	// acknowledged gets an empty result.
	acknowledged
)

var requests = map[string]treatment{
	initialize: listed, discover: listed, listTools: listed,

	callTool: hooked, "resources/read": hooked, "prompts/get": hooked, "completion/complete": hooked,
	"resources/list": hooked, "resources/templates/list": hooked, "prompts/list": hooked,

	"ping": acknowledged, "logging/setLevel": acknowledged, "resources/subscribe": acknowledged, "resources/unsubscribe": acknowledged,
}

var passedNotifications = []string{"notifications/initialized", "notifications/progress", cancelled}

func treatmentOf(m message) treatment {
	switch {
	case m.isRequest():
		return requests[m.method]
	case m.isResponse(), slices.Contains(passedNotifications, m.method):
		return passed
	}
	return refused
}

// effectOf names the one effect under which a server's listings and reads are taped.
func effectOf(server string) string { return play.MCPPrefix + server }

// callOf leaves out what varies from run to run: _meta, and what the client says of itself.
func callOf(m message, server string) play.Call {
	if m.method == callTool {
		arguments := m.params.Get("arguments")
		if jsonx.Absent(arguments) {
			arguments = jsontext.Value("{}")
		}
		return play.Call{Kind: play.Tool, Name: m.params.String("name"), Arguments: arguments}
	}
	arguments := m.params.Without("_meta", "clientInfo", "capabilities", "protocolVersion").With("method", jsonx.Quote(m.method))
	return play.Call{Kind: play.Effect, Name: effectOf(server), Arguments: arguments.Value()}
}
