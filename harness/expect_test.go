package harness_test

import (
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("expect rules in a check", func() {
	start := func(config string, changes ...func(object)) *project {
		p := newProject(config)
		p.fill(2, changes...)
		p.editPrompt()
		return p
	}

	It("pass answers that keep them, at every step of a run", func() {
		p := start("expect: [{must_call: issue_refund, must_not_call: {tool: issue_*, args: {id: 0}}, call_before: [get_order, issue_refund], contains: refunded, max_steps: 3, max_repeats: 1, max_tokens: 500}]")
		Expect(p.check(defaults)).To(And(HaveField("Verdict", harness.Unchanged), HaveField("Notes", BeEmpty())))
	})

	It("catch what the comparison forgives, and name the rule", func() {
		p := start("expect:\n- tag: even\n  contains: I have")
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if edited(call) && call.Step() == 3 {
				right.Text = "We" + right.Text[1:]
			}
			return right
		}
		r := p.check(defaults)
		Expect(judged(r, harness.Regressed)).To(Equal([]string{"t02/3"}))
		Expect(r.Traces[1].Steps[2].Finding).To(And(HaveField("Aspect", "expect"), HaveField("Misses", ConsistOf(
			And(HaveField("Rule", "contains: I have"), HaveField("Reason", ContainSubstring("goldtape.yaml:7")))))))
	})

	It("guard a step whose every answer differs from the golden", func() {
		p := start("expect: [{must_not_call: {tool: issue_refund, args: {force: true}}}]")
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if orderOf(call) != 1 || call.Step() != 2 {
				return right
			}
			return standin.Calling("issue_refund", string(jsonx.Marshal(object{"n": call.Number, "force": edited(call)})))
		}
		Expect(judged(p.check(defaults), harness.Regressed)).To(Equal([]string{"t01/2"}))
	})

	It("do not blame the change for a rule that the golden breaks too", func() {
		r := start("expect: [{trace: t01, must_call: send_receipt}]").check(defaults)
		Expect(judged(r, harness.Drift)).To(Equal([]string{"t01/3"}))
		Expect(r).To(And(HaveField("Exit", 0), HaveField("Notes", ContainElement(ContainSubstring("t01 step 3")))))
	})

	It("point out a tool that no trace knows", func() {
		Expect(start("expect: [{must_not_call: issue_refnud}]").check(defaults).Notes).To(ConsistOf(ContainSubstring("issue_refnud")))
	})

	It("refuse a rule that is for no trace", func() {
		Expect(start("expect:\n- {tag: evn, contains: x}").try(defaults)).Error().To(MatchError(ContainSubstring("goldtape.yaml:6: no trace")))
	})

	Context("on a production failure", func() {
		failing := func(r object) {
			if r["id"] == "t01" {
				r["fails_at"] = 2
			}
		}

		DescribeTable("show its fix as improved, and ask nothing after it",
			func(rule string, fix standin.Reply) {
				p := start("expect: [{trace: t01, "+rule+"}]", failing)
				r := p.check(defaults)
				Expect(judged(r, harness.Drift)).To(Equal([]string{"t01/2"}))
				Expect(r.Exit).To(BeZero())

				p.breaking(1, 2, fix)
				r = p.check(defaults)
				Expect(judged(r, harness.Improved)).To(Equal([]string{"t01/2"}))
				Expect(r.Verdict).To(Equal(harness.Improved))
				Expect(p.server.Calls()).NotTo(ContainElement(Satisfy(func(c standin.Call) bool { return orderOf(c) == 1 && c.Step() == 3 })))
			},
			Entry("a forbidden call", "must_not_call: issue_refund", standin.Reply{Text: "I cannot refund that."}),
			Entry("a wrong amount", "must_call: {tool: issue_refund, args: {amount: 15}}", refund(1, "15")),
			Entry("a rule on the step", "step: 2, contains: sorry", standin.Reply{Text: "Sorry."}),
		)

		It("find a fix for a failure that shows only now and then", func() {
			p := start("expect: [{trace: t01, must_not_call: issue_refund}]", failing)
			asked := 0
			p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
				if orderOf(call) != 1 || call.Step() != 2 {
					return right
				}
				if !edited(call) {
					if asked++; asked%2 == 0 {
						return right
					}
				}
				return standin.Reply{Text: "No."}
			}
			Expect(judged(p.check(defaults), harness.Improved)).To(Equal([]string{"t01/2"}))
		})

		It("do not take it for drift in the nightly watch", func() {
			Expect(start("expect: [{trace: t01, must_not_call: issue_refund}]", failing).check(harness.CheckOptions{All: true}).Exit).To(BeZero())
		})

		It("are needed, and must tell the failure from a fix", func() {
			for _, config := range []string{"", "expect: [{must_call: issue_refund}]"} {
				Expect(judged(start(config, failing).check(defaults), harness.Unchecked)).To(Equal([]string{"t01/2"}))
			}
		})
	})
})

var _ = Describe("an accepted answer", func() {
	It("counts as right, but is not mixed with the golden", func() {
		p := newProject("")
		p.fill(1)
		goldens := corpus.Open(p.path("golden"))
		t, err := goldens.Find("t01")
		Expect(err).NotTo(HaveOccurred())
		other := refund(1, "25")
		other.Text = "With postage."
		t.Steps[1].Accepted = [][]jsontext.Value{{jsonx.Marshal(other.Message())}}
		Expect(goldens.Add(func(yield func(*corpus.Trace, error) bool) { yield(t, nil) }, true)).Error().NotTo(HaveOccurred())
		p.editPrompt()

		p.breaking(1, 2, other)
		Expect(p.check(defaults).Verdict).To(Equal(harness.Unchanged))
		p.breaking(1, 2, refund(1, "25"))
		Expect(p.check(defaults).Verdict).To(Equal(harness.Changed), "the accepted call, without its words")
	})
})
