package reporters_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/reporters"
)

func suiteOutput(r *result.Result) string {
	GinkgoHelper()
	var all junit.Testsuites
	Expect(xml.Unmarshal([]byte(report(reporters.JUnit, r)), &all)).To(Succeed())
	return all.Suites[0].SystemOut.Data
}

func markdownText(r *result.Result) string {
	_, prose, code := rendered(r)
	return prose + code
}

// pageText is the text in what the page's script draws at the top.
func pageText(r *result.Result) string {
	GinkgoHelper()
	_, blocks := parsed(pageOf(result.View{Result: r}))
	var index struct{ Run any }
	Expect(json.Unmarshal([]byte(blocks["index"]), &index)).To(Succeed())
	return fmt.Sprint(index.Run)
}

var _ = DescribeTableSubtree("a pull request's report",
	func(text func(*result.Result) string) {
		It("says whose goldens and settings the run used", func() {
			r := pullRequest()
			Expect(text(r)).To(ContainSubstring("2 settings and 2 goldens. The run used the change's own"))
			r.Base.Trusted = true
			Expect(text(r)).To(ContainSubstring("The run used the base's"))
			r.Base.Edits = nil
			Expect(text(r)).NotTo(ContainSubstring("its own gate"))
		})

		It("does not let 5,000 goldens or tolerances hide a provider's address", func() {
			r := pullRequest()
			for i := range 5000 {
				r.Base.Edits = append(r.Base.Edits,
					result.GateEdit{Kind: "golden", Name: fmt.Sprint("golden/", i), Change: "changed"},
					result.GateEdit{Kind: "tolerance", Name: fmt.Sprint("tools.", i), Change: "added"})
			}
			r.Base.Edits = append(r.Base.Edits, result.GateEdit{Kind: "provider", Name: "provider.base_url", Change: "changed"})
			got := text(r)
			Expect(got).To(MatchRegexp(`(?s)provider\.base_url.*gate\.false_alarm.*tools\.0.*golden/0`))
			Expect(got).To(And(ContainSubstring("5,002 goldens"), ContainSubstring("and 4,997 more (golden): changed"), ContainSubstring("and 4,991 more (tolerance)")))
			Expect(len(got)).To(BeNumerically("<", 4000))
		})

		It("shows the policy, the cause and the cost", func() {
			Expect(text(pullRequest())).To(And(ContainSubstring("grew by 80%"), ContainSubstring("prompts/system.md"), ContainSubstring("Amounts are in cents."), ContainSubstring("cost 0.0305")))
		})

		It("gives a command exactly", func() {
			r := pullRequest()
			r.Approvals[0].Command = `gh run download 7 -n a && goldtape approve 'it'\''s <b>  ]]> @x ` + "```" + ` 返金:1' ` + strings.Repeat("t:1 ", 500) + "--from d"
			Expect(text(r)).To(ContainSubstring(r.Approvals[0].Command))
		})

		DescribeTable("leaves out a command that it would have to alter",
			func(command string) {
				r := pullRequest()
				r.Approvals[0].Command = command
				Expect(text(r)).To(And(ContainSubstring("cannot be shown"), ContainSubstring("goldtape approve"), Not(ContainSubstring("odd"))))
			},
			Entry("with a line break", "goldtape approve 'odd\n:1'"),
			Entry("with an escape", "goldtape approve 'odd\x1b[2K:1'"),
			Entry("with a workflow command", "goldtape approve '##[error]odd:1'"),
			Entry("that starts as one", " ::odd"),
			Entry("that starts as a fence", "``` odd"),
			Entry("too long to paste", "goldtape approve"+strings.Repeat(" odd:1", 1000)),
		)
	},
	Entry("in the terminal", func(r *result.Result) string { return report(terminal, r) }),
	Entry("in JUnit", suiteOutput),
	Entry("in markdown", markdownText),
	Entry("in HTML", pageText),
)

var _ = Describe("JUnit, for a pull request", func() {
	It("has a case for each limit, which fails by its exit status", func() {
		r := pullRequest()
		r.Policy = append(r.Policy, result.PolicyResult{Rule: "open", Verdict: result.Inconclusive, Exit: 3}, result.PolicyResult{Rule: "allowed", Verdict: result.Regressed})
		cases := testCases(r)
		Expect(cases["gate.tokens"]).To(And(HaveField("Classname", "goldtape.policy"), HaveField("Failure.Message", "output tokens grew by 80%")))
		Expect(cases["open"].Error.Type).To(Equal("inconclusive"))
		Expect(cases["allowed"]).To(And(HaveField("Name", "allowed"), HaveField("Failure", BeNil()), HaveField("Error", BeNil())))
	})

	It("skips a waived step, with its reason and its diff", func() {
		c := testCases(pullRequest())["delay"]
		Expect(c.Failure).To(BeNil())
		Expect(c.Skipped.Message).To(ContainSubstring("the carrier is changing"))
		Expect(c.Skipped.Data).To(ContainSubstring("+ candidate: It takes 30 days."))
	})

	It("fails a trace of which only another step is waived", func() {
		r := pullRequest()
		r.Traces = []result.TraceResult{trace("both", r.Traces[2].Steps[0], wrongAmount(2))}
		c := testCases(r)["both"]
		Expect(c.Skipped).To(BeNil())
		Expect(c.Failure.Message).To(HavePrefix("regressed at step 2"))
		Expect(c.Failure.Data).To(ContainSubstring("the carrier is changing"))
	})
})
