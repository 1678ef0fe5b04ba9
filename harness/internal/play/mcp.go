package play

import (
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// MCPPrefix opens the name of the effect under which an MCP server's listings, resources
// and prompts are taped. Those calls only read, with no declaration in the config.
const MCPPrefix = "mcp:"

// IsMCPListing reports whether a recorded call is only a fallback: a replay asks the MCP
// server for its handshake and tools, and makes this call just if that fails.
func (c Call) IsMCPListing() bool {
	return c.Kind == Effect && strings.HasPrefix(c.Name, MCPPrefix) &&
		slices.Contains([]string{"initialize", "server/discover", "tools/list"}, jsonx.Members(c.Arguments).String("method"))
}
