package agent

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/inflate"
	"github.com/goldtape/goldtape/internal/wire"
)

// maxRequest is above what any provider accepts.
const maxRequest = 128 << 20

// A trap stands where the program expects its provider and its HTTP proxy. It keeps
// model calls and leaves them unanswered, refuses all else, and forwards nothing.
type trap struct {
	address string
	caught  chan caught
	server  *http.Server
	learn   func(http.Header, url.Values)
	closed  chan struct{}

	mu      sync.Mutex
	refused []string
}

type caught struct {
	request corpus.Request
	err     error
}

func newTrap(learn func(http.Header, url.Values)) (*trap, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	t := &trap{learn: learn, address: "http://" + listener.Addr().String(), caught: make(chan caught), closed: make(chan struct{})}
	t.server = &http.Server{Handler: t, ReadHeaderTimeout: time.Minute}
	go func() { _ = t.server.Serve(listener) }()
	return t, nil
}

// close must wait until the program has ended: even a broken connection is something
// that it could act on.
func (t *trap) close() {
	_ = t.server.Close()
	close(t.closed)
}

func (t *trap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	elsewhere := r.Method == http.MethodConnect || r.URL.IsAbs() && "http://"+r.URL.Host != t.address
	if _, isModelCall := wire.Detect(r.URL.Path); elsewhere || !isModelCall || r.Method != http.MethodPost {
		what := r.URL.Path
		if elsewhere {
			what = r.URL.Host
		}
		t.mu.Lock()
		if !slices.Contains(t.refused, what) {
			t.refused = append(t.refused, what)
		}
		t.mu.Unlock()
		http.Error(w, "goldtape lets no call through during a check", http.StatusForbidden)
		return
	}
	t.learn(r.Header, r.URL.Query())
	var c caught
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest))
	if err == nil {
		body, err = inflate.Body(r.Header.Get("Content-Encoding"), body)
	}
	if c.err = err; err == nil {
		c.request, c.err = wire.ParseCall(r.URL.RequestURI(), r.Header, body)
	}
	select {
	case t.caught <- c:
	case <-t.closed:
	}
	<-t.closed
}

func (t *trap) refusals() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.refused)
}
