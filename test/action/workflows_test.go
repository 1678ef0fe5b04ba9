package action_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("actionlint", func() {
	It("passes the workflows of init and of the manual, with the inputs that action.yml has", func() {
		if _, err := exec.LookPath("actionlint"); err != nil {
			Skip("actionlint is not on the PATH; .ci/run installs it")
		}
		repo := GinkgoT().TempDir()
		sh(repo, `git init -q && mkdir -p %[1]q && goldtape init && goldtape -C %[1]q --config 'a: b.yaml' init`, dir)
		folder := filepath.Join(repo, ".github", "workflows")
		for i, block := range regexp.MustCompile("(?s)```yaml\n(on:.*?)```").FindAllStringSubmatch(read("../../docs/how-to/ci.md"), -1) {
			write(block[1], folder, fmt.Sprintf("manual-%d.yml", i))
		}
		workflows, _ := filepath.Glob(filepath.Join(folder, "*"))
		Expect(workflows).To(HaveLen(4))
		sh(repo, "actionlint")

		// Only of a local action does it know the inputs.
		const published, local = "goldtape/goldtape/.github/actions/goldtape@main", "./.github/actions/goldtape"
		write(read(actionPath, "action.yml"), repo, local, "action.yml")
		for _, workflow := range workflows {
			Expect(read(workflow)).To(ContainSubstring(published))
			write(strings.ReplaceAll(read(workflow), published, local), workflow)
		}
		sh(repo, "actionlint")
	})
})

var _ = Describe("docs/how-to/ci.md", func() {
	It("has a row for each input and output", func() {
		a, manual := readAction(), read("../../docs/how-to/ci.md")
		for name := range a.Inputs {
			Expect(manual).To(ContainSubstring("\n| `%s` |", name))
		}
		for name := range a.Outputs {
			Expect(manual).To(ContainSubstring("\n| `%s` |", name))
		}
	})
})
