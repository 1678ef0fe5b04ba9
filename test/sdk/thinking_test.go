package sdk_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/standin"
)

var _ = DescribeTable("a Claude tool loop with signed thinking is recorded and checked",
	func(ctx SpecContext, flags []string) {
		command := python("anthropic_messages.py", append(flags, "--model", standin.Claude)...)
		p := newProject(command, standin.Strict(func(call standin.Call) standin.Reply {
			reply := support(call)
			reply.Thinks = true
			return reply
		}), nil)
		p.write("prompt.md", goodPrompt)
		signed := HaveField("Raw", ContainSubstring(`"signature"`))

		By("recording, in which the thinking goes back whole")
		p.goldtape(ctx, 0, slices.Concat([]string{"record", "--name", "broken", "--"}, command, []string{question})...)
		Expect(p.show(ctx, "broken")).To(Equal(wantedSteps()))
		Expect(p.model.Calls()).To(HaveExactElements(Not(signed), signed, signed))

		By("checking a harmless edit")
		p.write("prompt.md", goodPrompt+"Be brief.\n")
		Expect(p.goldtape(ctx, 0, "check")).To(ContainSubstring("Signed thinking was dropped"))

		By("checking a harmful one")
		p.write("prompt.md", goodPrompt+badLine)
		verdicts, _ := p.check(ctx, 1)
		Expect(verdicts).To(Equal([]string{"unchanged", "regressed", "unchanged"}))
		Expect(p.model.Calls()[3:]).NotTo(ContainElement(signed))
		Expect(p.files()).To(HaveKeyWithValue("ledger.txt", "refund 412\n"))
	},
	Entry("whole", SpecTimeout(3*time.Minute), []string{}),
	Entry("streamed", SpecTimeout(3*time.Minute), []string{"--stream"}),
)
