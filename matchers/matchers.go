// Package matchers holds Gomega matchers for a *harness.Result. It imports harness and
// reporters. Nothing in the goldtape binary may import it, since it brings Gomega.
//
// A run that ended in an error, or could not decide, is neither a pass nor a regression.
// It fails an assertion whether that is made with To or with NotTo.
package matchers

import (
	"fmt"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/reporters"
)

// PassTheGate matches a result with exit status 0. Its negation holds only for status 1.
//
//	Expect(harness.Check(ctx, options)).To(matchers.PassTheGate())
func PassTheGate() types.GomegaMatcher {
	return matcher{"the run", "pass the gate", func(r *harness.Result) (bool, error) {
		return r.Exit == harness.ExitPass, undecided(r)
	}}
}

// HaveRegressedAt matches a result in which a step of a trace, counted from 1, has the
// verdict regressed, waived or not. Its negation holds only if the step was judged and
// the run was decided.
func HaveRegressedAt(trace string, step int) types.GomegaMatcher {
	place := fmt.Sprintf("step %d of %q", step, trace)
	return matcher{place, "have regressed", func(r *harness.Result) (bool, error) {
		switch verdict := verdictAt(r, trace, step); verdict {
		case harness.Regressed:
			return true, nil
		case "":
			return false, fmt.Errorf("the run has no %s; check the id, the number and the run's filter", place)
		case harness.Error, harness.Inconclusive, harness.Unchecked:
			return false, fmt.Errorf("%s was not judged: its verdict is %s", place, verdict)
		}
		return false, undecided(r)
	}}
}

func verdictAt(r *harness.Result, trace string, step int) harness.Verdict {
	for _, t := range r.Traces {
		for _, s := range t.Steps {
			if t.ID == trace && s.Step == step {
				return s.Verdict
			}
		}
	}
	return ""
}

func undecided(r *harness.Result) error {
	if r.Exit == harness.ExitPass || r.Exit == harness.ExitRegressed {
		return nil
	}
	return fmt.Errorf("the run has exit status %d, which is neither a pass nor a regression", r.Exit)
}

// A matcher's holds returns an error where neither the claim nor its negation is known.
type matcher struct {
	subject, claim string
	holds          func(*harness.Result) (bool, error)
}

func (m matcher) Match(actual any) (bool, error) {
	r, _ := actual.(*harness.Result)
	if r == nil {
		return false, fmt.Errorf("expected a *harness.Result that is not nil, as Check and Compare return, but got %T", actual)
	}
	holds, err := m.holds(r)
	if err != nil {
		return false, fmt.Errorf("%w\n\n%s", err, report(r))
	}
	return holds, nil
}

func (m matcher) FailureMessage(actual any) string {
	return fmt.Sprintf("Expected %s to %s\n\n%s", m.subject, m.claim, report(actual))
}

func (m matcher) NegatedFailureMessage(actual any) string {
	return fmt.Sprintf("Expected %s not to %s\n\n%s", m.subject, m.claim, report(actual))
}

func report(actual any) string {
	var text strings.Builder
	if r, _ := actual.(*harness.Result); r != nil {
		_ = reporters.Terminal(&text, r, false) // a Builder never fails
	}
	return text.String()
}
