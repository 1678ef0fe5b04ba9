// Package standin is a stand-in provider for tests. It is no model: it answers on
// loopback with whatever a test's function returns. It imports wire and jsonx.
package standin

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// Snapshot is the model that the stand-in says it served.
const Snapshot = "stand-in-001"

// A Call is one request that the stand-in received.
type Call struct {
	wire.Request
	// Number counts from 1.
	Number int
	Raw    []byte
	Header http.Header
}

// Opening returns the text of the conversation's first message.
func (c Call) Opening() string { return c.API.Read(c.Messages[0]).Text }

// Step returns which step of its conversation the call asks for, from 1.
func (c Call) Step() int {
	step := 1
	for _, m := range c.Messages {
		if c.API.Read(m).Role == wire.RoleAssistant {
			step++
		}
	}
	return step
}

// A Reply is an answer or, if Status is set, a failure with Text as its message.
type Reply struct {
	Text   string
	Calls  []wire.ToolCall
	Status int
}

// Calling returns a reply with one tool call.
func Calling(name, arguments string) Reply {
	return Reply{Calls: []wire.ToolCall{{Name: name, Arguments: arguments}}}
}

// Message returns the reply as a Chat Completions message. Calls with no id are numbered.
func (r Reply) Message() map[string]any {
	message := map[string]any{"role": "assistant", "content": r.Text}
	var calls []any
	for i, call := range r.Calls {
		if call.ID == "" {
			call.ID = fmt.Sprint("call_", i+1)
		}
		calls = append(calls, map[string]any{"id": call.ID, "type": "function", "function": map[string]any{"name": call.Name, "arguments": call.Arguments}})
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}

// A Server must be closed.
type Server struct {
	*httptest.Server
	answer func(Call) Reply

	mu    sync.Mutex
	calls []Call
}

// Start serves Chat Completions. The function is called for one request at a time.
func Start(answer func(Call) Reply) *Server {
	s := &Server{answer: answer}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// BaseURL is the value for provider.base_url.
func (s *Server) BaseURL() string { return s.URL + "/v1" }

// Calls returns the requests so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	reply := Reply{Status: http.StatusBadRequest, Text: "not a Chat Completions request"}
	if request, err := wire.Chat.ParseRequest(raw); err == nil {
		s.mu.Lock()
		call := Call{request, len(s.calls) + 1, raw, r.Header}
		s.calls = append(s.calls, call)
		reply = s.answer(call)
		s.mu.Unlock()
	}
	w.Header().Set("Content-Type", "application/json")
	if reply.Status != 0 {
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(reply.Status)
		_, _ = w.Write(jsonx.Marshal(map[string]any{"error": map[string]any{"message": reply.Text}}))
		return
	}
	_, _ = w.Write(jsonx.Marshal(map[string]any{
		"object": "chat.completion", "model": Snapshot,
		"choices": []any{map[string]any{"index": 0, "message": reply.Message(), "finish_reason": "stop"}},
		"usage":   map[string]any{"prompt_tokens": 100, "completion_tokens": 10},
	}))
}
