package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/goldtape/goldtape/harness/internal/proxy"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// A front serves streamable HTTP to agents. Each handshake gets a connection of its own
// to the server, and all requests without one share a connection.
type front struct {
	*bridge
	ctx context.Context

	mu sync.Mutex
	// sessions has the shared one under "".
	sessions map[string]*session
	closing  sync.WaitGroup
}

func (b *bridge) serveHTTP(ctx context.Context) error {
	listener, err := proxy.Listen(b.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	// Only now: had the port been taken, the agent would be talking to something else.
	if !b.announceServer(ctx) {
		return nil
	}
	f := &front{bridge: b, ctx: ctx, sessions: map[string]*session{}}
	server := &http.Server{Handler: f, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	b.Listening("http://" + listener.Addr().String() + "/mcp")
	err = server.Serve(listener)
	b.stop(nil)
	f.mu.Lock() // a session that is being opened is counted by now, and no other will be
	f.sessions = nil
	f.mu.Unlock()
	f.closing.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if proxy.Refusal(r) != "" {
		http.Error(w, "goldtape mcp serves programs on this machine that call it by a loopback address, and no web page", http.StatusForbidden)
		return
	}
	id := r.Header.Get(sessionHeader)
	f.mu.Lock()
	s := f.sessions[id]
	f.mu.Unlock()
	switch {
	case id != "" && s == nil:
		http.Error(w, "this MCP session has ended; initialize again", http.StatusNotFound)
	case r.Method == http.MethodPost:
		f.post(w, r, s)
	case r.Method == http.MethodGet && id != "":
		s.listen(w, r)
	case r.Method == http.MethodDelete && id != "":
		f.forget(s)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "POST a JSON-RPC message", http.StatusMethodNotAllowed)
	}
}

func (f *front) post(w http.ResponseWriter, r *http.Request, s *session) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
	m := parseBody(body)
	m.header = r.Header
	if err != nil || !m.raw.IsValid(jsonx.Lenient) || m.method == "" && !m.isResponse() {
		writeJSON(w, http.StatusBadRequest, failure(nil, invalidRequest, "goldtape: POST one JSON-RPC message, of at most 128 MB"))
		return
	}
	if m.method == initialize {
		id := rand.Text()
		w.Header().Set(sessionHeader, id)
		s, err = f.open(id)
	} else if s == nil {
		s, err = f.open("")
	}
	if err != nil {
		f.Warn(err.Error())
		writeJSON(w, http.StatusBadGateway, failure(m.id, internalError, "goldtape: "+err.Error()))
		return
	}
	if m.isRequest() {
		// The server's 404 says that it has ended the session.
		if status := s.request(w, r, m); s.id != "" && (status == http.StatusNotFound || status >= 400 && m.method == initialize) {
			f.forget(s)
		}
		return
	}
	// With no session, nothing says whose request a cancellation means.
	if s.id != "" || m.method != cancelled {
		s.relay.fromAgent(m)
	}
	w.WriteHeader(http.StatusAccepted)
}

func (f *front) open(id string) (*session, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sessions == nil {
		return nil, errors.New("the proxy is stopping")
	}
	if s := f.sessions[id]; s != nil {
		return s, nil
	}
	s := newSession(id)
	var err error
	s.relay, err = f.connect(f.ctx, s.route)
	if err != nil {
		return nil, err
	}
	f.sessions[id] = s
	f.closing.Go(func() {
		select {
		case <-s.relay.ended:
		case <-s.over:
		case <-f.ctx.Done():
		}
		f.forget(s)
		defer time.AfterFunc(grace, s.relay.hangUp).Stop()
		if err := s.relay.close(); err != nil {
			f.warnf("the MCP server ended with %v", err)
		}
	})
	return s, nil
}

func (f *front) forget(s *session) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sessions[s.id] == s {
		delete(f.sessions, s.id)
		close(s.over)
	}
}

func writeJSON(w http.ResponseWriter, status int, m message) {
	w.Header().Set("Content-Type", "application/json")
	for _, challenge := range m.header.Values("WWW-Authenticate") {
		w.Header().Add("WWW-Authenticate", challenge)
	}
	w.WriteHeader(status)
	_, _ = w.Write(m.raw)
}
