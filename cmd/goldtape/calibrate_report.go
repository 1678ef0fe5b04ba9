package main

import (
	"fmt"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) printCalibration(r calibrated, accepting bool) {
	if !accepting {
		a.printUnsteady(r.Steps)
	}
	a.say("%s", r.Summary)
	if r.Baseline.Samples > 0 {
		a.say("The baseline matched %s.", matched(r.Baseline))
	}
	if r.YAML != "" {
		a.say("\nProposed for the config; where it has one of these keys already, merge them:\n\n%s", r.YAML)
		a.say("\nWith the lines that are not commented out, the same samples match %s.", matched(r.Proposed))
	}
	accepted := 0
	for _, answer := range r.Answers {
		if a.printFurther(answer, r.Runs); answer.Accepted {
			accepted++
		}
	}
	if accepting {
		a.say("\nAnswers written into the goldens: %d.", accepted)
	}
	if len(r.AcceptCommands) > 0 {
		a.say("\nTo accept answers (\"all\" leaves out those with a warning):\n  %s", strings.Join(r.AcceptCommands, "\n  "))
	}
	a.say("")
	for _, note := range r.Notes {
		a.say("Note: %s", plain.Line(note))
	}
	if r.Problem != "" {
		a.say("Incomplete: %s", plain.Line(r.Problem))
	}
	a.say("%d calls, %d saved samples, %d tokens in and %d out; seed %d.", r.Spent.Calls, r.Spent.Reused, r.Spent.InputTokens, r.Spent.OutputTokens, r.Seed)
	if r.Journal != "" {
		a.say("Samples: %s", plain.Line(r.Journal))
	}
}

func matched(t result.Tally) string {
	hits := t.Samples - t.Misses
	return fmt.Sprintf("%d of %d times (%d%%)", hits, t.Samples, 100*hits/max(1, t.Samples))
}

// printUnsteady gives each problem once, since a spent budget is the same at every step.
func (a *app) printUnsteady(steps []result.CalibratedStep) {
	told := map[string]bool{}
	for _, s := range steps {
		switch {
		case s.Problem != "" && !told[s.Problem]:
			told[s.Problem] = true
			a.say("%s step %d: %s: %s", plain.Line(s.Trace), s.Step, s.Verdict, plain.Line(s.Problem))
		case s.Problem == "" && s.Baseline.Misses > 0:
			a.say("%s step %d: %s, missed %d of %d", plain.Line(s.Trace), s.Step, s.Verdict, s.Baseline.Misses, s.Baseline.Samples)
			for _, field := range s.Fields {
				a.say("  %3d  %s", field.Misses, plain.Line(field.Path))
			}
		}
	}
}

// printFurther cuts nothing, since the user approves what it shows.
func (a *app) printFurther(answer result.ProposedAnswer, runs int) {
	state := "Further answer"
	if answer.Accepted {
		state = "Accepted"
	}
	a.say("\n%s %s, given %d of %d times", state, plain.Line(answer.Name), answer.Times, runs)
	show := func(label string, shown result.Answer) {
		if shown.Text != "" || len(shown.ToolCalls) == 0 {
			a.say("%s", plain.Block(shown.Text, label))
		}
		for _, call := range shown.ToolCalls {
			a.say("%s%s", label, plain.Line(call.Name+" "+string(call.Arguments)))
		}
	}
	show("  golden | ", answer.Golden)
	show("  sample | ", answer.Answer)
	if answer.Warning != "" {
		a.say("  WARNING: %s", plain.Line(answer.Warning))
	}
}
