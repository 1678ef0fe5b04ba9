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

// arguments returns the arguments of each call to one tool, marked with their rules,
// and notes in index which call each is from.
func (s settings) arguments(tool string, calls []corpus.ToolCall, index map[*tree.Node]int) (all []*tree.Node, err error) {
	for i, call := range calls {
		if call.Name != tool {
			continue
		}
		node := parseArguments(call)
		if err := node.Mark(tool, s.named, s.globbed); err != nil {
			return nil, err
		}
		all, index[node] = append(all, node), i
	}
	return all, nil
}

// A CallPair is a golden call and the candidate's that stands for it, by their indexes.
// One index is -1 if the other call has no partner, which is one miss.
type CallPair struct {
	Golden, Candidate int
	Misses            []Miss
}

// PairCalls gives each call a partner to the same tool, so that as many as possible match
// and the rest are beside their nearest. The pairs are in the order of the tools' names.
func (c *Comparer) PairCalls(ctx context.Context, golden, candidate []corpus.ToolCall) (pairs []CallPair, err error) {
	for _, tool := range toolNames(golden, candidate) {
		found, err := c.pairCallsTo(ctx, tool, golden, candidate)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, found...)
	}
	return pairs, nil
}

func (c *Comparer) pairCallsTo(ctx context.Context, tool string, goldenCalls, candidateCalls []corpus.ToolCall) (pairs []CallPair, err error) {
	s, err := c.settings(tool)
	if err != nil {
		return nil, err
	}
	index := map[*tree.Node]int{nil: -1}
	golden, err := s.arguments(tool, goldenCalls, index)
	if err != nil {
		return nil, err
	}
	candidate, err := s.arguments(tool, candidateCalls, index)
	if err != nil {
		return nil, err
	}
	exact, free := Read, Read
	if s.write {
		exact, free = Write, WriteText
	}
	differ := tree.NewDiffer(ctx)
	for _, p := range differ.Pair(golden, candidate) {
		var misses []Miss
		if p.Golden == nil || p.Candidate == nil {
			reason := fmt.Sprintf("the golden %s, and the candidate %s", calls(tool, len(golden)), calls("it", len(candidate)))
			misses = []Miss{{exact, tool, p.Golden.JSON(), p.Candidate.JSON(), "exact", reason}}
		} else {
			misses = missesOf(differ.Diff(p.Golden, p.Candidate), tool, exact, free)
		}
		pairs = append(pairs, CallPair{index[p.Golden], index[p.Candidate], misses})
	}
	if err := differ.Err(); err != nil {
		return nil, fmt.Errorf("comparing %s %w", tool, err)
	}
	return pairs, nil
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
