package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// HooksVariable names the variable that tells a program's hooks where goldtape listens.
const HooksVariable = "GOLDTAPE_HOOKS"

// ReplayVariable names the variable that is "1" in a replay, where hooks must fail closed.
const ReplayVariable = "GOLDTAPE_REPLAY"

// The paths of the hook protocol.
const (
	HelloPath  = "/hello"
	CallPath   = "/call"
	ResultPath = "/result"
	MarkPath   = "/mark"
)

const protocol = 1

// A HookMessage is the body of a request to any of those paths.
type HookMessage struct {
	Protocol int         `json:"protocol"`
	Hooks    []play.Call `json:"hooks"`
	play.Call
	ID int `json:"id"`
	play.Result
	Data jsontext.Value `json:"data"`
}

// A HookReply is the answer to any of them.
type HookReply struct {
	Action string `json:"action,omitzero"`
	ID     int    `json:"id,omitzero"`
	play.Result
	State jsontext.Value `json:"state,omitzero"`
}

// IsHook reports whether a request belongs to the hook protocol.
func IsHook(r *http.Request) bool {
	return r.Method == http.MethodPost && slices.Contains([]string{HelloPath, CallPath, ResultPath, MarkPath}, r.URL.Path)
}

// ReadHook reads and checks a message. Its errors do not quote the request.
func ReadHook(r *http.Request) (m HookMessage, err error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	if err == nil {
		body, err = jsonx.Compact(body)
	}
	if err != nil || jsonx.Unmarshal(body, &m) != nil {
		return m, errors.New("its body is not the JSON object that the hook protocol asks for")
	}
	if jsonx.Absent(m.Arguments) {
		m.Arguments = jsontext.Value("{}")
	}
	if m.Error == nil && m.Value == nil {
		m.Value = jsontext.Value("null")
	}
	return m, m.check(r.URL.Path)
}

func (m HookMessage) check(path string) error {
	unknown := func(c play.Call) bool {
		return c.Name == "" || !slices.Contains([]play.Kind{play.Tool, play.Effect, play.Clock, play.Random}, c.Kind)
	}
	marks := []corpus.EventKind{corpus.EventMemory, corpus.EventHandoff, corpus.EventCheckpoint}
	switch {
	case path == HelloPath && m.Protocol != protocol:
		return fmt.Errorf("its hooks do not speak protocol %d; install the hooks that came with this goldtape", protocol)
	case path == HelloPath && slices.ContainsFunc(m.Hooks, unknown), path == CallPath && unknown(m.Call):
		return errors.New("a hook needs a name, and a kind that is tool, effect, clock or random")
	case path == CallPath && m.Arguments.Kind() != jsontext.KindBeginObject:
		return errors.New("a hooked call's arguments must be a JSON object")
	case path == MarkPath && !slices.Contains(marks, m.Event().Kind):
		return errors.New("a mark's kind must be memory, handoff or checkpoint")
	}
	return nil
}

// Announced names the hooks of a hello that guard something: not clocks and random numbers.
func (m HookMessage) Announced() (names []string) {
	for _, hook := range m.Hooks {
		if hook.Kind == play.Tool || hook.Kind == play.Effect {
			names = append(names, hook.Name)
		}
	}
	return names
}

// Event returns a mark as an event, with no place yet.
func (m HookMessage) Event() corpus.Event {
	e := corpus.Event{Kind: corpus.EventKind(m.Kind), Name: m.Name}
	if !jsonx.Absent(m.Data) {
		e.Data = m.Data
	}
	return e
}

// AgentOf returns the agent that a model call names, or else the one last handed to.
func AgentOf(r *http.Request, handedTo string) string {
	return cmp.Or(r.Header.Get(agentHeader), handedTo)
}

// Send writes the reply.
func (h HookReply) Send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(jsonx.Marshal(h))
}
