package matchers_test

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/matchers"
)

func TestMatchers(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "matchers")
}

// run is a made-up result with that exit status, whose only step has that verdict and status.
func run(exit int, verdict harness.Verdict, stepExit int) *harness.Result {
	finding := &result.Finding{Evidence: "the evidence", Misses: []result.Miss{{Path: "refund $.amount", Golden: "48", Candidate: "4800"}}}
	return &harness.Result{Exit: exit, Summary: "the summary", Traces: []result.TraceResult{{
		ID: "t", Verdict: verdict, Exit: stepExit, Steps: []result.StepResult{{Step: 1, Verdict: verdict, Exit: stepExit, Finding: finding}},
	}}}
}

// complaints returns the failure messages of To and of NotTo, each empty if it held.
func complaints(actual any, m OmegaMatcher) (to, notTo string) {
	NewGomega(func(message string, _ ...int) { to = message }).Expect(actual).To(m)
	NewGomega(func(message string, _ ...int) { notTo = message }).Expect(actual).NotTo(m)
	return to, notTo
}

var _ = DescribeTable("an assertion and its negation",
	func(r *harness.Result, m OmegaMatcher, holds, negationHolds bool) {
		to, notTo := complaints(r, m)
		Expect([]bool{to == "", notTo == ""}).To(Equal([]bool{holds, negationHolds}))
		Expect([]string{to, notTo}).To(HaveEach(Or(BeEmpty(), ContainSubstring("the summary"))))
	},
	Entry("on a pass", run(0, harness.Noise, 0), matchers.PassTheGate(), true, false),
	Entry("on a regression", run(1, harness.Regressed, 1), matchers.PassTheGate(), false, true),
	Entry("on a warning under --strict", run(1, harness.Shifted, 1), matchers.PassTheGate(), false, true),
	Entry("on an error", run(2, harness.Error, 2), matchers.PassTheGate(), false, false),
	Entry("on an inconclusive run", run(3, harness.Inconclusive, 3), matchers.PassTheGate(), false, false),

	Entry("on a regressed step", run(1, harness.Regressed, 1), matchers.HaveRegressedAt("t", 1), true, false),
	Entry("on one that does not fail the run", run(0, harness.Regressed, 0), matchers.HaveRegressedAt("t", 1), true, false),
	Entry("on a sound step of a failing run", run(1, harness.Unchanged, 0), matchers.HaveRegressedAt("t", 1), false, true),
	Entry("on a step in error of a failing run", run(1, harness.Error, 2), matchers.HaveRegressedAt("t", 1), false, false),
	Entry("on a step that may go unchecked", run(0, harness.Unchecked, 0), matchers.HaveRegressedAt("t", 1), false, false),
	Entry("on a step of an inconclusive run", run(3, harness.Flaky, 0), matchers.HaveRegressedAt("t", 1), false, false),
	Entry("on a mistyped id", run(0, harness.Unchanged, 0), matchers.HaveRegressedAt("tt", 1), false, false),
	Entry("on a step past the last", run(0, harness.Unchanged, 0), matchers.HaveRegressedAt("t", 2), false, false),
)

var _ = Describe("PassTheGate", func() {
	It("fails with the report and its diff", func() {
		to, _ := complaints(run(1, harness.Regressed, 1), matchers.PassTheGate())
		Expect(to).To(MatchRegexp(`(?s)^Expected the run to pass the gate\n.*t step 1: regressed.*- golden: +48\n.*\+ candidate: 4800\n`))
	})

	It("refuses what is not a result, either way", func() {
		for _, actual := range []any{nil, (*harness.Result)(nil), harness.Result{}, 0} {
			to, notTo := complaints(actual, matchers.PassTheGate())
			Expect([]string{to, notTo}).To(HaveEach(ContainSubstring("expected a *harness.Result")))
		}
	})
})

var _ = It("keeps Gomega out of the goldtape binary", func() {
	out, err := exec.Command("go", "list", "-deps", "../cmd/goldtape").Output()
	Expect(err).NotTo(HaveOccurred())
	Expect(strings.Fields(string(out))).To(And(ContainElement(HaveSuffix("/reporters")), Not(ContainElement(HavePrefix("github.com/onsi/")))))
})
