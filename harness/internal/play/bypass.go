package play

import (
	"regexp"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// Bypassed lists the tools that worked in a recording without their announced hook ever
// being called: the program reaches them some other way, and would in a replay too. A
// result that matches toolErrors, a valid pattern or "", may be the program's own refusal.
func Bypassed(t *corpus.Trace, toolErrors string) (tools []string) {
	if !TapesHooks(t) {
		return nil
	}
	// The hooks inside a hooked call are not taped.
	heard, inside := map[string]bool{}, map[int]bool{}
	for _, e := range t.Events {
		var call struct {
			Steps []int `json:"steps"`
		}
		if e.Kind == corpus.EventTool && jsonx.Unmarshal(e.Data, &call) == nil {
			heard[e.Name] = true
			for _, step := range call.Steps {
				inside[step] = true
			}
		}
	}
	failure := regexp.MustCompile(toolErrors)
	for i, results := range t.Results() {
		for k, call := range t.Steps[i].Output().Calls {
			told := results[k]
			worked := told != nil && !told.IsError && (toolErrors == "" || !failure.MatchString(told.Content))
			if worked && !inside[i+1] && !heard[call.Name] && slices.Contains(t.Run.Hooks, call.Name) {
				tools, heard[call.Name] = append(tools, call.Name), true
			}
		}
	}
	return tools
}
