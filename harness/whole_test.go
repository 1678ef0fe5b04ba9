package harness_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("Check of whole runs", func() {
	var p *project
	whole := harness.CheckOptions{WholeRuns: true}
	BeforeEach(func() {
		p = newProject("tools: {get_order: {effect: read}}")
		p.fill(3)
	})

	It("costs nothing when no request changed", func() {
		Expect(p.check(whole).Spent.Calls).To(BeZero())
	})

	It("takes the trace as the unit, and names the wrong write", func() {
		p.editPrompt()
		p.breaking(2, 2, refund(2, "2000"))
		r := p.check(whole)
		Expect(judged(r, harness.Regressed)).To(Equal([]string{"t02/3"}))
		Expect(r.Corpus.Guarded).To(Equal(result.Tally{Samples: 3}))
		Expect(r.Traces[1].Steps[2].Finding.Misses[0]).To(And(HaveField("Path", "issue_refund $.amount"), HaveField("Candidate", "2000")))
		Expect(p.check(harness.CheckOptions{WholeRuns: true, Samples: r.Journal}).Traces).To(Equal(r.Traces))
	})

	It("forgives another path to the same outcome", func() {
		p.editPrompt()
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if edited(call) {
				return rightReply(orderOf(call), call.Step()+1) // no look-up
			}
			return right
		}
		Expect(p.check(whole).Verdict).To(Equal(harness.Unchanged))
	})

	It("counts the judge's calls that match a tool call to the tape", func() {
		judge := standin.Start(func(standin.Call) standin.Reply { return standin.Reply{Text: `{"match": true, "reason": "alike"}`} })
		DeferCleanup(judge.Close)
		p := newProject(fmt.Sprintf("tools: {search: {effect: read, args: {$.query: judge}}}\njudge: {model: j, provider: {base_url: %q}}", judge.BaseURL()))
		p.write("run.jsonl", `{"id":"t","model":"m","messages":[{"role":"system","content":"Be kind."},{"role":"user","content":"Can I return it?"},`+
			`{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"search","arguments":"{\"query\":\"return policy\"}"}}]},`+
			`{"role":"tool","tool_call_id":"c","content":"30 days"},{"role":"assistant","content":"Yes."}]}`)
		Expect(harness.Import([]string{p.path("run.jsonl")}, harness.ImportOptions{Config: p.path("goldtape.yaml")})).To(HaveField("New", 1))
		p.write("prompt.md", "Be brief.")
		p.answer = func(call standin.Call, _ standin.Reply) standin.Reply {
			if call.Step() == 1 {
				return standin.Calling("search", `{"query":"rules for sending goods back"}`)
			}
			return standin.Reply{Text: "Yes."}
		}
		r := p.check(whole)
		Expect(judge.Calls()).NotTo(BeEmpty())
		Expect(r.Spent.Calls).To(Equal(len(p.server.Calls()) + len(judge.Calls())))
	})

	It("is inconclusive, with a stub, when the runs leave the tape at a read", func() {
		p.editPrompt()
		p.breaking(1, 1, standin.Calling("get_order", `{"id":77}`))
		Expect(p.check(whole)).To(And(HaveField("Exit", harness.ExitInconclusive), HaveField("Summary", ContainSubstring("stubs"))))
	})
})

var _ = It("fails a reply that reliably leaves out what the baseline always says", func() {
	p := newProject("")
	p.write("omits.sh", `echo '{"match":false,"fault":"omission","reason":"no amount"}'`)
	p.write("goldtape.yaml", fmt.Sprintf("version: 1\nprovider: {base_url: %q}\ncandidate: {prompt: prompt.md}\ntext: {scorer: exec, command: [sh, omits.sh]}\n", p.server.BaseURL()))
	p.fill(2)
	p.editPrompt()
	p.breaking(2, 3, standin.Reply{Text: "Done."})
	Expect(p.check(defaults).Traces[1].Steps[2]).To(And(HaveField("Verdict", harness.Regressed), HaveField("Finding.Aspect", "omission")))
})
