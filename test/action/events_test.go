package action_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("With no pull request, the Action", func() {
	var p *project
	var start string
	BeforeEach(func() {
		p = newProject()
		start = sh(p.clone, "git rev-parse main")
	})
	AfterEach(func() { Expect(p.github.State().Requests).To(BeEmpty()) })

	DescribeTable("checks all the commits of an event against their base, and writes the summary",
		func(name string, payload func() map[string]any) {
			p.pushPrompt(harmful)
			j := p.run(p.event(name, "refs/heads/change", p.push(), payload()))
			Expect(j).To(endWith(1))
			Expect(j.outputs["base"]).To(Equal(start))
			Expect(j.summary).To(ContainSubstring("goldtape: FAIL"))
		},
		Entry(nil, "push", func() map[string]any { return map[string]any{"before": start, "ref": "refs/heads/change"} }),
		Entry(nil, "merge_group", func() map[string]any { return map[string]any{"merge_group": map[string]string{"base_sha": start}} }),
	)

	It("keeps a branch red at a later push, and judges a push to main by its own commits", func() {
		bad := p.pushPrompt(harmful)
		pushed := func(branch, before, after string) *job {
			ref := "refs/heads/" + branch
			return p.run(p.event("push", ref, after, map[string]any{"before": before, "ref": ref}))
		}
		later := p.push()
		Expect(pushed("change", bad, later)).To(endWith(1))
		sh(p.clone, "git push -q origin change:main")
		Expect(pushed("main", start, later)).To(endWith(1))
		Expect(pushed("main", bad, later)).To(endWith(0))

		By("a first push, and a force push whose old tip is gone, which go by the recordings")
		for _, before := range []string{strings.Repeat("0", 40), strings.Repeat("1", 40)} {
			j := pushed("main", before, later)
			Expect(j).To(endWith(1))
			Expect(j.outputs["base"]).To(BeEmpty())
		}
	})

	It("keeps a branch's name as text", func() {
		const name = "$(touch${IFS}pwned)`touch${IFS}pwned`"
		sh(p.clone, "git push -q origin 'main:refs/heads/%s'", name)
		e := p.event("push", "refs/heads/change", p.pushPrompt(harmless), map[string]any{"ref": "refs/heads/change"})
		e.payload["repository"].(map[string]string)["default_branch"] = name
		Expect(p.run(e, "name", name).outputs).To(And(HaveKeyWithValue("base", start), HaveKeyWithValue("exit-code", "0")))
		Expect(sh(p.workspace, "find . -name pwned")).To(BeEmpty())
	})

	DescribeTable("asks unchanged requests afresh, to watch for drift",
		func(name string) {
			j := p.run(p.event(name, "refs/heads/main", start, map[string]any{}), "trust-base", "true", "setup", "false")
			Expect(j).To(endWith(0))
			Expect(p.provider.Calls()).NotTo(BeEmpty())
			Expect(j.ran).NotTo(ContainElement(ContainSubstring("samples for a later")))
		},
		Entry(nil, "schedule"),
		Entry(nil, "workflow_dispatch"),
	)

	It("caches a text model once it is whole, and only once", func() {
		models := filepath.Join(temp, "goldtape-cache", "models", "stand-in")
		withModel := func(file string) []string {
			j := p.start(p.event("release", "refs/heads/main", start, map[string]any{}))
			if file != "" {
				write("not a model", models, file)
			}
			Expect(p.finish(j)).To(endWith(0))
			return j.ran
		}
		const save = "Save the text model"
		Expect(withModel("")).NotTo(ContainElement(save))
		Expect(withModel("weights.part")).NotTo(ContainElement(save))
		Expect(withModel("weights")).To(ContainElement(save))
		Expect(withModel("")).NotTo(ContainElement(save))
		Expect(filepath.Join(models, "weights")).To(BeARegularFile())
	})
})

var _ = Describe("binary.sh", func() {
	It("keys the binary by its source alone, and asks for Go only where none can fetch a toolchain", func() {
		source := GinkgoT().TempDir()
		script := write(read(actionPath, "binary.sh"), source, ".github/actions/goldtape/binary.sh")
		write("module m\n\ngo 1.26.7\n", source, "go.mod")
		identify := func(path string) map[string]string {
			output := write("", GinkgoT().TempDir(), "output")
			sh(source, "PATH=%s$PATH GITHUB_OUTPUT=%q RUNNER_OS=Linux RUNNER_ARCH=X64 RUNNER_TEMP=%q %q identify", path, output, source, script)
			return parseOutputs(read(output))
		}
		first := identify("")
		Expect(first).NotTo(HaveKey("go"))
		write("text", source, "docs/page.md")
		write("text", source, "cmd/main_test.go")
		write("text", source, "hooks/python/__pycache__/module.pyc")
		Expect(identify("")).To(Equal(first))
		write("text", source, "reporters/embedded.css")
		Expect(identify("")["key"]).NotTo(Equal(first["key"]))

		oldGo := write("#!/bin/sh\necho\n", GinkgoT().TempDir(), "go")
		Expect(identify(filepath.Dir(oldGo) + ":")).To(HaveKeyWithValue("go", "1.26.7"))
	})
})
