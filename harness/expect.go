package harness

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/expect"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

// expectations are the config's expect rules.
type expectations struct {
	rules    []expectation
	comparer *scorers.Comparer
	// renames maps a tool's old name to the new one, which rules use.
	renames map[string]string
	// seen holds the rules' tool names and globs that some step offers or calls.
	seen sync.Map
}

// An expectation is one rule.
type expectation struct {
	config.Expectation
	compiled expect.Rule
}

// A brokenRule is the first place where a run breaks one rule.
type brokenRule struct {
	// rule counts among those that are for the trace, and step from 1.
	rule, step int
	miss       scorers.Miss
}

// newExpectations compiles the config's rules.
func newExpectations(c *config.Config) (*expectations, error) {
	comparer, err := scorers.New(scorers.Options{})
	e := &expectations{comparer: comparer, renames: c.Renames()}
	for _, rule := range c.Expect {
		e.rules = append(e.rules, expectation{rule, compileExpectation(rule)})
	}
	return e, err
}

func compileExpectation(rule config.Expectation) expect.Rule {
	call := expect.CallPattern{Tool: rule.Tool, Args: rule.Args}
	switch rule.Kind {
	case "must_call":
		return expect.MustCall(call)
	case "must_not_call":
		return expect.MustNotCall(call)
	case "call_before":
		return expect.CallBefore(call, expect.CallPattern{Tool: rule.Then})
	case "contains":
		return expect.Contains(rule.Text)
	case "matches":
		return expect.Matches(regexp.MustCompile(rule.Text))
	case "schema":
		return expect.MeetsSchema(rule.Schema)
	case "max_steps":
		return expect.MaxSteps(rule.Limit)
	case "max_tokens":
		return expect.MaxTokens(rule.Limit)
	}
	return expect.MaxRepeats(rule.Limit)
}

func (e expectation) isFor(id string, tags []string) bool {
	return (e.Tag == "" || slices.Contains(tags, e.Tag)) && (e.Trace == "" || matchID(e.Trace, id))
}

// eventual reports whether only the end of a run can break the rule.
func (e expectation) eventual() bool {
	return slices.Contains([]string{"must_call", "contains", "matches", "schema"}, e.Kind)
}

// of returns the rules that are for a trace.
func (e *expectations) of(t *corpus.Trace) (rules []expectation) {
	for _, rule := range e.rules {
		if rule.isFor(t.ID, t.Tags) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// apply reports whether any rule is for a trace.
func (e *expectations) apply(t *corpus.Trace) bool { return len(e.of(t)) > 0 }

// checkUsed fails on a rule that no step is held to, which would guard nothing in silence.
func (e *expectations) checkUsed(traces []entry) error {
	for _, rule := range e.rules {
		if !slices.ContainsFunc(traces, func(t entry) bool { return rule.isFor(t.id, t.tags) && rule.Step <= t.steps }) {
			return fmt.Errorf("%s: no trace has the tag, id and step that this rule is for; `goldtape list` shows what there is", rule.Origin)
		}
	}
	return nil
}

// unseen lists the rules' tools that no step noted so far offers or calls.
func (e *expectations) unseen() (names []string) {
	for _, rule := range e.rules {
		for _, name := range []string{rule.Tool, rule.Then} {
			if _, seen := e.seen.Load(name); !seen {
				names = lists.Including(names, name)
			}
		}
	}
	return names
}

// noteTools notes which of the rules' tools a step offers or calls.
func (e *expectations) noteTools(golden *corpus.Step, candidate corpus.Request) {
	for _, name := range e.unseen() {
		if slices.ContainsFunc(candidate.Functions(), func(t wire.Tool) bool { return matchID(name, t.Name) }) ||
			slices.ContainsFunc(golden.Output().Calls, func(c corpus.ToolCall) bool { return matchID(name, c.Name) }) {
			e.seen.Store(name, true)
		}
	}
}

// runOf returns a trace as rules see it.
func (e *expectations) runOf(t *corpus.Trace) (run expect.Run) {
	for _, s := range t.Steps {
		run.Steps = append(run.Steps, change.Renamed(s.Output(), e.renames))
		run.Tokens += s.Response.Usage.Input + s.Response.Usage.Output
	}
	return run
}

// broken returns the rules that a finished run breaks.
func (e *expectations) broken(t *corpus.Trace) []brokenRule {
	if !e.apply(t) {
		return nil
	}
	whole := e.runOf(t)
	return e.check(t, func(rule expectation) expect.Run {
		switch {
		case rule.Step == 0:
			return whole
		case rule.Step > len(whole.Steps):
			return expect.Run{Steps: []corpus.Output{{}}} // a step that never came did nothing
		}
		return rule.atStep(whole.Steps[:rule.Step], t.Steps[rule.Step-1].Response.Usage)
	})
}

// atStep is the run for a rule on the last of these steps. What must happen must happen
// there; only the rules on order and number look back.
func (e expectation) atStep(steps []corpus.Output, usage wire.Usage) expect.Run {
	if !slices.Contains([]string{"call_before", "max_repeats", "max_steps"}, e.Kind) {
		steps = steps[len(steps)-1:]
	}
	return expect.Run{Steps: steps, From: len(steps) - 1, Tokens: usage.Input + usage.Output}
}

func (e *expectations) check(t *corpus.Trace, runFor func(expectation) expect.Run) (broken []brokenRule) {
	for i, rule := range e.of(t) {
		if at, miss, is := rule.compiled.Broken(e.comparer, runFor(rule)); is {
			miss.Reason += " (" + rule.Origin + ")"
			if rule.Step > 0 {
				at = min(rule.Step, len(t.Steps)) - 1
			}
			broken = append(broken, brokenRule{i, at + 1, miss})
		}
	}
	return broken
}

// notAmong returns the rules of some that are not among others.
func notAmong(some, others []brokenRule) []brokenRule {
	return slices.DeleteFunc(slices.Clone(some), func(b brokenRule) bool {
		return slices.ContainsFunc(others, func(o brokenRule) bool { return o.rule == b.rule })
	})
}

// namesArgument reports whether a JSONPath leads into one of the rule's args.
func (e expectation) namesArgument(path string) bool {
	return slices.ContainsFunc(jsonx.Members(e.Args), func(m jsonx.Member) bool {
		name := regexp.QuoteMeta(m.Name)
		return regexp.MustCompile(`^\$(\.` + name + `($|[.[])|\[['"]` + name + `['"]\])`).MatchString(path)
	})
}
