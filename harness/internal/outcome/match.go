package outcome

import (
	"context"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/scorers"
)

// reach bounds the work on long runs. Equal calls are paired wherever they are, but one
// that matches only under a rule is looked for this far to each side, among the calls
// to its tool. Once as many have found no partner, the runs are far apart, and the search
// narrows to shortReach.
const (
	reach      = 64
	shortReach = 4
)

// key is equal for calls that are the same under any rules.
func key(call corpus.ToolCall) string { return call.Name + "\x00" + jsonx.Key(arguments(call)) }

func (r Rules) differ(ctx context.Context, good, bad Call) ([]scorers.Miss, error) {
	only := func(c Call) corpus.Output { return corpus.Output{Calls: []corpus.ToolCall{c.ToolCall}} }
	return r.Comparer.Compare(ctx, corpus.Request{}, only(good), only(bad))
}

func byTool(calls []Call) (tools []string, grouped map[string][]Call) {
	grouped = map[string][]Call{}
	for _, call := range calls {
		if grouped[call.Name] == nil {
			tools = append(tools, call.Name)
		}
		grouped[call.Name] = append(grouped[call.Name], call)
	}
	return tools, grouped
}

// unmatched pairs as many calls as it can, and returns each side's others. The Comparer
// pairs calls too, but does not say which it left, and so at which steps.
func (r Rules) unmatched(ctx context.Context, good, bad []Call) (lost, extra []Call, err error) {
	tools, _ := byTool(slices.Concat(good, bad))
	_, goods := byTool(good)
	_, bads := byTool(bad)
	for _, tool := range tools {
		m := matching{good: goods[tool], bad: bads[tool], known: map[[2]int]bool{}, reach: reach}
		m.compare = func(g, b Call) ([]scorers.Miss, error) { return r.differ(ctx, g, b) }
		lost = append(lost, m.run()...)
		if m.err != nil {
			return nil, nil, m.err
		}
		for j, call := range m.bad {
			if m.partner[j] < 0 {
				extra = append(extra, call)
			}
		}
	}
	return lost, extra, nil
}

// A matching pairs the calls to one tool by augmenting paths, since a tolerance is not
// transitive: pairing 2 with 2 may leave 1 with 3.
type matching struct {
	good, bad []Call
	compare   func(good, bad Call) ([]scorers.Miss, error)
	// partner has the good call of each bad one, or -1.
	partner []int
	// near has the place among the bad calls around which each good one looks.
	near  []int
	known map[[2]int]bool
	tried map[int]bool
	reach int
	err   error
}

func (m *matching) run() (lost []Call) {
	m.partner, m.near, m.tried = slices.Repeat([]int{-1}, len(m.bad)), slices.Repeat([]int{-1}, len(m.good)), map[int]bool{}
	equal := map[string][]int{}
	for j, call := range m.bad {
		k := key(call.ToolCall)
		equal[k] = append(equal[k], j)
	}
	for i, call := range m.good {
		if k := key(call.ToolCall); len(equal[k]) > 0 {
			m.pair(i, equal[k][0])
			equal[k] = equal[k][1:]
		}
	}
	for i, call := range m.good {
		if m.near[i] >= 0 {
			continue
		}
		if m.near[i] = 0; i > 0 {
			m.near[i] = min(m.near[i-1]+1, len(m.bad))
		}
		// What a failed search has tried stays a dead end until the pairs change.
		if m.place(i) {
			clear(m.tried)
		} else if lost = append(lost, call); len(lost) == reach {
			m.reach = shortReach
		}
	}
	return lost
}

func (m *matching) pair(i, j int) { m.partner[j], m.near[i] = i, j }

// place finds a free partner for a good call, or one whose own can move.
func (m *matching) place(i int) bool {
	from, to := max(0, m.near[i]-m.reach), min(len(m.bad), m.near[i]+m.reach+1)
	for j := from; j < to; j++ {
		if m.partner[j] < 0 && m.same(i, j) {
			m.pair(i, j)
			return true
		}
	}
	for j := from; j < to; j++ {
		if m.partner[j] >= 0 && !m.tried[j] && m.same(i, j) {
			if m.tried[j] = true; m.place(m.partner[j]) {
				m.pair(i, j)
				return true
			}
		}
	}
	return false
}

func (m *matching) same(i, j int) bool {
	same, ok := m.known[[2]int{i, j}]
	if !ok && m.err == nil {
		var misses []scorers.Miss
		misses, m.err = m.compare(m.good[i], m.bad[j])
		same = m.err == nil && len(misses) == 0
		m.known[[2]int{i, j}] = same
	}
	return same
}

// explain sets each lost call beside the extra one to its tool that is most like it.
func (r Rules) explain(ctx context.Context, lost, extra []Call, noun string) (found []Difference, err error) {
	const considered = 8
	tools, left := byTool(extra)
	for _, good := range lost {
		others, best := left[good.Name], -1
		var fewest []scorers.Miss
		for j, bad := range others[:min(len(others), considered)] {
			misses, err := r.differ(ctx, good, bad)
			if err != nil {
				return nil, err
			}
			if best < 0 || len(misses) < len(fewest) {
				best, fewest = j, misses
			}
		}
		if best < 0 {
			found = append(found, r.alone(good, Call{}, "the bad run lacks this "+noun))
			continue
		}
		for _, m := range fewest {
			found = append(found, Difference{good.Step, others[best].Step, good.Name, m})
		}
		left[good.Name] = slices.Delete(others, best, best+1)
	}
	for _, tool := range tools {
		for _, bad := range left[tool] {
			found = append(found, r.alone(Call{}, bad, "the bad run adds this "+noun))
		}
	}
	return found, nil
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
