package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/tmaxmax/go-sse"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// A remote is a link over streamable HTTP.
type remote struct {
	relay *relay
	ctx   context.Context
	due   sync.WaitGroup

	mu sync.Mutex
	// session is what the handshake of revisions up to 2025-11-25 adds to each request.
	session http.Header
	// streams end the open requests of later revisions, which is how those are cancelled.
	streams map[string]context.CancelFunc
}

// A refusal is an HTTP error with no JSON-RPC answer in it.
type refusal struct {
	status int
	header http.Header
	text   []byte
}

func (r *refusal) Error() string {
	return fmt.Sprintf("HTTP %d %s: %.200s", r.status, http.StatusText(r.status), r.text)
}

// upstream obeys the proxy variables, so in a replay it reaches loopback only. It follows
// a redirect that keeps the method and the host, as from /mcp to /mcp/.
var upstream = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	if first := via[0]; len(via) > 3 || next.Method != first.Method || next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}}

func newRemote(ctx context.Context, r *relay) *remote {
	return &remote{relay: r, ctx: ctx, session: http.Header{}, streams: map[string]context.CancelFunc{}}
}

func (h *remote) send(m message) error {
	if m.method == cancelled && h.endStream(key(m.params.Get("requestId"))) {
		return nil
	}
	if !m.isRequest() {
		err := h.exchange(h.ctx, http.MethodPost, m, h.relay.fromServer)
		if err != nil && h.ctx.Err() == nil {
			h.relay.warnf("the MCP server did not take a message: %v", err)
		}
		if err == nil && m.method == "notifications/initialized" && !h.relay.Under.Replay {
			// A server need not offer this stream.
			go func() { _ = h.exchange(h.ctx, http.MethodGet, message{header: m.header}, h.relay.fromServer) }()
		}
		return err
	}
	heard := make(chan struct{})
	if m.method == subscribe {
		go h.request(m, func() {}) // it is never due
	} else {
		h.due.Go(func() { h.request(m, sync.OnceFunc(func() { close(heard) })) })
	}
	if m.method == initialize {
		<-heard // what follows needs the session
	}
	return nil
}

func (h *remote) request(m message, heard func()) {
	defer heard()
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	if m.version() != "" {
		h.mu.Lock()
		h.streams[key(m.id)] = cancel
		h.mu.Unlock()
		defer h.endStream(key(m.id))
	}
	err := h.exchange(ctx, http.MethodPost, m, func(reply message) {
		if m.method == initialize {
			h.keep(versionHeader, reply.members.Object("result").String("protocolVersion"))
		}
		heard()
		reply.about = m.id
		h.relay.fromServer(reply)
	})
	if err != nil && ctx.Err() == nil {
		h.relay.lost(m.id, err)
	}
}

func (h *remote) endStream(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	cancel, open := h.streams[id]
	if open {
		delete(h.streams, id)
		cancel()
	}
	return open
}

func (h *remote) keep(name, value string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if value != "" {
		h.session.Set(name, value)
	}
}

func (h *remote) sessionHeaders() http.Header {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.session.Clone()
}

// exchange makes one HTTP request, and never repeats it: a tool call may have run.
func (h *remote) exchange(ctx context.Context, method string, m message, deliver func(message)) error {
	request, err := http.NewRequestWithContext(ctx, method, h.relay.URL, bytes.NewReader(m.raw))
	if err != nil {
		return withoutURL(err)
	}
	request.Header = h.relay.catalog.headers(m)
	if m.method != initialize {
		header := h.sessionHeaders()
		maps.Copy(header, request.Header)
		request.Header = header
	}
	maps.Copy(request.Header, h.relay.Header)
	reply, err := upstream.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer reply.Body.Close()
	if m.method == initialize {
		h.keep(sessionHeader, reply.Header.Get(sessionHeader))
		h.keep("Authorization", m.header.Get("Authorization")) // for the DELETE
	}
	return readReply(reply, m, deliver)
}

func readReply(reply *http.Response, m message, deliver func(message)) error {
	answers := func(got message) bool { return m.isRequest() && got.isResponse() && key(got.id) == key(m.id) }
	ok := reply.StatusCode/100 == 2
	if ok && strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream") {
		for event, err := range sse.Read(reply.Body, &sse.ReadConfig{MaxEventSize: maxMessage}) {
			if err != nil {
				return err
			}
			if got := parseBody([]byte(event.Data)); len(got.raw) > 0 && (event.Type == "" || event.Type == "message") {
				if deliver(got); answers(got) {
					return nil
				}
			}
		}
	} else {
		body, err := io.ReadAll(io.LimitReader(reply.Body, maxMessage))
		if err != nil {
			return err
		}
		got := parseBody(body)
		got.status = reply.StatusCode
		// Only these two statuses carry errors of the protocol's own.
		if !ok && (!answers(got) || got.status != http.StatusBadRequest && got.status != http.StatusNotFound) {
			return &refusal{reply.StatusCode, reply.Header, got.raw}
		}
		if got.raw.IsValid(jsonx.Lenient) {
			deliver(got)
		}
		if answers(got) {
			return nil
		}
	}
	if m.isRequest() {
		return errors.New("its reply ended with no result; check that --url names a streamable HTTP endpoint")
	}
	return nil
}

func (h *remote) close() error {
	h.due.Wait()
	if h.sessionHeaders().Get(sessionHeader) != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(h.ctx), grace)
		defer cancel()
		_ = h.exchange(ctx, http.MethodDelete, message{}, func(message) {}) // the server may refuse
	}
	return nil
}
