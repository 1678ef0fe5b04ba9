package harness_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("Calibrate", func() {
	var p *project
	try := func(o harness.CalibrateOptions) (*result.Calibration, error) {
		o.Config = p.path("goldtape.yaml")
		return harness.Calibrate(GinkgoT().Context(), o)
	}
	calibrate := func(o harness.CalibrateOptions) *result.Calibration {
		GinkgoHelper()
		r, err := try(o)
		Expect(err).NotTo(HaveOccurred())
		return r
	}
	// inTurn gives each listed step of the first trace its replies in rotation.
	inTurn := func(replies map[int][]standin.Reply) {
		var asked [4]atomic.Int64
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if list := replies[call.Step()]; list != nil && orderOf(call) == 1 {
				return list[int(asked[call.Step()].Add(1))%len(list)]
			}
			return right
		}
	}
	const lookUps = "tools: {get_*: {effect: read}}\n"
	BeforeEach(func() {
		p = newProject(lookUps)
		p.fill(2)
	})

	It("samples the recorded requests with a placebo, and neither the candidate nor the agent", func() {
		p.editPrompt()
		p.configure(lookUps + "candidate: {prompt: prompt.md}\nagent: {command: [no-such-program]}")
		r := calibrate(harness.CalibrateOptions{})
		Expect(r.Exit).To(BeZero())
		Expect(r.Steps).To(And(HaveLen(6), HaveEach(HaveField("Verdict", result.Steady))))
		Expect(r.YAML).To(BeEmpty())
		prompts := map[string]bool{}
		for _, call := range p.server.Calls() {
			Expect(edited(call)).To(BeFalse())
			prompts[call.Prompt()] = true
		}
		Expect(prompts).To(HaveLen(20), "ten placebos for each of two customers")
	})

	It("proposes YAML that, once pasted, matches as often as it said", func() {
		p.configure("tools: {'*': {effect: read}}")
		inTurn(map[int][]standin.Reply{2: {refund(1, "20"), refund(1, "20.02")}, 3: {rightReply(1, 1)}})
		r := calibrate(harness.CalibrateOptions{Runs: 4, Filter: harness.Filter{IDs: []string{"t01"}}})
		Expect(r.Steps[1]).To(And(HaveField("Verdict", harness.Flaky), HaveField("Fields", ConsistOf(result.MissedField{Path: "issue_refund $.amount", Misses: 2}))))
		Expect(r.Steps[2].Verdict).To(Equal(harness.Drift))
		Expect([]int{r.Baseline.Misses, r.Proposed.Misses}).To(Equal([]int{6, 4}))
		Expect(r.Answers).To(ConsistOf(HaveField("Name", "t01:3")))
		p.configure(r.YAML)
		Expect(calibrate(harness.CalibrateOptions{Samples: r.Journal}).Baseline).To(Equal(r.Proposed))
	})

	It("changes goldens only as approved, and a write only by name", func() {
		inTurn(map[int][]standin.Reply{1: {standin.Calling("get_order", `{"id":7}`)}, 2: {refund(1, "200"), refund(1, "300"), refund(1, "200"), refund(1, "300"), refund(1, "9")}})
		before := p.read("golden/t01.json")
		r := calibrate(harness.CalibrateOptions{Runs: 5})
		Expect(r.Answers).To(HaveExactElements(
			And(HaveField("Name", "t01:1"), HaveField("Warning", "")),
			And(HaveField("Name", HavePrefix("t01:2/")), HaveField("Warning", ContainSubstring("issue_refund $.amount"))), HaveField("Name", HavePrefix("t01:2/")),
		))
		accepting := func(names ...string) harness.CalibrateOptions {
			return harness.CalibrateOptions{Samples: r.Journal, Accept: names}
		}
		Expect(try(harness.CalibrateOptions{Accept: []string{"all"}})).Error().To(MatchError(ContainSubstring("needs --samples")))
		Expect(try(accepting("all", "t02:1"))).Error().To(MatchError(ContainSubstring(`"t02:1"`)))
		Expect(p.read("golden/t01.json")).To(Equal(before))

		calibrate(accepting("all"))
		Expect(calibrate(accepting(r.Answers[1].Name)).Baseline.Misses).To(Equal(5))
		Expect(calibrate(accepting())).To(And(HaveField("Baseline.Misses", 3), HaveField("Answers", HaveLen(1))))
		Expect(calibrate(accepting(r.Answers[2].Name)).Answers).To(ConsistOf(And(HaveField("Accepted", true), HaveField("Answer", r.Answers[2].Answer))))
		Expect(p.server.Calls()).To(HaveLen(30))
		Expect(p.fill(2).Same).To(Equal(2))
	})

	It("never proposes an answer that breaks its schema", func() {
		inTurn(map[int][]standin.Reply{1: {standin.Calling("get_order", `{"id":"one"}`)}})
		Expect(calibrate(harness.CalibrateOptions{Runs: 3})).To(And(HaveField("Baseline.Misses", 3), HaveField("Answers", BeEmpty())))
	})

	It("leaves out a failed step and those after it", func() {
		p = newProject(lookUps)
		p.fill(1, func(r object) { r["fails_at"] = 2 })
		Expect(calibrate(harness.CalibrateOptions{Runs: 2}).Steps).To(HaveLen(1))
		Expect(p.server.Calls()).To(HaveLen(2))
	})

	It("does not ask a step at which the provider would run a tool", func() {
		p = newProject("")
		p.fill(1, func(r object) {
			r["tools"] = []object{{"type": "mcp", "server_label": "pay", "server_url": p.server.BaseURL()}}
		})
		Expect(calibrate(harness.CalibrateOptions{})).To(And(HaveField("Exit", 3), HaveField("Problem", ContainSubstring("--live-writes"))))
		Expect(p.server.Calls()).To(BeEmpty())
	})

	It("counts a failed call as an error and not a miss, and resumes", func() {
		inTurn(map[int][]standin.Reply{2: {{Status: http.StatusBadRequest, Text: "refused"}}})
		r := calibrate(harness.CalibrateOptions{Runs: 2})
		Expect(fmt.Sprint(r.Exit, r.Baseline, strings.Contains(r.Problem, "refused"))).To(Equal("2 {10 0} true"))
		p.answer = nil
		Expect(calibrate(harness.CalibrateOptions{Runs: 2, Resume: true})).To(And(HaveField("Exit", 0), HaveField("Spent.Calls", 2)))
	})
})
