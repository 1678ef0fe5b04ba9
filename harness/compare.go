package harness

import (
	"context"

	"github.com/goldtape/goldtape/harness/internal/compare"
	"github.com/goldtape/goldtape/harness/internal/project"
)

// CompareOptions are the settings of one Compare.
type CompareOptions struct {
	// Config is the config file; the default is goldtape.yaml, if there is one.
	Config string
	// Filter picks among the good traces.
	Filter Filter
	// Strict fails on any step that differs.
	Strict bool
	// Trajectory also holds the tool calls to "strict", "unordered", "subset" or "superset".
	Trajectory string
	// MaxCalls, MaxTokens and MaxCost replace the gate's budgets, which bind the judge.
	MaxCalls, MaxTokens int
	MaxCost             float64
	// Progress is told how far each stage has come, from many goroutines. A total of -1
	// is not known.
	Progress func(stage string, done, total int)
}

// Compare judges finished runs by their outcome: the writes that succeeded, and what was
// finally said. Good and bad are names as for Traces. Their traces are paired by id, and
// two single traces with each other. No agent's model is asked and no tool runs.
//
// An error means that the traces could not be read or paired. A failing scorer shows in
// the Result as Error.
func Compare(ctx context.Context, good, bad string, o CompareOptions) (*Result, error) {
	p, err := project.Flags{Config: o.Config, Optional: true, MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens, MaxCost: o.MaxCost}.Open(project.Env{Progress: o.Progress})
	if err != nil {
		return nil, err
	}
	return compare.Run(ctx, p, good, bad, compare.Options{Config: o.Config, Filter: project.Filter(o.Filter), Strict: o.Strict, Trajectory: o.Trajectory})
}
