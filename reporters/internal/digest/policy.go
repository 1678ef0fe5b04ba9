package digest

import (
	"cmp"
	"slices"

	"github.com/goldtape/goldtape/harness"
)

// gravity is lowest for the exit status that outranks the others.
func gravity(exit int) int {
	return slices.Index([]int{harness.ExitRegressed, harness.ExitError, harness.ExitInconclusive, harness.ExitPass}, exit)
}

// Limits returns the verdicts of the policy's limits, gravest first.
func Limits(r *harness.Result) []harness.PolicyResult {
	return slices.SortedStableFunc(slices.Values(r.Policy), func(a, b harness.PolicyResult) int {
		return cmp.Compare(gravity(a.Exit), gravity(b.Exit))
	})
}

// Limit words one of them.
func Limit(p harness.PolicyResult, name, prose Escape) string {
	return name(p.Rule) + ": " + Outcome(p.Exit) + ", " + prose(p.Evidence)
}
