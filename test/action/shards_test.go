package action_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/githubstandin"
)

var _ = Describe("In a job matrix, the Action", func() {
	var p *project
	BeforeEach(func() { p = newProject() })
	shard := func(e event, i int, inputs ...string) *job {
		e.job, e.matrix = "shard", fmt.Sprintf(`{"shard": %d}`, i)
		return p.run(e, append(inputs, "shard", fmt.Sprintf("%d/2", i))...)
	}
	shards := func(e event, inputs ...string) {
		GinkgoHelper()
		for i := 1; i <= 2; i++ {
			j := shard(e, i, inputs...)
			Expect(j.failed).To(BeFalse())
			Expect(j.summary).To(BeEmpty())
		}
	}
	merge := func(e event) *job { return p.run(e, "merge", "true") }

	It("lets shards upload in silence, and their merge give the verdict and the approval", func() {
		p.pushPrompt(harmful)
		e := p.pull()
		shards(e, "explain", "true")
		Expect(p.github.State().Requests).To(BeEmpty())
		j := merge(e)
		Expect(j).To(endWith(1))
		Expect(j.log).To(ContainSubstring("brings the regression,file=%s/system.md,line=2::", dir))

		By("a second push, for which each shard reuses its own samples")
		paid := len(p.provider.Calls())
		p.push()
		e = p.pull()
		shards(e)
		Expect(merge(e)).To(endWith(1))
		Expect(p.provider.Calls()).To(HaveLen(paid))

		By("the approval")
		p.approve()
		p.push()
		e = p.pull()
		shards(e)
		Expect(merge(e)).To(endWith(0))
		Expect(p.comment()).To(ContainSubstring("goldtape: PASS"))
	})

	It("fails the merge while a shard is missing", func() {
		p.pushPrompt(harmless)
		Expect(merge(p.pull())).To(endWith(2))
		Expect(p.comment()).To(ContainSubstring("found no shard"))
		e := p.pull()
		shard(e, 1)
		Expect(merge(e)).To(endWith(2))
		Expect(p.comment()).To(ContainSubstring("shard 2 of 2"))
	})

	It("says in the merge that a fork's change is not checked", func() {
		p.pushPrompt(harmless)
		e := p.pullFrom("stranger/shop")
		e.token, e.noSecrets = githubstandin.ReadOnlyToken, true
		shard(e, 1)
		shard(e, 2)
		j := merge(e)
		Expect(j).To(endWith(2))
		Expect(j.summary).To(ContainSubstring("This change is not checked"))
	})
})
