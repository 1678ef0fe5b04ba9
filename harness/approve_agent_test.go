package harness_test

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("approving a change to agent.command", func() {
	It("stores the prompt of an agent with no hooks or HTTP tape once every step is settled, and catches an undo", func() {
		p, code := newProject(""), agentCode{Prompt: "You refund.", Model: "stand-in", Wrap: "%s"}
		self, err := os.Executable()
		Expect(err).NotTo(HaveOccurred())
		GinkgoT().Chdir(p.dir)
		p.configure(fmt.Sprintf("agent: {command: [%q, %s]}", self, agentRole))
		save := func(prompt string) { code.Prompt = prompt; p.write("agent.json", string(jsonx.Marshal(code))) }
		save("You refund.")
		Expect(harness.Record(GinkgoT().Context(), harness.RecordOptions{
			Name: "t01", Command: []string{self, agentRole, "Refund", "order"}, Stdin: strings.NewReader(" 1"),
		})).To(HaveField("Failed", BeEmpty()))
		p.untape("t01")

		save("You refund. " + edit)
		p.intending(map[string]standin.Reply{"t01:2": refund(1, "25"), "t01:3": {Text: "I have refunded $25 for order 1."}})
		Expect(judged(p.check(defaults), harness.Regressed)).To(HaveLen(2))
		Expect(p.approve(harness.ApproveOptions{Names: []string{"t01:2"}}).Moved).To(BeEmpty())
		r := p.check(defaults)
		Expect(judged(r, harness.Regressed)).To(ConsistOf("t01/3"))
		Expect(judged(r, harness.Unchecked)).To(BeEmpty())

		Expect(p.approve(harness.ApproveOptions{All: true}).Moved).To(ConsistOf("t01"))
		Expect(p.check(defaults)).To(And(HaveField("Exit", 0), HaveField("Spent.Calls", 0)))
		save("You refund.")
		Expect(judged(p.check(defaults), harness.Regressed)).To(ConsistOf("t01/2", "t01/3"))
	})

	It("leaves a trace with hooks fit to be checked, replayed and forked", func() {
		t := newTeam()
		t.record()
		t.code.Billing += "\nBe generous."
		t.save()
		Expect(judged(t.check(defaults), harness.Regressed)).To(ConsistOf("t/3"))
		done := t.approve(harness.ApproveOptions{All: true})
		Expect(done.Steps).To(ConsistOf(HaveField("Also", true)))
		Expect(done.Notes).To(ContainElement(ContainSubstring("fork at that step")))
		Expect(t.check(defaults)).To(And(HaveField("Exit", 0), HaveField("Spent.Calls", 0)))
		Expect(t.replay(harness.ReplayOptions{}).Departure).To(BeNil())
		Expect(t.fork(harness.ForkOptions{Trace: "t", At: "4"}).Runs[0].Ended).To(Equal(result.RunFinished))
	})
})
