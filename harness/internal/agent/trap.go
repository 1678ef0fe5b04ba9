package agent

import (
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/proxy"
	"github.com/goldtape/goldtape/internal/inflate"
	"github.com/goldtape/goldtape/internal/wire"
)

// maxRequest is above what any provider accepts.
const maxRequest = 128 << 20

// A trap stands where the program expects its provider, its HTTP proxy and goldtape. It
// gives model calls and hooks to the session, refuses all else, and forwards nothing.
type trap struct {
	address  string
	session  *session
	listener net.Listener
	server   *http.Server
	closed   chan struct{}

	mu      sync.Mutex
	refused []string
}

func newTrap(s *session) (*trap, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	t := &trap{session: s, listener: listener, address: "http://" + listener.Addr().String(), closed: make(chan struct{})}
	t.server = &http.Server{Handler: t, ReadHeaderTimeout: time.Minute}
	return t, nil
}

func (t *trap) serve() { go func() { _ = t.server.Serve(t.listener) }() }

// close must wait until the program has ended: even a broken connection is something
// that it could act on.
func (t *trap) close() {
	_ = t.server.Close()
	_ = t.listener.Close()
	close(t.closed)
}

func (t *trap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, isModelCall := wire.Detect(r.URL.Path)
	var send func(http.ResponseWriter)
	switch {
	case r.Method == http.MethodConnect || r.URL.IsAbs() && "http://"+r.URL.Host != t.address:
		send = t.refuse(r.URL.Host)
	case !r.URL.IsAbs() && proxy.Refusal(r) != "":
		send = forbid
	case proxy.IsHook(r):
		send = t.session.handle(r, t.session.hook)
	case isModelCall && r.Method == http.MethodPost:
		send = t.session.handle(r, t.session.model)
	default:
		send = t.refuse(r.URL.Path)
	}
	if send == nil {
		<-t.closed
		panic(http.ErrAbortHandler)
	}
	send(w)
}

func (t *trap) refuse(what string) func(http.ResponseWriter) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.refused, what) {
		t.refused = append(t.refused, what)
	}
	return forbid
}

func forbid(w http.ResponseWriter) {
	http.Error(w, "goldtape lets no call through during a check", http.StatusForbidden)
}

func (t *trap) refusals() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.refused)
}

func readCall(r *http.Request) (corpus.Request, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest))
	if err == nil {
		body, err = inflate.Body(r.Header.Get("Content-Encoding"), body)
	}
	if err != nil {
		return corpus.Request{}, err
	}
	return wire.ParseCall(r.URL.RequestURI(), r.Header, body)
}
