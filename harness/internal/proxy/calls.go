package proxy

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goldtape/goldtape/internal/capture"
	"github.com/goldtape/goldtape/internal/inflate"
	"github.com/goldtape/goldtape/internal/wire"
)

// backlog is how many ended calls may wait for the recorder before traffic waits too.
const backlog = 256

// calls copies model calls as they pass, and hands them over off the program's path.
type calls struct {
	mu    sync.Mutex
	open  []*call
	ended chan *call
	done  chan struct{}
}

// A call is guarded by its calls' mutex until it ends, and is never written after.
type call struct {
	capture.Exchange
	calls    *calls
	api      wire.API
	encoding string
	// heard is when the provider last sent anything.
	heard time.Time
	over  bool
}

func newCalls(handOver func(*call)) *calls {
	cs := &calls{ended: make(chan *call, backlog), done: make(chan struct{})}
	go func() {
		defer close(cs.done)
		for c := range cs.ended {
			handOver(c)
		}
	}()
	return cs
}

func (cs *calls) close() {
	close(cs.ended)
	<-cs.done
}

func (cs *calls) begin(api wire.API, e capture.Exchange) *call {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := &call{Exchange: e, calls: cs, api: api}
	cs.open = append(cs.open, c)
	return c
}

func (c *call) watch(reply *http.Response) {
	c.calls.mu.Lock()
	defer c.calls.mu.Unlock()
	c.Status, c.encoding, c.heard = reply.StatusCode, contentEncoding(reply.Header), time.Now()
	if reply.StatusCode != http.StatusSwitchingProtocols {
		reply.Body = tap{reply.Body, c}
	}
}

func (c *call) fail(status int, body []byte) {
	c.calls.mu.Lock()
	defer c.calls.mu.Unlock()
	c.Status, c.Reply, c.heard = status, body, time.Now()
}

type tap struct {
	io.ReadCloser
	call *call
}

func (t tap) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	c := t.call
	c.calls.mu.Lock()
	if n > 0 && !c.over && len(c.Reply) < maxBody {
		c.Reply, c.heard = append(c.Reply, p[:n]...), time.Now()
	}
	c.calls.mu.Unlock()
	if err != nil {
		c.end() // before the program has the last bytes, and can act on them
	}
	return n, err
}

// end may be called more than once.
func (c *call) end() {
	c.calls.mu.Lock()
	defer c.calls.mu.Unlock()
	if c.over {
		return
	}
	// A program may act on a stream's final event while the provider holds the stream
	// open. That call came first, however late its connection closes.
	for _, earlier := range slices.Clone(c.calls.open) {
		if earlier != c && earlier.heard.Before(c.Started) && earlier.answered() {
			earlier.finish(earlier.heard)
		}
	}
	c.finish(time.Now())
}

func (c *call) answered() bool {
	if c.Status != http.StatusOK || len(c.Reply) == 0 {
		return false
	}
	reply, _ := inflate.Body(c.encoding, c.Reply)
	_, err := c.api.ParseResponse(reply)
	return err == nil
}

func (c *call) finish(at time.Time) {
	c.over, c.Duration = true, at.Sub(c.Started)
	c.calls.open = slices.DeleteFunc(c.calls.open, func(other *call) bool { return other == c })
	c.calls.ended <- c
}

func (s *Server) handOver(c *call) {
	e := c.Exchange
	e.Body, e.Reply = s.inflated(contentEncoding(e.Header), e.Body), s.inflated(c.encoding, e.Reply)
	s.Exchange(e)
}

// inflated returns as much as can be read, since a client that hangs up at a stream's
// final event leaves the compression unfinished.
func (s *Server) inflated(encoding string, body []byte) []byte {
	plain, err := inflate.Body(encoding, body)
	if err != nil && len(plain) == 0 && len(body) > 0 {
		s.warnOnce("cannot decompress the body of a model call: " + err.Error())
		return body
	}
	return plain
}

func contentEncoding(h http.Header) string { return strings.Join(h.Values("Content-Encoding"), ",") }
