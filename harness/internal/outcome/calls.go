package outcome

import (
	"context"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

// differences pairs two runs' calls, and returns the differences that a trajectory minds, by
// their step in the good run. Subset and Superset mind only one side of an unequal pair.
func (r Rules) differences(ctx context.Context, mode Trajectory, good, bad []Call, noun string) (found []Difference, err error) {
	pairs, err := r.Comparer.PairCalls(ctx, toolCalls(good), toolCalls(bad))
	if err != nil {
		return nil, err
	}
	var added []Difference
	for _, p := range pairs {
		lacks, adds := p.Golden >= 0 && mode != Subset, p.Candidate >= 0 && mode != Superset
		switch {
		case len(p.Misses) == 0:
		case lacks && adds:
			for _, m := range p.Misses {
				found = append(found, Difference{good[p.Golden].Step, bad[p.Candidate].Step, good[p.Golden].Name, m})
			}
		case lacks:
			found = append(found, r.alone(good[p.Golden], Call{}, "the bad run lacks this "+noun))
		case adds:
			added = append(added, r.alone(Call{}, bad[p.Candidate], "the bad run adds this "+noun))
		}
	}
	slices.SortStableFunc(found, func(a, b Difference) int { return a.Good - b.Good })
	slices.SortStableFunc(added, func(a, b Difference) int { return a.Bad - b.Bad })
	return append(found, added...), nil
}

func toolCalls(calls []Call) (bare []corpus.ToolCall) {
	for _, call := range calls {
		bare = append(bare, call.ToolCall)
	}
	return bare
}

// alone is the difference of a call that one side makes. The other is the zero Call.
func (r Rules) alone(good, bad Call, reason string) Difference {
	tool := good.Name + bad.Name
	m := scorers.Miss{Aspect: scorers.Read, Path: tool, Reason: reason}
	if r.Comparer.IsWrite(tool) {
		m.Aspect = scorers.Write
	}
	if good.Step > 0 {
		m.Golden = arguments(good.ToolCall)
	} else {
		m.Candidate = arguments(bad.ToolCall)
	}
	return Difference{good.Step, bad.Step, tool, m}
}
