package action_test

import (
	"fmt"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The Action's memory of the baseline", func() {
	const save, ref = "Save the memory of the baseline", "refs/heads/main"
	var p *project
	// merged pushes a commit to main, and starts the change anew from there.
	merged := func(line string) event {
		before := sh(p.clone, "git checkout -q main && git rev-parse HEAD")
		after := p.pushPrompt(line)
		sh(p.clone, "git checkout -qB change")
		return p.event("push", ref, after, map[string]any{"before": before, "ref": ref})
	}
	recalled := func(j *job) string { return read(j.outputs["reports"], "samples.jsonl") }
	BeforeEach(func() { p = newProject() })

	It("is filled for main's own prompt, once, and read by pull requests that never save it", func() {
		j := p.run(merged(harmless))
		Expect(j).To(endWith(0))
		Expect(j.ran).To(ContainElement(save))
		Expect(p.provider.Calls()).To(HaveLen(6 + 6))

		By("a push that changes no request")
		Expect(p.run(merged(harmless)).ran).NotTo(ContainElement(save))
		Expect(p.provider.Calls()).To(HaveLen(6 + 6))

		By("a pull request, from another job")
		p.pushPrompt(harmful)
		e := p.pull()
		e.job = "pull"
		j = p.run(e, "trust-base", "true")
		Expect(j).To(endWith(1))
		Expect(recalled(j)).To(ContainSubstring(`"stage":"memory"`))
		Expect(j.ran).NotTo(ContainElement(save))

		By("an event that has main's ref, but may run other code")
		Expect(p.run(p.event("issue_comment", ref, e.sha, map[string]any{})).ran).NotTo(ContainElement(save))
		Expect(recalled(p.run(p.pull(), "memory", "false", "reuse", "false"))).NotTo(ContainSubstring(`"stage":"memory"`))
	})

	It("is filled by the first shard for all, and restored by each", func() {
		shard := func(e event, i int) *job {
			e.matrix = fmt.Sprintf(`{"shard": %d}`, i)
			return p.run(e, "shard", fmt.Sprintf("%d/2", i))
		}
		pushed := merged(harmless)
		Expect(shard(pushed, 1).ran).To(ContainElement(save))
		Expect(shard(pushed, 2).ran).NotTo(ContainElement(save))
		p.push()
		e := p.pull()
		for i := 1; i <= 2; i++ {
			shard(e, i)
			Expect(filepath.Glob(filepath.Join(p.workspace, dir, ".goldtape/memory/*"))).To(HaveLen(3))
		}
	})

	It("does not change the verdict when it cannot be filled", func() {
		e := merged(brief)
		e.noSecrets = true
		j := p.run(e)
		Expect(j).To(endWith(0))
		Expect(j.log).To(MatchRegexp("::warning title=goldtape::The memory of the baseline is not full.*No API key"))
	})
})
