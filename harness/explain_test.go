package harness_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
)

var _ = Describe("Check with Explain", func() {
	var r *repository
	BeforeEach(func() { r = newRepository(2) })

	It("explains a check by the lines that are not committed, or by those since a commit", func() {
		r.add("Be quick.")
		r.write("prompt.md", r.read("prompt.md")+"Be kind.\nBe generous.\n")
		r.write("untracked.txt", "A note.\n")
		guilty := []result.Hunk{{File: "app/prompt.md", Line: 5, Added: "Be generous."}}
		before := r.state()
		Expect(r.check(harness.CheckOptions{Explain: "HEAD"}).Explanation.Hunks).To(Equal(guilty))
		Expect(r.state()).To(Equal(before))

		r.commit()
		checked := r.check(harness.CheckOptions{Explain: "HEAD"})
		Expect(checked.Exit).To(Equal(harness.ExitRegressed))
		Expect(checked.Explanation).To(And(HaveField("Hunks", BeEmpty()), HaveField("Notes", ContainElement(ContainSubstring("--explain=REF")))))
		Expect(r.check(harness.CheckOptions{Explain: r.good}).Explanation.Hunks).To(Equal(guilty))
	})

	It("explains a pull request by its lines since the merge base, unless a commit is named", func() {
		r.git("checkout", "-qb", "topic")
		r.add("Be kind.", "Be generous.")
		r.git("checkout", "-q", "main")
		r.add("Be calm.")
		r.git("checkout", "-q", "topic")
		r.write("prompt.md", "A first line.\n"+r.read("prompt.md"))
		log := filepath.Join(GinkgoT().TempDir(), "log")
		o := harness.CheckOptions{Base: "main", Explain: harness.ExplainSinceBase, Setup: "cat prompt.md >>" + log}
		Expect(r.check(o).Explanation).To(And(
			HaveField("Since", r.good[:12]), HaveField("Hunks", ConsistOf(result.Hunk{File: "app/prompt.md", Line: 5, Added: "Be generous."})),
		))
		Expect(os.ReadFile(log)).To(ContainSubstring("Be generous."))
		o.Explain = "HEAD"
		Expect(r.check(o).Explanation).To(And(HaveField("Since", "HEAD"), HaveField("Hunks", BeEmpty())))
	})

	It("leaves the check to be approved, and is not paid for twice with --reuse", func() {
		r.write("prompt.md", promptFile+"Be kind.\nBe generous.\n")
		o := harness.CheckOptions{Explain: "HEAD", Reuse: true}
		for _, calls := range []OmegaMatcher{BeNumerically(">", 0), BeZero()} {
			Expect(r.check(o).Explanation).To(And(HaveField("Hunks", HaveLen(1)), HaveField("Spent.Calls", calls)))
			Expect(harness.Approve(harness.ApproveOptions{Config: r.path("goldtape.yaml")})).To(HaveField("Offered", HaveLen(1)))
		}
	})

	It("keeps to what the check left of a budget in tokens", func() {
		r.write("prompt.md", promptFile+"Be kind.\nBe generous.\n")
		spent := r.check(harness.CheckOptions{Concurrency: 1}).Spent
		checked := r.check(harness.CheckOptions{Concurrency: 1, Explain: "HEAD", MaxTokens: spent.InputTokens + spent.OutputTokens + 1})
		Expect(checked.Exit).To(Equal(harness.ExitRegressed))
		Expect(checked.Explanation).To(And(HaveField("Hunks", BeEmpty()), HaveField("Notes", ContainElement(ContainSubstring("tokens ran out")))))
	})

	DescribeTable("explains by a trusted base's goldens and settings", func(hide func()) {
		r.add("Be kind.", "Be generous.")
		hide()
		checked := r.check(harness.CheckOptions{Base: r.good, TrustBase: true, Explain: harness.ExplainSinceBase})
		Expect(checked.Explanation.Hunks).To(ConsistOf(HaveField("Added", "Be generous.")))
	},
		Entry("with the goldens gone", func() { Expect(os.RemoveAll(r.path("golden"))).To(Succeed()) }),
		Entry("with a loosened rule", func() {
			r.configure("candidate: {prompt: prompt.md}\ntools: {issue_refund: {args: {$.amount: ignore}}}")
		}),
		Entry("with the prompt taken out of the config", func() { r.configure("") }),
	)
})
