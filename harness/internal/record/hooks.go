package record

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/harness/internal/proxy"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// addHooked puts a run's hooked calls and marks among its events.
func addHooked(t *corpus.Trace, reports []proxy.Report) {
	if len(reports) == 0 {
		return
	}
	unclaimed := make([][]corpus.ToolCall, len(t.Steps))
	for i, s := range t.Steps {
		unclaimed[i] = s.Output().Calls
	}
	for _, r := range reports {
		e := r.Mark
		for e.After < len(t.Steps) && t.Steps[e.After].Started.Before(r.Started) {
			e.After++
		}
		if r.Call != nil {
			call := *r.Call
			for i := e.After; i < len(t.Steps) && t.Steps[i].Started.Before(r.Ended) && call.Host() == ""; i++ {
				call.Steps = append(call.Steps, i+1)
			}
			e.Kind, e.Name, e.Data = corpus.EventTool, call.Name, jsonx.Marshal(call)
			e.After = cmp.Or(claimCall(unclaimed[:e.After], call.Call), e.After)
		}
		if e.Kind == corpus.EventHandoff {
			// The same handoff was inferred from the steps, with no data.
			t.Events = slices.DeleteFunc(t.Events, func(other corpus.Event) bool {
				return other.Kind == e.Kind && other.After == e.After && other.Name == e.Name && other.Data == nil
			})
		}
		if e.Agent == "" && e.After > 0 {
			e.Agent = t.Steps[e.After-1].Agent
		}
		t.Events = append(t.Events, e)
	}
	slices.SortStableFunc(t.Events, func(a, b corpus.Event) int { return cmp.Compare(a.After, b.After) })
}

// claimCall returns the step that asked for a hooked call, or 0. Among concurrent agents
// that need not be the latest step. The function may have been given default arguments too.
func claimCall(unclaimed [][]corpus.ToolCall, call play.Call) (step int) {
	for _, exact := range []bool{true, false} {
		for i, calls := range slices.Backward(unclaimed) {
			at := slices.IndexFunc(calls, func(c corpus.ToolCall) bool {
				return c.Name == call.Name && (!exact || jsonx.Equal(jsontext.Value(c.Arguments), call.Arguments))
			})
			if at >= 0 {
				unclaimed[i] = slices.Delete(calls, at, at+1)
				return i + 1
			}
		}
	}
	return 0
}
