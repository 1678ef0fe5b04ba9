package scorers_test

import (
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

var _ = Describe("expectations", func() {
	// run reads "name{json}" as a call, calls joined by " & " as one step, and all else as a reply.
	run := func(steps ...string) (r scorers.Run) {
		for _, step := range steps {
			out := corpus.Output{Text: step}
			if strings.Index(step, "{") > 0 {
				out.Text = ""
				for call := range strings.SplitSeq(step, " & ") {
					name, arguments, _ := strings.Cut(call, "{")
					out.Calls = append(out.Calls, corpus.ToolCall{Name: name, Arguments: "{" + arguments})
				}
			}
			r.Steps = append(r.Steps, out)
		}
		return r
	}
	open := func(r scorers.Run) scorers.Run { r.Open = true; return r }
	from := func(n int, r scorers.Run) scorers.Run { r.From = n; return r }
	get, pay := scorers.CallPattern{Tool: "get*"}, scorers.CallPattern{Tool: "pay"}
	pay20 := scorers.CallPattern{Tool: "pay", Args: []byte(`{"sum":{"usd":20}}`)}
	const met = -1

	DescribeTable("name the step that breaks them",
		func(e scorers.Expectation, r scorers.Run, want int) {
			comparer, err := scorers.New(scorers.Options{})
			Expect(err).NotTo(HaveOccurred())
			step, miss, broken := comparer.Breaks(e, r)
			Expect(broken).To(Equal(want != met))
			if broken {
				Expect(step).To(Equal(want))
				Expect(miss).To(And(HaveField("Aspect", scorers.Expected), HaveField("Rule", Not(BeEmpty())), HaveField("Path", Not(BeEmpty()))))
			}
		},
		Entry("a call that was made", scorers.MustCall(get), run("get_order{}", "Done."), met),
		Entry("a call that was not", scorers.MustCall(pay), run("get_order{}", "Done."), 1),
		Entry("a call that may still come", scorers.MustCall(pay), open(run("get_order{}")), met),
		Entry("a call with more arguments", scorers.MustCall(pay20), run(`pay{"to":1,"sum":{"usd":20.0,"x":1}}`), met),
		Entry("a call with other arguments", scorers.MustCall(pay20), run(`pay{"sum":{"usd":200}}`), 0),
		Entry("a forbidden call", scorers.MustNotCall(pay), open(run("get{}", "get{} & pay{}", "get{}")), 1),
		Entry("a forbidden call in the history", scorers.MustNotCall(pay), from(1, run("pay{}", "Done.")), met),
		Entry("calls in order", scorers.CallBefore(get, pay), from(1, run("get{}", "pay{}")), met),
		Entry("calls out of order", scorers.CallBefore(get, pay), run("pay{}", "get{}"), 0),
		Entry("calls made together", scorers.CallBefore(get, pay), run("get{} & pay{}"), 0),
		Entry("repeats with other arguments", scorers.MaxRepeats(1), run(`get{"a":1}`, `get{"a":2}`), met),
		Entry("a loop", scorers.MaxRepeats(2), run(`get{"a":1}`, "pay{}", `get{"a":1.0} & get{"a": 1}`), 2),
		Entry("text in any reply and case", scorers.Contains("refund"), run("A Refund is due.", "Bye."), met),
		Entry("text that is missing", scorers.Contains("refund"), run("No.", "Bye."), 1),
		Entry("an expression", scorers.Matches(regexp.MustCompile(`R-\d+`)), run("It is R-x."), 0),
		Entry("a last reply that meets a schema", scorers.MeetsSchema([]byte(`{"required":["a"]}`)), run("Hi.", `{"a":1}`), met),
		Entry("one that is not JSON", scorers.MeetsSchema([]byte(`{}`)), run("Hi."), 0),
		Entry("just enough steps", scorers.MaxSteps(2), run("get{}", "Done."), met),
		Entry("a step too many", scorers.MaxSteps(2), run("get{}", "get{}", "get{}", "Done."), 2),
		Entry("a call that needs a step too many", scorers.MaxSteps(2), open(run("get{}", "get{}")), 1),
		Entry("too many tokens", scorers.MaxTokens(9), scorers.Run{Steps: run("Hi.").Steps, Tokens: 10}, 0),
	)
})
