package mcp

import (
	"bytes"
	"io/fs"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/proxy"
)

// Under says which run of goldtape the proxy is part of. The zero value is none.
type Under struct {
	// Hooks is the URL of goldtape's side of the hook protocol.
	Hooks  string
	Replay bool
}

func (u Under) outside() bool { return u == Under{} }

// Find reads goldtape's variables. MCP clients scrub the environment of the servers that
// they start, so it also reads those of the ancestors, from parent up, where proc has them.
func Find(environ []string, proc fs.FS, parent int) Under {
	u := underIn(environ)
	// The bound is for a loop of reused process ids.
	for depth := 0; parent > 0 && depth < 64 && (!u.Replay || u.Hooks == ""); depth++ {
		folder := strconv.Itoa(parent)
		block, _ := fs.ReadFile(proc, folder+"/environ")
		above := underIn(strings.Split(string(block), "\x00"))
		if u.Hooks == "" {
			u.Hooks = above.Hooks
		}
		// A client may have passed on the address alone, which would look like a recording.
		u.Replay = u.Replay || above.Replay && above.Hooks == u.Hooks
		parent = parentOf(proc, folder)
	}
	return u
}

func underIn(environ []string) (u Under) {
	for _, entry := range environ {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case proxy.HooksVariable:
			u.Hooks = value
		case proxy.ReplayVariable:
			u.Replay = value == "1"
		}
	}
	return u
}

func parentOf(proc fs.FS, folder string) int {
	status, _ := fs.ReadFile(proc, folder+"/status")
	_, rest, _ := bytes.Cut(status, []byte("\nPPid:"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	parent, _ := strconv.Atoi(string(bytes.TrimSpace(line)))
	return parent
}
