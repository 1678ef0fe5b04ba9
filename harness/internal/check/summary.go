package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// summarize says in one sentence why a run, which asked so many steps, has its verdict.
func summarize(r *result.Result, asked int) string {
	waived := 0
	for _, t := range r.Traces {
		for _, s := range t.Steps {
			if s.Waived != "" {
				waived++
			}
		}
	}
	summary := cause(r, asked)
	if waived > 0 && r.Exit == result.ExitPass {
		summary = fmt.Sprintf("Passed with %s waived, in a run of %s.", plain.Count(waived, "failing step"), plain.Count(len(r.Traces), "trace"))
	} else if waived > 0 {
		summary = fmt.Sprintf("%s (with %s waived).", strings.TrimSuffix(summary, "."), plain.Count(waived, "other step"))
	}
	if r.NoControl {
		return "With no control: " + summary
	}
	return summary
}

func cause(r *result.Result, asked int) string {
	var steps, found, traces int
	// commonest is the evidence that most steps have, which is the reason if the run was stopped.
	var commonest string
	times := map[string]int{}
	for _, t := range r.Traces {
		before := found
		for _, s := range t.Steps {
			if s.Verdict == r.Verdict && s.Exit == r.Exit && s.Finding != nil {
				found++
				times[s.Finding.Evidence]++
				if times[s.Finding.Evidence] > times[commonest] {
					commonest = s.Finding.Evidence
				}
			}
		}
		steps += len(t.Steps)
		traces += min(1, found-before)
	}
	some := fmt.Sprintf("%d of %s", found, plain.Count(steps, "step"))
	limit := slices.IndexFunc(r.Policy, func(p result.PolicyResult) bool { return p.Exit == r.Exit })
	switch {
	case r.Exit != result.ExitPass && found == 0 && limit >= 0 && (r.Corpus == nil || r.Corpus.Exit != r.Exit):
		return fmt.Sprintf("The run does not pass %s: %s.", r.Policy[limit].Rule, r.Policy[limit].Evidence)
	case r.Verdict == result.Unchanged && asked == 0:
		return fmt.Sprintf("No request changed in %s, so no model was called.", plain.Count(len(r.Traces), "trace"))
	case r.Verdict == result.Unchecked, r.Exit >= result.ExitError && found > 0:
		return fmt.Sprintf("%s could not be judged: %s.", some, strings.TrimSuffix(commonest, "."))
	case r.Exit == result.ExitPass && r.Verdict == result.Changed:
		return fmt.Sprintf("No regression in %s of %s; %d changed, with the same outcome.", plain.Count(asked, "step"), plain.Count(len(r.Traces), "trace"), found)
	case r.Exit == result.ExitPass:
		return fmt.Sprintf("No regression in %s of %s.", plain.Count(asked, "step"), plain.Count(len(r.Traces), "trace"))
	case found == 0 && r.Verdict == result.Regressed:
		return "The corpus as a whole regressed: " + r.Corpus.Evidence + "."
	case found == 0:
		return "The run proves nothing: " + strings.TrimSuffix(r.Corpus.Evidence, ".") + "."
	case r.Verdict == result.Drift:
		return fmt.Sprintf("%s drifted, in %s.", some, plain.Count(traces, "trace"))
	}
	return fmt.Sprintf("%s %s, in %s.", some, r.Verdict, plain.Count(traces, "trace"))
}
