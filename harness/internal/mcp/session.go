package mcp

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// backlog is how many messages wait for a stream's reader.
const backlog = 256

// A session sorts what one connection to the server sends into the agent's HTTP responses.
type session struct {
	// id is "" for the session that agents share.
	id    string
	relay *relay
	over  chan struct{}
	// aside is for the GET stream.
	aside chan message

	mu      sync.Mutex
	streams map[string]*stream
	count   int
}

// A stream is the response to one request.
type stream struct {
	// id and token are the agent's own request id and progress token.
	id, token jsontext.Value
	messages  chan message
	closed    <-chan struct{}
}

func newSession(id string) *session {
	return &session{id: id, over: make(chan struct{}), aside: make(chan message, backlog), streams: map[string]*stream{}}
}

// request serves m until it is answered, and returns the HTTP status.
func (s *session) request(w http.ResponseWriter, r *http.Request, m message) int {
	st := &stream{m.id, m.params.Object("_meta").Get("progressToken"), make(chan message, backlog), r.Context().Done()}
	s.mu.Lock()
	if s.id == "" {
		// Agents that share a connection would use the same ids.
		s.count++
		m = m.with(jsontext.Value(strconv.Itoa(s.count)), "id")
		if st.token != nil {
			m = m.with(m.id, "params", "_meta", "progressToken")
		}
	}
	s.streams[key(m.id)] = st
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.streams[key(m.id)] == st {
			delete(s.streams, key(m.id))
		}
	}()
	s.relay.fromAgent(m)
	for streaming := false; ; streaming = true {
		var next message
		select {
		case next = <-st.messages:
		case <-s.over:
			next = failure(st.id, internalError, "goldtape: the MCP session has ended")
			if len(st.messages) > 0 {
				next = <-st.messages
			}
		case <-st.closed:
			if m.version() != "" {
				s.relay.fromAgent(parse([]byte(`{"jsonrpc":"2.0","method":"`+cancelled+`"}`)).with(m.id, "params", "requestId"))
			}
			return 0
		}
		if next.isResponse() && !streaming {
			writeJSON(w, cmp.Or(next.status, http.StatusOK), next)
			return next.status
		}
		if writeEvent(w, next); next.isResponse() {
			return http.StatusOK
		}
	}
}

func (s *session) listen(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	_ = http.NewResponseController(w).Flush()
	for {
		select {
		case m := <-s.aside:
			writeEvent(w, m)
		case <-s.over:
			return
		case <-r.Context().Done():
			return
		}
	}
}

func writeEvent(w http.ResponseWriter, m message) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: message\ndata: %s\n\n", parseBody(m.raw).raw)
	_ = http.NewResponseController(w).Flush()
}

func (s *session) route(m message) {
	if m.method == "" && !m.isResponse() {
		return
	}
	st := s.streamFor(m)
	if st == nil {
		if s.id != "" && !m.isResponse() {
			select {
			case s.aside <- m:
			default: // the agent is not listening
			}
		}
		return
	}
	if s.id == "" {
		m = st.restore(m)
	}
	select {
	case st.messages <- m:
	case <-st.closed:
	}
}

func (s *session) streamFor(m message) *stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	token, subscription := m.params.Get("progressToken"), m.params.Object("_meta").Get(subscriptionKey)
	switch {
	case m.isResponse():
		st := s.streams[key(m.id)]
		delete(s.streams, key(m.id))
		return st
	case m.about != nil:
		return s.streams[key(m.about)]
	case subscription != nil:
		return s.streams[key(subscription)]
	case token != nil && s.id == "":
		return s.streams[key(token)]
	}
	// Over stdio nothing else says which request a message belongs to. A request from the
	// server takes any open stream, since the agent need not have a GET stream.
	for _, st := range s.streams {
		if token != nil && jsonx.Equal(token, st.token) || m.isRequest() && s.id != "" || s.id == "" && len(s.streams) == 1 {
			return st
		}
	}
	return nil
}

// restore puts back the agent's own id and token.
func (st *stream) restore(m message) message {
	body := "params"
	if m.isResponse() {
		m, body = m.with(st.id, "id"), "result"
	}
	if m.members.Object(body).Object("_meta").Get(subscriptionKey) != nil {
		m = m.with(st.id, body, "_meta", subscriptionKey)
	}
	if st.token != nil && m.params.Get("progressToken") != nil {
		m = m.with(st.token, "params", "progressToken")
	}
	return m
}
