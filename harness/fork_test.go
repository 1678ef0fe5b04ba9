package harness_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

func (p *project) tryFork(o harness.ForkOptions) (*result.Forked, error) {
	o.Config, o.Runs = p.path("goldtape.yaml"), max(o.Runs, 1)
	if o.Trace == "" {
		o.Trace = "t01"
	}
	return harness.Fork(GinkgoT().Context(), o)
}

func (p *project) fork(o harness.ForkOptions) *result.Forked {
	GinkgoHelper()
	forked, err := p.tryFork(o)
	Expect(err).NotTo(HaveOccurred())
	return forked
}

func overriding(call, value string) []harness.Override {
	return []harness.Override{{Call: call, Value: jsontext.Value(value)}}
}

func sourcesOf(t *corpus.Trace) (all []string) {
	for _, s := range t.Steps {
		all = append(all, s.Sources...)
	}
	return all
}

// toldIn lists the tool results in a request.
func toldIn(call standin.Call) (told []string) {
	for _, m := range call.Messages {
		for _, result := range call.API.Read(m).Results {
			told = append(told, result.Content)
		}
	}
	return told
}

var _ = Describe("Fork without the agent", func() {
	const (
		reads = "tools:\n  get_*: {effect: read}\n"
		order = `{"id":12345678901234567890,"tier":"<basic>","total":20.10}`
	)
	var p *project
	messagesOf := func(r object) []object { return r["messages"].([]object) }
	withOrder := func(r object) { messagesOf(r)[3] = object{"role": "tool", "tool_call_id": "call_1", "content": order} }
	twoTurns := func(r object) {
		r["messages"] = append(messagesOf(r), object{"role": "user", "content": "Thanks."}, rightReply(1, 4).Message())
	}
	last := func() standin.Call { calls := p.server.Calls(); return calls[len(calls)-1] }
	approve := func(o harness.ApproveOptions) error {
		o.Config = p.path("goldtape.yaml")
		_, err := harness.Approve(o)
		return err
	}
	BeforeEach(func() { p = newProject(reads) })

	It("asks each live step once a run, as it was recorded", func() {
		p.fill(1)
		f := p.fork(harness.ForkOptions{At: "2", Runs: 3})
		Expect(f.Exit).To(BeZero())
		Expect(f.Tally()).To(Equal(result.ForkTally{Finished: 3, SameOutcome: 3, KeptRules: 3, Calls: result.CallSources{Tape: 3}}))
		Expect(p.server.Calls()).To(HaveLen(6))
		Expect(p.server.Calls()[0].Raw).To(MatchJSON(f.Parent.Steps[1].Request.Body()))
		Expect(f.Outcomes).To(HaveLen(1))
	})

	It("applies the candidate, unless told not to", func() {
		p.fill(1)
		p.editPrompt()
		f := p.fork(harness.ForkOptions{At: "2"})
		Expect(last().Prompt()).To(Equal("You handle refunds for member 1.\nBe polite.\nBe brief.\n"))
		Expect(f.Runs[0].Trace.Parent).To(Equal(&corpus.Parent{ID: "t01", At: 2, Changes: []string{"prompt"}}))
		p.fork(harness.ForkOptions{At: "2", AsRecorded: true, Model: "other"})
		Expect(edited(last())).To(BeFalse())
		Expect(last().Model).To(Equal("other"))
	})

	DescribeTable("overrides a result on either side of the cut", func(at, api string, o harness.Override, want string) {
		p.fill(1, withOrder)
		GinkgoT().Setenv("ANTHROPIC_API_KEY", "key-for-the-stand-in")
		f := p.fork(harness.ForkOptions{At: at, API: api, Overrides: []harness.Override{o}})
		Expect(f.Runs[0].Why).To(BeEmpty())
		Expect(toldIn(last())).To(Equal([]string{want, "ok"}))
		Expect(sourcesOf(f.Runs[0].Trace)).To(Equal([]string{"override", "tape"}))
		Expect(f.Runs[0].Trace.Results()[0][0].Content).To(Equal(want))
		Expect(f.Notes).NotTo(ContainElement(ContainSubstring("this override")))
	},
		Entry("before, among reused call ids", "3", "", overriding("1.1", `{"a": 1}`)[0], `{"a":1}`),
		Entry("after", "1", "", overriding("1.1", `"sold out"`)[0], "sold out"),
		Entry("by name, on another API", "2", "anthropic-messages", overriding("get_*", `7`)[0], "7"),
		Entry("by arguments", "1", "", harness.Override{Call: "get_order", Args: jsontext.Value(`{"id":1.0}`), Value: jsontext.Value(`[]`)}, "[]"),
		Entry("by a patch, which keeps the rest exactly", "2", "",
			harness.Override{Call: "1.1", Patch: jsontext.Value(`[{"op":"add","path":"/vip","value":true}]`)}, strings.TrimSuffix(order, "}")+`,"vip":true}`),
	)

	It("gives another call neither the old answer nor the old call's override", func() {
		p.fill(1)
		p.answer = func(standin.Call, standin.Reply) standin.Reply { return rightReply(2, 1) }
		f := p.fork(harness.ForkOptions{At: "1", Overrides: overriding("1.1", "1")})
		run := f.Runs[0]
		Expect(f.Exit).To(Equal(harness.ExitInconclusive))
		Expect(sourcesOf(run.Trace)).To(Equal([]string{"off tape"}))
		Expect(run.Off.Nearest).To(ContainSubstring(`{"id":1}`))
		Expect(f.Notes).To(ContainElement(ContainSubstring("No call in any run was matched by this override")))
		Expect(approve(harness.ApproveOptions{Branch: run.Trace.ID})).To(MatchError(ContainSubstring("off tape")))

		By("going on from there, with the parent's tape for the rest")
		p.answer = nil
		_, err := p.tryFork(harness.ForkOptions{Trace: run.Trace.ID, At: "2"})
		Expect(err).To(MatchError(ContainSubstring("--set 1.1=JSON")))
		f = p.fork(harness.ForkOptions{Trace: run.Trace.ID, At: "1.1", Overrides: overriding("1.1", `"none"`)})
		Expect(sourcesOf(f.Runs[0].Trace)).To(Equal([]string{"override", "tape"}))
		Expect(toldIn(last())).To(Equal([]string{"none", "ok"}))
	})

	It("stops an endless caller at the step cap, and at the budget", func() {
		p.fill(1)
		p.answer = func(standin.Call, standin.Reply) standin.Reply { return rightReply(1, 1) }
		endless := harness.ForkOptions{At: "1", Overrides: overriding("get_order", "1")}
		Expect(p.fork(endless).Runs[0].Ended).To(Equal(result.RunCapped))
		Expect(p.server.Calls()).To(HaveLen(16))
		endless.MaxCalls, endless.Runs = 5, 3
		f := p.fork(endless)
		Expect(f.Runs).To(HaveEach(HaveField("Ended", result.RunStopped)))
		Expect(f.Exit).To(Equal(harness.ExitInconclusive))
		Expect(p.server.Calls()).To(HaveLen(21))
	})

	It("overrides one of two parallel calls that read alike", func() {
		p.fill(1, func(r object) {
			m, twin := messagesOf(r), wire.ToolCall{ID: "same", Name: "get_order", Arguments: "{}"}
			result := object{"role": "tool", "tool_call_id": "same", "content": "ok"}
			r["messages"] = []object{m[0], m[1], standin.Reply{Calls: []wire.ToolCall{twin, twin}}.Message(), result, result, m[6]}
		})
		p.fork(harness.ForkOptions{At: "2", Overrides: overriding("1.2", "2")})
		Expect(toldIn(p.server.Calls()[0])).To(Equal([]string{"ok", "2"}))
	})

	It("takes the next agent's prompt after a handoff that shares the history", func() {
		p.fill(1)
		t, err := corpus.Open(p.path("golden")).Find("t01")
		Expect(err).NotTo(HaveOccurred())
		for i := 1; i < 3; i++ {
			t.Steps[i].Agent, t.Steps[i].Request = "cashier", t.Steps[i].Request.WithPrompt("You pay.")
		}
		branch := p.fork(harness.ForkOptions{Parent: t, At: "1", AsRecorded: true, NoSave: true}).Runs[0].Trace
		Expect(p.server.Calls()[1].Prompt()).To(Equal("You pay."))
		Expect(branch.Events).To(HaveExactElements(HaveField("Name", "cashier")))
	})

	It("keeps a signature that the provider requires", func() {
		p.fill(1, func(r object) {
			messagesOf(r)[2]["tool_calls"] = []object{{
				"id": "call_1", "type": "function", "function": object{"name": "get_order", "arguments": `{"id":1}`},
				"extra_content": object{"google": object{"thought_signature": "c2lnbmVk"}},
			}}
		})
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if !strings.Contains(string(call.Raw), `"thought_signature":"c2lnbmVk"`) {
				return standin.Reply{Status: 400, Text: "the signature is missing"}
			}
			return right
		}
		Expect(p.fork(harness.ForkOptions{At: "2", Overrides: overriding("1.1", "1")}).Tally().SameOutcome).To(Equal(1))
	})

	It("plays later turns, in new words if asked, or stops before them", func() {
		p.fill(1, twoTurns)
		f := p.fork(harness.ForkOptions{At: "2", Say: map[int]string{2: "And {{now}}?"}})
		Expect(f.Runs[0].Trace.Steps).To(HaveLen(4))
		Expect(wire.Chat.Read(last().Messages[6]).Text).To(Equal("And {{now}}?"))
		Expect(f.Notes).To(ContainElement(ContainSubstring("played from the recording")))
		run := p.fork(harness.ForkOptions{At: "2", Turn: true}).Runs[0]
		Expect(run.Trace.Steps).To(HaveLen(3))
		Expect(run.SameOutcome).To(BeTrue())
		Expect(approve(harness.ApproveOptions{Branch: run.Trace.ID})).To(MatchError(ContainSubstring("one turn")))
	})

	It("rates the runs by outcome and by the golden's rules, and approves a fork of a fork", func() {
		p.configure(reads + "expect:\n  - {trace: t01, must_call: {tool: issue_refund, args: {amount: 15}}}")
		p.fill(2)
		refunds := 0
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if call.Step() == 2 {
				if refunds++; refunds > 1 {
					return refund(1, "15")
				}
			}
			return right
		}
		f := p.fork(harness.ForkOptions{At: "2", Runs: 3, Overrides: overriding("issue_refund", `"ok"`)})
		Expect(f.Tally()).To(Equal(result.ForkTally{Finished: 3, SameOutcome: 1, KeptRules: 2, Calls: result.CallSources{Override: 3}}))
		Expect(f.ParentBroken).To(HaveLen(1))
		Expect(f.Outcomes).To(HaveExactElements(HaveField("Runs", HaveLen(2)), HaveField("SameOutcome", true)))

		again := p.fork(harness.ForkOptions{Trace: f.Runs[f.Outcomes[0].Runs[0]].Trace.ID, At: "3"})
		Expect(again.Ruled).To(BeTrue())
		id := again.Runs[0].Trace.ID
		Expect(approve(harness.ApproveOptions{Branch: id, As: "t02"})).To(MatchError(ContainSubstring("--replace")))
		Expect(approve(harness.ApproveOptions{Branch: id})).To(Succeed())
		golden, err := corpus.Open(p.path("golden")).Find("t01")
		Expect(err).NotTo(HaveOccurred())
		Expect(golden.Parent).To(BeNil())
		Expect(golden.Steps[1].Output().Calls[0].Arguments).To(ContainSubstring("15"))
	})

	It("writes no secret, and with NoSave nothing", func() {
		p.fill(1)
		p.fork(harness.ForkOptions{At: "3", NoSave: true})
		Expect(p.path(".goldtape")).NotTo(BeADirectory())
		p.answer = func(standin.Call, standin.Reply) standin.Reply {
			return standin.Reply{Text: os.Getenv("OPENAI_API_KEY")}
		}
		p.fork(harness.ForkOptions{At: "3", Overrides: overriding("1.1", `"key-for-the-stand-in"`)})
		files, err := corpus.Open(p.path(".goldtape/forks")).Files()
		Expect(files, err).To(HaveLen(1))
		Expect(os.ReadFile(files[0])).NotTo(ContainSubstring("key-for-the-stand-in"))
	})

	It("does not let the provider run remote tools", func() {
		p.fill(1)
		t, err := corpus.Open(p.path("golden")).Find("t01")
		Expect(err).NotTo(HaveOccurred())
		t.Steps[0].Request = corpus.Request{API: wire.Responses, Model: "stand-in", Messages: t.Steps[0].Request.Messages,
			Tools: jsonx.Marshal([]object{{"type": "mcp", "server_label": "pay", "server_url": p.server.URL}})}
		f := p.fork(harness.ForkOptions{Parent: t, At: "1", AsRecorded: true})
		Expect(f.Runs[0].Why).To(ContainSubstring("--live-writes"))
		Expect(f.Exit).To(Equal(harness.ExitError))
		Expect(p.server.Calls()).To(BeEmpty())
	})

	DescribeTable("refuses before any call", func(o harness.ForkOptions, want string) {
		p.fill(1)
		_, err := p.tryFork(o)
		Expect(err).To(MatchError(ContainSubstring(want)))
		Expect(p.server.Calls()).To(BeEmpty())
	}, func(_ harness.ForkOptions, want string) string { return fmt.Sprintf("with %q", want) },
		Entry(nil, harness.ForkOptions{}, "--at STEP"),
		Entry(nil, harness.ForkOptions{At: "4"}, "from 1 to 3"),
		Entry(nil, harness.ForkOptions{At: "cart"}, "no cut called"),
		Entry(nil, harness.ForkOptions{At: "2", Overrides: overriding("1.2", "1")}, "no call 1.2"),
		Entry(nil, harness.ForkOptions{At: "2", Overrides: overriding("1.1", "{a")}, "not JSON"),
		Entry(nil, harness.ForkOptions{At: "2", Overrides: []harness.Override{{Call: "1.1", Patch: jsontext.Value(`{}`)}}}, "no JSON Patch"),
		Entry(nil, harness.ForkOptions{At: "2", Overrides: []harness.Override{{Call: "1.1", Patch: jsontext.Value(`[]`)}}}, "set it whole"),
		Entry(nil, harness.ForkOptions{At: "2", Say: map[int]string{2: "x"}}, "from 1 to 1"),
		Entry(nil, harness.ForkOptions{At: "2", State: jsontext.Value("1")}, "checkpoint"),
		Entry(nil, harness.ForkOptions{At: "2", LiveTools: []string{"*"}}, "no agent.command"),
	)
})
