// Package mcp stands between an agent and an MCP server, and hooks the server's tools:
// it is a client of the hook protocol, as the Python and TypeScript hooks are. It relays
// JSON-RPC a message at a time and keeps each one's bytes, which an SDK's typed client
// and server would not. It may import play, proxy and the module's internal packages.
package mcp

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
)

// ErrFailedClosed ends a proxy that could not ask goldtape during a replay.
var ErrFailedClosed = errors.New("nothing more reaches the MCP server in this replay")

// Options name the two sides. Exactly one of Command and URL is set.
type Options struct {
	Command []string
	URL     string
	// Header is sent with every request to URL.
	Header http.Header
	// Listen is a loopback address, or "" to serve Stdin and Stdout.
	Listen string
	// Name tells this server from others on the tape. It has a default.
	Name string
	// Offline keeps a replay from starting or calling the server at all.
	Offline bool
	Under   Under

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Listening is given the URL to connect to.
	Listening func(url string)
	// Warn is called concurrently.
	Warn func(text string)
}

// A bridge is what the connections of one proxy share.
type bridge struct {
	Options
	hooks   *hooks
	catalog catalog
	// stop ends the proxy with a cause.
	stop context.CancelCauseFunc
}

// Run serves until the agent or the server is done, or ctx is. A server that ended badly
// gives an *exec.ExitError.
func Run(ctx context.Context, o Options) error {
	if err := o.complete(); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	b := &bridge{Options: o, stop: stop, hooks: newHooks(o.Under)}
	serve := b.serveStdio
	if o.Listen != "" {
		serve = b.serveHTTP
	}
	err := serve(ctx)
	if cause := context.Cause(ctx); errors.Is(cause, ErrFailedClosed) {
		return cause
	}
	return err
}

func (o *Options) complete() error {
	if (len(o.Command) == 0) == (o.URL == "") {
		return errors.New("name one server: `goldtape mcp -- COMMAND...` or `goldtape mcp --url URL`")
	}
	// The default name is hashed, since arguments and paths may hold secrets, and leaves
	// out folders and ports, which differ between machines.
	var words []string
	for _, word := range o.Command {
		words = append(words, filepath.Base(word))
	}
	if o.URL != "" {
		u, err := url.Parse(o.URL)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("--url is no HTTP address; write one such as https://example.com/mcp")
		}
		words = []string{u.Hostname(), u.Path}
	} else if len(o.Header) > 0 {
		return errors.New("a server that is started by a command gets no HTTP headers; use --url, or leave them out")
	}
	if o.Name == "" {
		sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
		o.Name = fmt.Sprintf("%s-%x", words[0], sum[:4])
	}
	return nil
}

func (b *bridge) warnf(format string, args ...any) { b.Warn(fmt.Sprintf(format, args...)) }

func (b *bridge) serveStdio(ctx context.Context) error {
	if !b.announceServer(ctx) {
		return nil
	}
	var mu sync.Mutex
	r, err := b.connect(ctx, func(m message) {
		mu.Lock()
		defer mu.Unlock()
		_ = writeLine(b.Stdout, m.raw) // an agent that has gone also closes Stdin
	})
	if err != nil {
		return err
	}
	read := make(chan struct{})
	go func() {
		defer close(read)
		eachLine(b.Stdin, func(line []byte) { r.fromAgent(parse(line)) })
	}()
	select {
	case <-read:
	case <-r.ended:
	case <-ctx.Done():
	}
	return r.close()
}

// eachLine has no limit on a line's length: a result may hold an image.
func eachLine(r io.Reader, use func([]byte)) {
	for in := bufio.NewReader(r); ; {
		line, err := in.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			use(bytes.TrimSuffix(line, []byte("\n")))
		}
		if err != nil {
			return
		}
	}
}

func writeLine(w io.Writer, line []byte) error {
	_, err := w.Write(append(line[:len(line):len(line)], '\n'))
	return err
}
