package corpus

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// A ToolResult is what the program told the model about one call.
type ToolResult = wire.ToolResult

// Results returns, for each step and each tool call that it made, the call's result or
// nil. Logs reuse call ids and leave them empty, so a result is looked for only among
// the messages that directly follow the step's reply.
func (t *Trace) Results() [][]*ToolResult {
	all := make([][]*ToolResult, len(t.Steps))
	for i, s := range t.Steps {
		if calls := s.Output().Calls; len(calls) > 0 {
			results := resultsIn(s.Request.API, s.Trailing)
			if len(results) < len(calls) {
				results = append(results, t.carried(i, calls)...)
			}
			all[i] = pair(calls, results)
		}
	}
	return all
}

// carried returns the results in the first later request that holds step i's reply.
func (t *Trace) carried(i int, calls []ToolCall) []*ToolResult {
	s, isNext := t.Steps[i], true
	asked := s.Request.Messages
	for _, later := range t.Steps[i+1:] {
		api, messages, at := later.Request.API, later.Request.Messages, len(asked)
		if len(messages) > at && (at == 0 || bytes.Equal(messages[at-1], asked[at-1]) && bytes.Equal(messages[0], asked[0])) {
			if rest, ok := afterCalls(api, messages[at:], calls); ok {
				return resultsIn(api, rest)
			}
		}
		// An agent that trims or rewrites its history still ends it with the last reply.
		if isNext && later.Agent == s.Agent && !slices.EqualFunc(messages, asked, jsonx.Equal) {
			isNext = false
			if rest, ok := afterCalls(api, messages[lastReply(api, messages):], calls); ok {
				return resultsIn(api, rest)
			}
		}
	}
	return nil
}

// lastReply returns where the last run of assistant messages begins.
func lastReply(api wire.API, messages []jsontext.Value) int {
	start := len(messages)
	for i, m := range slices.Backward(messages) {
		if api.Read(m).Role == wire.RoleAssistant {
			start = i
		} else if start < len(messages) {
			break
		}
	}
	return start
}

// afterCalls returns what follows the opening assistant messages that make these calls.
// Ids are not compared, since clients invent them where a server sends none.
func afterCalls(api wire.API, messages []jsontext.Value, calls []ToolCall) ([]jsontext.Value, bool) {
	var made []ToolCall
	for ; len(messages) > 0 && len(made) < len(calls); messages = messages[1:] {
		m := api.Read(messages[0])
		if m.Role != wire.RoleAssistant {
			break
		}
		made = append(made, m.Calls...)
	}
	same := slices.EqualFunc(made, calls, func(a, b ToolCall) bool {
		return a.Name == b.Name && jsonx.Equal(jsontext.Value(a.Arguments), jsontext.Value(b.Arguments))
	})
	return messages, same
}

func resultsIn(api wire.API, messages []jsontext.Value) (results []*ToolResult) {
	for _, raw := range messages {
		m := api.Read(raw)
		if m.Role == wire.RoleAssistant {
			break
		}
		for i := range m.Results {
			results = append(results, &m.Results[i])
		}
	}
	return results
}

// pair gives each result to one call: by id, and in order where ids repeat or are empty.
func pair(calls []ToolCall, results []*ToolResult) []*ToolResult {
	paired := make([]*ToolResult, len(calls))
	for _, fits := range []func(ToolCall, *ToolResult) bool{
		func(c ToolCall, r *ToolResult) bool { return c.ID == r.CallID && c.Name == r.Name },
		func(c ToolCall, r *ToolResult) bool { return c.ID == r.CallID && c.ID != "" },
		func(c ToolCall, r *ToolResult) bool {
			return (c.ID == "" || r.CallID == "") && (r.Name == "" || r.Name == c.Name)
		},
	} {
		for i, call := range calls {
			at := slices.IndexFunc(results, func(r *ToolResult) bool { return fits(call, r) })
			if paired[i] == nil && at >= 0 {
				paired[i] = results[at]
				results = slices.Delete(results, at, at+1)
			}
		}
	}
	return paired
}
