package scorers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers/internal/tree"
)

func sameCall(a, b corpus.ToolCall) bool { return a.Name == b.Name && a.Arguments == b.Arguments }

// toolNames is sorted, so that misses do not depend on the order of calls.
func toolNames(golden, candidate []corpus.ToolCall) (names []string) {
	for _, call := range slices.Concat(golden, candidate) {
		names = append(names, call.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// parseArguments reads blank arguments as {}: servers write either for a tool that
// takes none.
func parseArguments(call corpus.ToolCall) *tree.Node {
	if strings.TrimSpace(call.Arguments) == "" {
		return tree.Parse("{}")
	}
	return tree.Parse(call.Arguments)
}

// arguments returns the arguments of each call to one tool, marked with their rules.
func (s settings) arguments(tool string, calls []corpus.ToolCall) (all []*tree.Node, err error) {
	for _, call := range calls {
		if call.Name != tool {
			continue
		}
		node := parseArguments(call)
		if err := node.Mark(tool, s.named, s.globbed); err != nil {
			return nil, err
		}
		all = append(all, node)
	}
	return all, nil
}

func (c *Comparer) compareCalls(ctx context.Context, tool string, goldenCalls, candidateCalls []corpus.ToolCall) ([]Miss, error) {
	s, err := c.settings(tool)
	if err != nil {
		return nil, err
	}
	golden, err := s.arguments(tool, goldenCalls)
	if err != nil {
		return nil, err
	}
	candidate, err := s.arguments(tool, candidateCalls)
	if err != nil {
		return nil, err
	}
	exact, free := Read, Read
	if s.write {
		exact, free = Write, WriteText
	}
	var misses []Miss
	differ := tree.NewDiffer(ctx)
	for _, p := range differ.Pair(golden, candidate) {
		if p.Golden == nil || p.Candidate == nil {
			reason := fmt.Sprintf("the golden %s, and the candidate %s", calls(tool, len(golden)), calls("it", len(candidate)))
			misses = append(misses, Miss{exact, tool, p.Golden.JSON(), p.Candidate.JSON(), "exact", reason})
			continue
		}
		for _, d := range differ.Diff(p.Golden, p.Candidate) {
			aspect := exact
			if d.FreeText {
				aspect = free
			}
			misses = append(misses, missOf(aspect, tool, d))
		}
	}
	if err := differ.Err(); err != nil {
		return nil, fmt.Errorf("comparing %s %w", tool, err)
	}
	return misses, nil
}

func calls(tool string, times int) string {
	switch times {
	case 0:
		return "does not call " + tool
	case 1:
		return "calls " + tool + " once"
	default:
		return fmt.Sprintf("calls %s %d times", tool, times)
	}
}
