// Package standing cuts a long-lived service's traffic into a trace a conversation, in
// bounded memory. It has no clock and does no I/O. It imports corpus, recorded,
// capture, spans and wire.
package standing

import (
	"maps"
	"slices"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/recorded"
	"github.com/goldtape/goldtape/internal/capture"
)

// The limits past which the quietest conversations are given up early.
const (
	maxOpen  = 1000
	maxBytes = 256 << 20
)

// A Sorter holds the conversations that are still open. The zero value is ready; it is
// not safe for concurrent use.
type Sorter struct {
	// Joined and Taken, if set, are told of each call's conversation, and of its trace, which may be nil.
	Joined func(thread int, e capture.Exchange)
	Taken  func(thread int, t *corpus.Trace)

	calls   capture.Assembler
	threads map[int]*thread
	bytes   int
	spans   spanBuffer
	proxied replySet
}

type thread struct {
	active time.Time
	bytes  int
}

// Add takes a proxied call, and returns the traces that had to make room for it.
func (s *Sorter) Add(e capture.Exchange, now time.Time) []*corpus.Trace {
	id := s.calls.Add(e)
	if id == 0 {
		return nil
	}
	s.proxied.add(e)
	if s.Joined != nil {
		s.Joined(id, e)
	}
	if s.threads == nil {
		s.threads = map[int]*thread{}
	}
	if s.threads[id] == nil {
		s.threads[id] = new(thread)
	}
	size := len(e.Body) + len(e.Reply)
	s.threads[id].active = now
	s.threads[id].bytes += size
	s.bytes += size
	full := func(*thread) bool { return len(s.threads) > maxOpen || s.bytes > maxBytes }
	if !full(nil) {
		return nil
	}
	return s.takeWhile(full)
}

// AddOTLP takes an export of spans or logs, and returns the traces that had to make room.
func (s *Sorter) AddOTLP(contentType string, body []byte) ([]*corpus.Trace, error) {
	if err := s.spans.add(contentType, body); err != nil || s.spans.bytes <= maxSpanBytes {
		return nil, err
	}
	return s.unproxied(s.spans.take(time.Time{}, 0)), nil
}

// Take returns and forgets the conversations that have been silent for idle. With an
// idle of 0 that is all of them.
func (s *Sorter) Take(now time.Time, idle time.Duration) []*corpus.Trace {
	traces := s.takeWhile(func(t *thread) bool { return idle == 0 || now.Sub(t.active) >= idle })
	return append(traces, s.unproxied(s.spans.take(now, idle))...)
}

// Failures says why calls got no answer.
func (s *Sorter) Failures() []string { return s.calls.Failures() }

// takeWhile goes from the quietest conversation to the busiest.
func (s *Sorter) takeWhile(due func(*thread) bool) (traces []*corpus.Trace) {
	byActivity := func(a, b int) int { return s.threads[a].active.Compare(s.threads[b].active) }
	for _, id := range slices.SortedFunc(maps.Keys(s.threads), byActivity) {
		if !due(s.threads[id]) {
			break
		}
		s.bytes -= s.threads[id].bytes
		delete(s.threads, id)
		t := recorded.Trace(s.calls.Take(id))
		if s.Taken != nil {
			s.Taken(id, t)
		}
		if t != nil {
			traces = append(traces, t)
		}
	}
	return traces
}

// unproxied drops the traces made of spans whose calls the proxy saw for itself.
func (s *Sorter) unproxied(traces []*corpus.Trace) []*corpus.Trace {
	return slices.DeleteFunc(traces, s.proxied.covers)
}
