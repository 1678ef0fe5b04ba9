package grade

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/scorers"
)

// handoffTool matches the names that agent frameworks give to tools which pass a run on. Its group is
// set if the name says to whom.
var handoffTool = regexp.MustCompile(`(?i)^(?:transfer|hand_?off|hand_?over|delegate|route)(?:_?back)?(?:_?to_?agent$|$|(_?to))`)

// WrongHandoffs returns a miss for each call that hands the run to an agent to which the golden
// never does. A write needs none, since any other write is wrong.
func (g *Grader) WrongHandoffs(t *corpus.Trace, out corpus.Output) (misses []scorers.Miss) {
	for _, call := range out.Calls {
		match := handoffTool.FindStringSubmatch(call.Name)
		if match == nil || g.Comparer.IsWrite(call.Name) {
			continue
		}
		var recorded []string
		right := false
		for _, s := range g.Outcomes.StepsOf(t) {
			for _, want := range append(s.Accepted, s.Output) {
				for _, known := range want.Calls {
					if handoffTool.MatchString(known.Name) {
						recorded = lists.Including(recorded, known.Name)
					}
					right = right || known.Name == call.Name && (match[1] != "" || sameTarget(known, call))
				}
			}
		}
		if !right {
			misses = append(misses, scorers.Miss{
				Aspect: scorers.Write, Path: call.Name, Golden: string(jsonx.Quote(strings.Join(recorded, ", "))), Candidate: call.Arguments,
				Rule: "handoff", Reason: "hands the run to an agent that the golden does not",
			})
		}
	}
	return misses
}

// sameTarget compares the arguments that could be an agent's name, and leaves out prose such as a reason.
func sameTarget(golden, call corpus.ToolCall) bool {
	given := jsonx.Members(jsontext.Value(call.Arguments))
	return !slices.ContainsFunc(jsonx.Members(jsontext.Value(golden.Arguments)), func(m jsonx.Member) bool {
		name := jsonx.String(m.Value)
		return name != "" && len(strings.Fields(name)) <= 2 && !strings.EqualFold(name, given.String(m.Name))
	})
}
