package main

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// TestReadme runs the README's two checks of the example, which need no provider.
func TestReadme(t *testing.T) {
	g := NewWithT(t)
	readme, err := os.ReadFile("../../README.md")
	g.Expect(err).NotTo(HaveOccurred())
	commands := regexp.MustCompile(`(?m)^go run \./cmd/goldtape (.*--samples.*)$`).FindAllStringSubmatch(string(readme), -1)
	g.Expect(commands).To(HaveLen(2))
	for status, want := range []string{"PASS", "issue_refund $.amount"} {
		t.Run(want, func(t *testing.T) {
			t.Chdir("../..")
			var stdout, stderr bytes.Buffer
			g := NewWithT(t)
			g.Expect(run(strings.Fields(commands[status][1]), &stdout, &stderr)).To(Equal(status), stderr.String())
			g.Expect(stdout.String()).To(ContainSubstring(want))
		})
	}
}
