package scorers

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/scorers/internal/tree"
)

// Expected is the aspect of a broken Expectation.
const Expected Aspect = "expect"

// A Run is what expectations are held against.
type Run struct {
	Steps []corpus.Output
	// From is the index of the first step that is judged. Earlier ones are only history.
	From int
	// Open means that more steps will follow, so what has not happened yet still may.
	Open bool
	// Tokens counts the input and output of all steps.
	Tokens int
}

// An Expectation is a rule that a run must meet, whatever the golden did.
type Expectation struct {
	name string
	// check returns the index of the step that breaks the rule, with a Miss that has a Reason.
	check func(*Comparer, Run) (int, Miss)
}

// Breaks returns the first place, as an index of run.Steps, where a run breaks an expectation.
func (c *Comparer) Breaks(e Expectation, run Run) (step int, miss Miss, broken bool) {
	step, miss = e.check(c, run)
	miss.Aspect, miss.Rule = Expected, e.name
	return step, miss, miss.Reason != ""
}

// A CallPattern picks tool calls.
type CallPattern struct {
	// Tool is a name or a path.Match glob.
	Tool string
	// Args is a JSON object whose members the arguments must hold too, or nil.
	Args jsontext.Value
}

func (p CallPattern) String() string { return strings.TrimSpace(p.Tool + " " + string(p.Args)) }

func (p CallPattern) matches(call corpus.ToolCall) bool {
	globbed, _ := path.Match(p.Tool, call.Name)
	return (globbed || p.Tool == call.Name) && (p.Args == nil || jsonx.Holds(jsontext.Value(call.Arguments), p.Args))
}

func (p CallPattern) in(steps []corpus.Output) bool {
	return slices.ContainsFunc(steps, func(s corpus.Output) bool { return slices.ContainsFunc(s.Calls, p.matches) })
}

// always is for rules that one call breaks. The function is given the steps before the call's.
func always(name string, why func(before []corpus.Output, siblings []corpus.ToolCall, call corpus.ToolCall) string) Expectation {
	return Expectation{name, func(_ *Comparer, run Run) (int, Miss) {
		for i := run.From; i < len(run.Steps); i++ {
			for k, call := range run.Steps[i].Calls {
				if reason := why(run.Steps[:i], run.Steps[i].Calls[:k], call); reason != "" {
					return i, Miss{Path: call.Name, Candidate: parseArguments(call).JSON(), Reason: reason}
				}
			}
		}
		return 0, Miss{}
	}}
}

// eventually is for rules that only the end of a run can break.
func eventually(name string, miss func(*Comparer, []corpus.Output) Miss) Expectation {
	return Expectation{name, func(c *Comparer, run Run) (int, Miss) {
		if run.Open || len(run.Steps) == 0 {
			return 0, Miss{}
		}
		return len(run.Steps) - 1, miss(c, run.Steps)
	}}
}

// MustCall expects a matching call at some step.
func MustCall(p CallPattern) Expectation {
	return eventually("must_call: "+p.String(), func(_ *Comparer, steps []corpus.Output) Miss {
		if p.in(steps) {
			return Miss{}
		}
		return Miss{Path: p.Tool, Reason: "no such call was made"}
	})
}

// MustNotCall expects no matching call.
func MustNotCall(p CallPattern) Expectation {
	return always("must_not_call: "+p.String(), func(_ []corpus.Output, _ []corpus.ToolCall, call corpus.ToolCall) string {
		if p.matches(call) {
			return "this call is forbidden"
		}
		return ""
	})
}

// CallBefore expects that a call of then has a call of first at an earlier step. One
// made in parallel does not count, since its result has not been seen.
func CallBefore(first, then CallPattern) Expectation {
	return always(fmt.Sprintf("call_before: [%s, %s]", first, then), func(before []corpus.Output, _ []corpus.ToolCall, call corpus.ToolCall) string {
		if then.matches(call) && !first.in(before) {
			return fmt.Sprintf("no earlier step called %s", first)
		}
		return ""
	})
}

// MaxRepeats expects no call to be made more than limit times with the same arguments.
func MaxRepeats(limit int) Expectation {
	return always(fmt.Sprint("max_repeats: ", limit), func(before []corpus.Output, siblings []corpus.ToolCall, call corpus.ToolCall) string {
		times := 1
		for _, step := range append(slices.Clip(before), corpus.Output{Calls: siblings}) {
			for _, other := range step.Calls {
				if other.Name == call.Name && jsonx.Equal(jsontext.Value(other.Arguments), jsontext.Value(call.Arguments)) {
					times++
				}
			}
		}
		if times > limit {
			return fmt.Sprintf("the same call has been made %d times", times)
		}
		return ""
	})
}

// Contains expects some reply to hold the text, in any case.
func Contains(text string) Expectation {
	wanted := strings.ToLower(text)
	return said("contains: "+text, func(reply string) bool { return strings.Contains(strings.ToLower(reply), wanted) })
}

// Matches expects the expression to match somewhere in some reply.
func Matches(pattern *regexp.Regexp) Expectation {
	return said("matches: "+pattern.String(), pattern.MatchString)
}

func said(name string, meets func(string) bool) Expectation {
	return eventually(name, func(_ *Comparer, steps []corpus.Output) Miss {
		if slices.ContainsFunc(steps, func(s corpus.Output) bool { return meets(s.Text) }) {
			return Miss{}
		}
		return Miss{Path: textPath, Candidate: quoted(steps[len(steps)-1].Text), Reason: "no reply says it"}
	})
}

// MeetsSchema expects the last reply to be JSON that meets a JSON Schema.
func MeetsSchema(schema jsontext.Value) Expectation {
	return eventually(schemaRule, func(c *Comparer, steps []corpus.Output) Miss {
		if misses := c.validate(outputPath, c.schemas.Get(schema), tree.Parse(steps[len(steps)-1].Text)); len(misses) > 0 {
			return misses[0]
		}
		return Miss{}
	})
}

// MaxSteps expects at most limit model calls. An open run will make one more than it has.
func MaxSteps(limit int) Expectation {
	return Expectation{fmt.Sprint("max_steps: ", limit), func(_ *Comparer, run Run) (int, Miss) {
		steps := len(run.Steps)
		if run.Open {
			steps++
		}
		if steps <= limit {
			return 0, Miss{}
		}
		return min(max(limit, run.From), len(run.Steps)-1), Miss{Path: "run", Candidate: fmt.Sprint(steps), Reason: "it takes too many steps"}
	}}
}

// MaxTokens expects at most limit tokens of input and output.
func MaxTokens(limit int) Expectation {
	return Expectation{fmt.Sprint("max_tokens: ", limit), func(_ *Comparer, run Run) (int, Miss) {
		if run.Tokens <= limit {
			return 0, Miss{}
		}
		return len(run.Steps) - 1, Miss{Path: "run", Candidate: fmt.Sprint(run.Tokens), Reason: "it takes too many tokens"}
	}}
}
