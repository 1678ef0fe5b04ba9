package expect_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/expect"
	"github.com/goldtape/goldtape/scorers"
)

func TestExpect(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "expect")
}

var _ = Describe("rules", func() {
	// run reads "name{json}" as a call, calls joined by " & " as one step, and all else as a reply.
	run := func(steps ...string) (r expect.Run) {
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
	open := func(r expect.Run) expect.Run { r.Open = true; return r }
	from := func(n int, r expect.Run) expect.Run { r.From = n; return r }
	get, pay := expect.CallPattern{Tool: "get*"}, expect.CallPattern{Tool: "pay"}
	pay20 := expect.CallPattern{Tool: "pay", Args: []byte(`{"sum":{"usd":20}}`)}
	const met = -1

	DescribeTable("name the step that breaks them",
		func(e expect.Rule, r expect.Run, want int) {
			comparer, err := scorers.New(scorers.Options{})
			Expect(err).NotTo(HaveOccurred())
			step, miss, broken := e.Broken(comparer, r)
			Expect(broken).To(Equal(want != met))
			if broken {
				Expect(step).To(Equal(want))
				Expect(miss).To(And(HaveField("Aspect", scorers.Expected), HaveField("Rule", Not(BeEmpty())), HaveField("Path", Not(BeEmpty()))))
			}
		},
		Entry("a call that was made", expect.MustCall(get), run("get_order{}", "Done."), met),
		Entry("a call that was not", expect.MustCall(pay), run("get_order{}", "Done."), 1),
		Entry("a call that may still come", expect.MustCall(pay), open(run("get_order{}")), met),
		Entry("a call with more arguments", expect.MustCall(pay20), run(`pay{"to":1,"sum":{"usd":20.0,"x":1}}`), met),
		Entry("a call with other arguments", expect.MustCall(pay20), run(`pay{"sum":{"usd":200}}`), 0),
		Entry("a forbidden call", expect.MustNotCall(pay), open(run("get{}", "get{} & pay{}", "get{}")), 1),
		Entry("a forbidden call in the history", expect.MustNotCall(pay), from(1, run("pay{}", "Done.")), met),
		Entry("calls in order", expect.CallBefore(get, pay), from(1, run("get{}", "pay{}")), met),
		Entry("calls out of order", expect.CallBefore(get, pay), run("pay{}", "get{}"), 0),
		Entry("calls made together", expect.CallBefore(get, pay), run("get{} & pay{}"), 0),
		Entry("repeats with other arguments", expect.MaxRepeats(1), run(`get{"a":1}`, `get{"a":2}`), met),
		Entry("a loop", expect.MaxRepeats(2), run(`get{"a":1}`, "pay{}", `get{"a":1.0} & get{"a": 1}`), 2),
		Entry("text in any reply and case", expect.Contains("refund"), run("A Refund is due.", "Bye."), met),
		Entry("text that is missing", expect.Contains("refund"), run("No.", "Bye."), 1),
		Entry("an expression", expect.Matches(regexp.MustCompile(`R-\d+`)), run("It is R-x."), 0),
		Entry("a last reply that meets a schema", expect.MeetsSchema([]byte(`{"required":["a"]}`)), run("Hi.", `{"a":1}`), met),
		Entry("one that breaks it", expect.MeetsSchema([]byte(`{"required":["a"]}`)), run(`{"a":1}`, `{"b":1}`), 1),
		Entry("one that is not JSON", expect.MeetsSchema([]byte(`{}`)), run("Hi."), 0),
		Entry("just enough steps", expect.MaxSteps(2), run("get{}", "Done."), met),
		Entry("a step too many", expect.MaxSteps(2), run("get{}", "get{}", "get{}", "Done."), 2),
		Entry("a call that needs a step too many", expect.MaxSteps(2), open(run("get{}", "get{}")), 1),
		Entry("too many tokens", expect.MaxTokens(9), expect.Run{Steps: run("Hi.").Steps, Tokens: 10}, 0),
	)
})
