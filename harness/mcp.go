package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/mcp"
	"github.com/goldtape/goldtape/harness/result"
)

// exitFailedClosed is the status of any hook that cannot reach goldtape in a replay.
const exitFailedClosed = 70

// MCPOptions name an MCP server, by Command or by URL, and where the agent reaches it.
type MCPOptions struct {
	Command []string
	URL     string
	// Headers, each "Name: value", are sent to URL, and so is the token in the variable
	// that TokenVariable names.
	Headers       []string
	TokenVariable string
	// Listen is a loopback address to serve streamable HTTP on, in place of Stdin and Stdout.
	Listen string
	// Name tells this server from others on the tape. The default is made from Command or URL.
	Name string
	// Offline keeps a replay from starting or calling the server, even for its listing.
	Offline bool

	Stdin io.Reader
	// Stderr is the server's.
	Stdout, Stderr io.Writer
	// Listening is given the URL to connect to, and whether a run of goldtape was found.
	Listening func(url string, hooked bool)
	// Warn is called concurrently.
	Warn func(text string)
}

// ProxyMCP hooks an MCP server's tools for the recording or replay that started this
// process, and only relays if there is none. It returns the status to exit with.
func ProxyMCP(ctx context.Context, o MCPOptions) (status int, err error) {
	under := mcp.Find(os.Environ(), os.DirFS("/proc"), os.Getppid())
	header, err := o.header(under.Replay)
	if err != nil {
		return result.ExitError, err
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	err = mcp.Run(ctx, mcp.Options{
		Command: o.Command, URL: o.URL, Header: header, Listen: o.Listen, Name: o.Name, Offline: o.Offline, Under: under,
		Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr, Warn: o.Warn,
		Listening: func(url string) {
			if o.Listening != nil {
				o.Listening(url, under.Hooks != "")
			}
		},
	})
	switch exit, ended := errors.AsType[*exec.ExitError](err); {
	case ended:
		return max(exit.ExitCode(), 1), fmt.Errorf("the MCP server ended with %w", err)
	case errors.Is(err, mcp.ErrFailedClosed):
		return exitFailedClosed, err
	case err != nil:
		return result.ExitError, err
	}
	return 0, nil
}

func (o MCPOptions) header(replay bool) (http.Header, error) {
	header := http.Header{}
	for i, line := range o.Headers {
		name, value, found := strings.Cut(line, ":")
		if !found || name == "" || strings.ContainsAny(name, " \t") || strings.ContainsAny(line, "\r\n") {
			return nil, fmt.Errorf("--header number %d is no header; write it as 'Name: value'", i+1) // it may hold a key
		}
		header.Add(name, strings.TrimSpace(value))
	}
	// A replay's environment is scrubbed, and the tape can stand in for the server.
	if token := strings.TrimSpace(os.Getenv(o.TokenVariable)); token != "" {
		header.Set("Authorization", "Bearer "+token)
	} else if o.TokenVariable != "" && !replay {
		return nil, errors.New("the variable that --token-env names is not set; have the MCP client pass it to `goldtape mcp`")
	}
	return header, nil
}
