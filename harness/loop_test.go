package harness_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("Running a trace on", func() {
	const reads = "tools: {get_*: {effect: read, stubs: [{result: ok}]}}\n"
	var p *project
	rewrite := func(change func(t *corpus.Trace)) {
		t := p.stored("t01")
		change(t)
		_, err := corpus.Open(p.path("golden")).Add(func(yield func(*corpus.Trace, error) bool) { yield(t, nil) }, true)
		Expect(err).NotTo(HaveOccurred())
	}
	offer := func(chat object) { chat["tools"] = append(chat["tools"].([]object), tool("get_customer")) }
	// A tool's name is in a request once for its definition, and once for each call.
	made := func(call standin.Call, tool string) bool {
		return strings.Count(string(call.Raw), `"name":"`+tool+`"`) > 1
	}
	ways := []any{Entry("in a followed turn", harness.CheckOptions{}), Entry("in a whole run", harness.CheckOptions{WholeRuns: true})}

	DescribeTable("gives the agent that is handed the run its own prompt", append(ways, func(o harness.CheckOptions) {
		p = newProject("")
		p.configure(reads + "candidate: {prompt: {triage: prompt.md}}")
		chat := record(1)
		offer(chat)
		p.write("chats.jsonl", string(jsonx.Marshal(chat)))
		Expect(harness.Import([]string{p.path("chats.jsonl")}, harness.ImportOptions{Config: p.path("goldtape.yaml")})).To(HaveField("New", 1))
		rewrite(func(t *corpus.Trace) {
			t.Steps[0].Agent = "triage"
			for i := range t.Steps[1:] {
				s := &t.Steps[i+1]
				s.Agent, s.Request, s.Template, s.Vars = "billing", s.Request.WithPrompt("You are billing."), "", nil
			}
		})
		p.editPrompt()
		p.answer = func(call standin.Call, _ standin.Reply) standin.Reply {
			switch {
			case edited(call) && !made(call, "get_customer"):
				return standin.Calling("get_customer", "{}")
			case !made(call, "get_order"):
				return rightReply(1, 1)
			case !strings.Contains(call.Prompt(), "You are billing."):
				return standin.Reply{Text: "I cannot refund."}
			case !made(call, "issue_refund"):
				return rightReply(1, 2)
			}
			return rightReply(1, 3)
		}
		r := p.check(o)
		Expect(r.Exit).To(BeZero(), r.Summary)
	})...)

	DescribeTable("forces one call, whichever it is", append(ways, func(o harness.CheckOptions) {
		p = newProject(reads)
		p.fill(1, offer)
		rewrite(func(t *corpus.Trace) { t.Steps[0].Request.Params = []byte(`{"tool_choice":"required"}`) })
		p.editPrompt()
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			switch {
			case !edited(call):
				return right
			case strings.Contains(string(call.Raw), `"tool_choice":"required"`):
				return standin.Calling("get_customer", "{}")
			case !made(call, "issue_refund"):
				return rightReply(1, 2)
			}
			return rightReply(1, 3)
		}
		r := p.check(o)
		Expect(r.Exit).To(BeZero(), r.Summary)
	})...)

	DescribeTable("holds an accepted answer right", func(accepted standin.Reply) {
		p = newProject("tools: {get_order: {effect: read}}")
		p.fill(1)
		p.editPrompt()
		p.breaking(1, 2, accepted)
		sameOutcome := func() []result.ForkRun {
			forked, err := harness.Fork(GinkgoT().Context(), harness.ForkOptions{Config: p.path("goldtape.yaml"), Trace: "t01", At: "1", Runs: 1, NoSave: true})
			Expect(err).NotTo(HaveOccurred())
			return forked.Runs
		}
		Expect(p.check(harness.CheckOptions{WholeRuns: true}).Exit).To(Equal(harness.ExitRegressed))
		Expect(sameOutcome()).NotTo(ContainElement(HaveField("SameOutcome", true)))

		Expect(p.check(defaults).Exit).To(Equal(harness.ExitRegressed))
		p.approve(harness.ApproveOptions{All: true, Also: true})
		Expect(p.check(harness.CheckOptions{WholeRuns: true}).Exit).To(BeZero())
		Expect(sameOutcome()).To(ConsistOf(HaveField("SameOutcome", true)))

		p.breaking(1, 2, refund(1, "900"))
		Expect(p.check(harness.CheckOptions{WholeRuns: true}).Exit).To(Equal(harness.ExitRegressed))
	},
		Entry("that writes", refund(1, "21")),
		Entry("that ends the turn", standin.Reply{Text: "Which card should I use?"}),
	)
})
