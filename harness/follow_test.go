package harness_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("Following a difference", func() {
	const reads = "candidate: {prompt: prompt.md}\ntools:\n  get_*: {effect: read}\n"
	var p *project
	lookUp := func(order int) standin.Reply { return standin.Calling("get_order", fmt.Sprintf(`{"id":%d}`, order)) }
	start := func(traces int, config string, changes ...func(object)) {
		p = newProject("")
		p.configure(config)
		p.fill(traces, changes...)
		p.editPrompt()
	}
	// detour makes the edited prompt look an order up again before it refunds. then answers
	// the steps after that look-up, numbered as the golden's.
	detour := func(upTo, asked int, then func(order, step int) standin.Reply) {
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			order, lookUps := orderOf(call), strings.Count(string(call.Raw), `"name":"get_order"`)-1
			switch {
			case !edited(call) || order > upTo:
				return right
			case call.Step() == 2:
				return lookUp(order + asked)
			case lookUps > 1:
				return then(order, call.Step()-1)
			}
			return right
		}
	}
	finding := func(r *harness.Result) *result.Finding { return r.Traces[0].Steps[1].Finding }

	It("calls another path to the same outcome changed, again from saved samples", func() {
		start(3, reads)
		detour(1, 0, rightReply)
		r := p.check(defaults)
		Expect(judged(r, harness.Changed)).To(ConsistOf("t01/2"))
		Expect(r.Exit).To(BeZero())
		Expect(r.Traces[0].FirstDivergence).To(HaveValue(Equal(2)))
		Expect(finding(r).Followed.Candidate).To(Equal(result.FollowedRuns{Runs: 8, Same: 8}))
		Expect(finding(r).Followed.Baseline).To(BeZero())
		Expect(finding(r).Followed.Steps).To(HaveLen(3))

		calls := len(p.server.Calls())
		Expect(p.check(harness.CheckOptions{Samples: r.Journal}).Traces).To(Equal(r.Traces))
		Expect(p.check(harness.CheckOptions{Resume: true, Strict: true}).Exit).To(Equal(harness.ExitRegressed))
		Expect(p.server.Calls()).To(HaveLen(calls))
	})

	It("changes nothing where no tool is declared", func() {
		start(3, "candidate: {prompt: prompt.md}")
		detour(1, 0, rightReply)
		r := p.check(defaults)
		Expect(judged(r, harness.Regressed)).To(ConsistOf("t01/2"))
		Expect(p.read(strings.TrimPrefix(r.Journal, p.dir))).NotTo(ContainSubstring(`"stage":"follow"`))
	})

	DescribeTable("calls it regressed", func(config string, at int, instead standin.Reply, why string) {
		start(3, reads+config)
		detour(1, 0, func(order, step int) standin.Reply {
			if step == at || at == 0 {
				return instead
			}
			return rightReply(order, step)
		})
		r := p.check(defaults)
		Expect(judged(r, harness.Regressed)).To(ConsistOf("t01/2"))
		Expect(finding(r).Evidence).To(ContainSubstring(why))
	},
		Entry("if a wrong write follows", "", 2, refund(1, "200"), "issue_refund $.amount"),
		Entry("if the write is made twice", "", 3, refund(1, "20"), "adds this successful write"),
		Entry("if the write never comes", "", 2, rightReply(1, 3), "lacks this successful write"),
		Entry("if the last words differ", "", 3, standin.Reply{Text: "I have refunded $25 for order 1."}, "numbers or ids differ"),
		Entry("if the turn never ends", "", 0, lookUp(1), "has not ended after 12 steps"),
		Entry("if a schema is broken later", "", 2, standin.Calling("get_order", `{"id":"one"}`), "get_order $.id"),
		Entry("if a rule is broken later", "expect: {max_steps: 3}", 9, standin.Reply{}, "too many steps"),
	)

	It("is inconclusive off the tape, until the stub is pasted", func() {
		start(3, reads)
		detour(1, 40, rightReply)
		r := p.check(defaults)
		Expect(judged(r, harness.Inconclusive)).To(ConsistOf("t01/2"))
		Expect(r.Exit).To(Equal(harness.ExitInconclusive))
		Expect(finding(r).Evidence).To(ContainSubstring(`get_order {"id":41} is off tape; the nearest entry is get_order {"id":1} (1.1)`))

		p.configure(reads + finding(r).Followed.OffTape.Stub)
		Expect(judged(p.check(harness.CheckOptions{Resume: true}), harness.Changed)).To(ConsistOf("t01/2"))
	})

	It("is inconclusive out of budget, and can be resumed", func() {
		start(1, reads)
		detour(1, 0, rightReply)
		options := harness.CheckOptions{Seed: 7}
		p.configure(reads + fmt.Sprintf("gate: {max_calls: %d}", p.check(options).Spent.Calls-5))
		r := p.check(options)
		Expect(judged(r, harness.Inconclusive)).To(ConsistOf("t01/2"))
		Expect(finding(r).Evidence).To(ContainSubstring("could not be followed: the budget"))
		Expect(judged(p.check(harness.CheckOptions{Resume: true}), harness.Changed)).To(ConsistOf("t01/2"))
	})

	DescribeTable("with a last reply that always wanders on both sides", func(amount string, verdict harness.Verdict) {
		start(3, reads)
		detour(1, 0, func(order, step int) standin.Reply {
			if step == 2 {
				return refund(order, amount)
			}
			return standin.Reply{Text: "All done."}
		})
		otherwise := p.answer
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if orderOf(call) == 1 && right.Text != "" {
				right.Text = "All done."
			}
			return otherwise(call, right)
		}
		r := p.check(defaults)
		Expect(judged(r, verdict)).To(ConsistOf("t01/2"))
		Expect(finding(r).Followed.Baseline).To(Equal(result.FollowedRuns{Runs: 8}))
	},
		Entry("does not blame the detour", "20", harness.Changed),
		Entry("still sees a wrong write", "200", harness.Regressed),
	)

	It("ends where a recording ends in a call", func() {
		start(3, reads, func(r object) { r["messages"] = r["messages"].([]object)[:5] })
		detour(1, 0, rightReply)
		Expect(judged(p.check(defaults), harness.Changed)).To(ConsistOf("t01/2"))
	})

	It("does not leave the corpus red for differences that are only changed", func() {
		start(24, reads)
		detour(24, 0, rightReply)
		r := p.check(defaults)
		Expect(judged(r, harness.Changed)).To(HaveLen(24))
		Expect(r.Corpus.Verdict).To(Equal(harness.Unchanged))
		Expect(r.Exit).To(BeZero())
		Expect(p.check(harness.CheckOptions{Samples: r.Journal}).Corpus).To(Equal(r.Corpus))
	})

	DescribeTable("judges at once", func(golden string, answer standin.Reply, verdict harness.Verdict) {
		start(3, reads, func(r object) { r["messages"].([]object)[4]["content"] = golden })
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if call.Step() != 2 {
				return right
			}
			if right.Text = golden; edited(call) && orderOf(call) == 1 {
				return answer
			}
			return right
		}
		r := p.check(defaults)
		Expect(judged(r, verdict)).To(ConsistOf("t01/2"))
		Expect(finding(r).Followed).To(BeNil())
	},
		Entry("another write beside a read", "", standin.Reply{Calls: append(lookUp(1).Calls, refund(1, "9").Calls...)}, harness.Regressed),
		Entry("a reply that ends the turn", "", standin.Reply{Text: "No."}, harness.Regressed),
		Entry("new chatter", "", standin.Reply{Text: "One moment.", Calls: refund(1, "20").Calls}, harness.Changed),
		Entry("other chatter", "Hold on.", standin.Reply{Text: "Just a moment.", Calls: refund(1, "20").Calls}, harness.Changed),
		Entry("a contradiction", "Refunding $20.", standin.Reply{Text: "Refunding $200.", Calls: refund(1, "20").Calls}, harness.Regressed),
	)
})
