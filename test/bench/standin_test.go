//go:build linux

package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// A standIn is a provider that keeps no requests and answers many at once.
type standIn struct {
	*httptest.Server
	latency time.Duration
	// noisy makes one step in four miss half of the time, and broken makes the edit break one.
	noisy, broken bool
	// room, if set, is how many calls it takes at once, given how many it has answered.
	room func(answered int64) int64

	inFlight, answered, refused atomic.Int64
}

func (s *standIn) start(b *testing.B) *standIn {
	s.Server = httptest.NewServer(s)
	b.Cleanup(s.Close)
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	defer s.inFlight.Add(-1)
	if now := s.inFlight.Add(1); s.room != nil && now > s.room(s.answered.Load()) {
		s.refused.Add(1)
		http.Error(w, `{"error":{"message":"Too many requests."}}`, http.StatusTooManyRequests)
		return
	}
	var order int
	_, number, _ := bytes.Cut(body, []byte("order #"))
	_, _ = fmt.Fscanf(bytes.NewReader(number), "%d", &order)
	step := bytes.Count(body, []byte(`"tool_call_id"`))
	if s.noisy && (order+step)%4 == 0 && rand.N(2) == 0 || s.broken && order == 7 && step == 2 && bytes.Contains(body, []byte(edit)) {
		order = -1
	}
	time.Sleep(s.latency)
	s.answered.Add(1)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{
		"model": "stand-in", "usage": object{"prompt_tokens": len(body) / 4, "completion_tokens": 20},
		"choices": []object{{"index": 0, "finish_reason": "tool_calls", "message": answer(order, step)}},
	})
}
