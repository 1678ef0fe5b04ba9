package console

import (
	"fmt"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// Calibrated prints the noise and the proposals. After --accept it leaves out the steps.
// The commands accept all the answers with no warning, and then each of the others.
func (c *Console) Calibrated(r *result.Calibration, commands []string, accepting bool) {
	if r.Exit == result.ExitError {
		c.Warn("goldtape: %s", r.Problem)
	}
	if c.JSON(struct {
		*result.Calibration `json:",inline"`
		Commands            []string `json:"accept_commands"`
	}{r, commands}) {
		return
	}
	if !accepting {
		c.printClaims(r.Steps)
		c.printUnsteady(r.Steps)
	}
	c.Say("%s", r.Summary)
	if r.Baseline.Samples > 0 {
		c.Say("The baseline matched %s.", matched(r.Baseline))
	}
	if r.YAML != "" {
		c.Say("\nProposed for the config; where it has one of these keys already, merge them:\n\n%s", r.YAML)
		c.Say("\nWith the lines that are not commented out, the same samples match %s.", matched(r.Proposed))
	}
	accepted := 0
	for _, answer := range r.Answers {
		c.printFurther(answer, r.Runs)
		if answer.Accepted {
			accepted++
		}
	}
	if accepting {
		c.Say("\nAnswers written into the goldens: %d.", accepted)
	}
	if len(commands) > 0 {
		c.Say("\nTo accept answers (\"all\" leaves out those with a warning):\n  %s", strings.Join(commands, "\n  "))
	}
	c.Say("")
	for _, note := range r.Notes {
		c.Say("Note: %s", plain.Line(note))
	}
	if r.Problem != "" {
		c.Say("Incomplete: %s", plain.Line(r.Problem))
	}
	c.Say("%d calls, %d saved samples, %d tokens in and %d out; seed %d.", r.Spent.Calls, r.Spent.Reused, r.Spent.InputTokens, r.Spent.OutputTokens, r.Seed)
	if r.Journal != "" {
		c.Say("Samples: %s", plain.Line(r.Journal))
	}
}

func matched(t result.Tally) string {
	hits := t.Samples - t.Misses
	return fmt.Sprintf("%d of %d times (%d%%)", hits, t.Samples, 100*hits/max(1, t.Samples))
}

// printUnsteady gives each problem once, since a spent budget is the same at every step.
func (c *Console) printUnsteady(steps []result.CalibratedStep) {
	told := map[string]bool{}
	for _, s := range steps {
		switch {
		case s.Problem != "" && !told[s.Problem]:
			told[s.Problem] = true
			c.Say("%s step %d: %s: %s", plain.Line(s.Trace), s.Step, s.Verdict, plain.Line(s.Problem))
		case s.Problem == "" && s.Baseline.Misses > 0:
			c.Say("%s step %d: %s, missed %d of %d", plain.Line(s.Trace), s.Step, s.Verdict, s.Baseline.Misses, s.Baseline.Samples)
			for _, field := range s.Fields {
				c.Say("  %3d  %s", field.Misses, plain.Line(field.Path))
			}
		}
	}
}

// printFurther cuts nothing, since the user approves what it shows.
func (c *Console) printFurther(answer result.ProposedAnswer, runs int) {
	state := "Further answer"
	if answer.Accepted {
		state = "Accepted"
	}
	c.Say("\n%s %s, given %d of %d times", state, plain.Line(answer.Name), answer.Times, runs)
	show := func(label string, shown result.Answer) {
		if shown.Text != "" || len(shown.ToolCalls) == 0 {
			c.Say("%s", plain.Block(shown.Text, label))
		}
		for _, call := range shown.ToolCalls {
			c.Say("%s%s", label, plain.Line(callText(call)))
		}
	}
	show("  golden | ", answer.Golden)
	show("  sample | ", answer.Answer)
	if answer.Warning != "" {
		c.Say("  WARNING: %s", plain.Line(answer.Warning))
	}
}

// printClaims lists what each step's text is held to.
func (c *Console) printClaims(steps []result.CalibratedStep) {
	listed := false
	for _, s := range steps {
		if len(s.Claims) == 0 && s.Unguarded == "" {
			continue
		}
		listed = true
		c.Say("%s step %d:", plain.Line(s.Trace), s.Step)
		for _, claim := range s.Claims {
			c.Say("  %s", plain.Line(claim))
		}
		if s.Unguarded != "" {
			c.Say("  unguarded: %s; set judge.model, or add a claim", s.Unguarded)
		}
	}
	if listed {
		c.Say("To correct a claim, add to the config: claims: [{trace: ID, step: N, drop: CLAIM, add: TEXT}]\n")
	}
}
