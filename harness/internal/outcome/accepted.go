package outcome

import (
	"context"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

// Accepting returns good with the accepted answers that bad gave in place of the recorded
// ones, or nil if bad gave none that changes what the run must come to.
func (r Rules) Accepting(ctx context.Context, good, bad []Step) (accepting []Step, _ error) {
	if !slices.ContainsFunc(good, func(s Step) bool { return len(s.Accepted) > 0 }) {
		return nil, nil
	}
	for _, row := range Align(good, bad) {
		if row.Good == 0 || row.Bad == 0 || len(good[row.Good-1].Accepted) == 0 {
			continue
		}
		nearest, misses, err := r.Nearest(ctx, good[row.Good-1], bad[row.Bad-1])
		if err != nil {
			return nil, err
		}
		if len(misses) > 0 || !r.settles(nearest.Output) {
			continue
		}
		if accepting == nil {
			accepting = slices.Clone(good)
		}
		accepting[row.Good-1] = nearest
		// A reply ends the turn, so it stands for the golden's later steps in that turn too.
		for i := row.Good; i < len(good) && len(nearest.Output.Calls) == 0 && len(good[i-1].Output.Calls) > 0; i++ {
			accepting[i] = nearest
		}
	}
	return accepting, nil
}

// settles reports whether an answer may stand in for a step's writes. After a mere
// look-up they are still due.
func (r Rules) settles(out corpus.Output) bool {
	return len(out.Calls) == 0 || slices.ContainsFunc(out.Calls, func(c corpus.ToolCall) bool { return r.Comparer.IsWrite(c.Name) })
}

// Nearest compares two steps, and returns good with the right answer that bad gave in
// place of its own. If bad gave none, the misses are against good's own.
func (r Rules) Nearest(ctx context.Context, good, bad Step) (Step, []scorers.Miss, error) {
	misses, err := r.Comparer.Compare(ctx, bad.Request, good.Output, bad.Output)
	if err != nil || len(misses) == 0 {
		return good, nil, err
	}
	for _, accepted := range good.Accepted {
		other, err := r.Comparer.Compare(ctx, bad.Request, accepted, bad.Output)
		if err != nil {
			return good, nil, err
		}
		if len(other) == 0 {
			return good.answering(accepted), nil, nil
		}
	}
	return good, misses, nil
}

// answering swaps in an accepted answer. That has no results of its own, so its calls
// fare as the recorded ones to the same tools did.
func (s Step) answering(accepted corpus.Output) Step {
	swapped := Step{Request: s.Request, Output: accepted, Accepted: append([]corpus.Output{s.Output}, s.Accepted...)}
	byTool := map[string][]*corpus.ToolResult{}
	for k, result := range s.Results {
		byTool[s.Output.Calls[k].Name] = append(byTool[s.Output.Calls[k].Name], result)
	}
	for _, call := range accepted.Calls {
		var result *corpus.ToolResult
		if left := byTool[call.Name]; len(left) > 0 {
			result, byTool[call.Name] = left[0], left[1:]
		}
		swapped.Results = append(swapped.Results, result)
	}
	return swapped
}
