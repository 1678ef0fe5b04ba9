package reporters_test

import (
	"strings"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/reporters"
)

func within(r *result.Result, limit int) string {
	var out strings.Builder
	Expect(reporters.GitHubComment(&out, r, limit)).To(Succeed())
	return out.String()
}

// unclosed returns the tags that have no partner.
func unclosed(tags []string) (open []string) {
	for _, tag := range tags {
		name, _, _ := strings.Cut(strings.Trim(tag, "<>"), " ")
		if len(open) > 0 && name == "/"+open[len(open)-1] {
			open = open[:len(open)-1]
		} else if name != "!--" {
			open = append(open, name)
		}
	}
	return open
}

var _ = Describe("markdown within a limit", func() {
	It("fits, with the marker, the verdict and whole markup, whatever the result", func() {
		pieces := append([]string{"plain words ", "😀", "\U000e0041", `"`, "` a "}, awkward...)
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			text := strings.Repeat(rapid.SampledFrom(pieces).Draw(t, "piece"), rapid.SampledFrom([]int{1, 5, 200}).Draw(t, "times"))
			r := rapid.SampledFrom([]func() *result.Result{
				mixed, pullRequest, func() *result.Result { return everywhere(text) }, func() *result.Result { return compared(text, 3) },
				func() *result.Result {
					return many(60, func(int) result.StepResult { return wrongText(1, "a", text) })
				},
			}).Draw(t, "result")()
			limit := rapid.OneOf(rapid.IntRange(1000, 4000), rapid.IntRange(1000, 65_000)).Draw(t, "limit")

			got, g := within(r, limit), NewWithT(t)
			g.Expect(len(got)).To(BeNumerically("<=", limit))
			g.Expect(got).To(HavePrefix("<!-- goldtape -->\n## goldtape: FAIL"))
			g.Expect(got).To(ContainSubstring("**Summary:**"))
			g.Expect(strings.Contains(got, "edits its own gate")).To(Equal(r.Base != nil))
			g.Expect(utf8.ValidString(got)).To(BeTrue())
			g.Expect(got).NotTo(MatchRegexp(`(?m)^\s*::|##[a-z]*\[`))
			// An open fence, span or comment would swallow what comes after it.
			tags, prose, _ := render(got + "\nThe end")
			g.Expect(unclosed(tags)).To(BeEmpty())
			g.Expect(tags).NotTo(ContainElement(MatchRegexp(`^<(a|img|script)\b`)))
			g.Expect(prose).To(HaveSuffix("The end\n"))
			g.Expect(prose).NotTo(MatchRegexp("[@#<>$`*_~|\\[\\\\]"))
		})
	})

	It("names a failure in 1,000 bytes, and says that parts are missing", func() {
		got := within(mixed(), 1000)
		Expect(got).To(And(ContainSubstring("`refund` step 2: regressed"), ContainSubstring("left out")))
	})

	It("gives a command whole or not at all", func() {
		r := pullRequest()
		r.Approvals[0].Command = "goldtape approve" + strings.Repeat(" refund:1", 100)
		whole := 0
		for limit := 1000; limit < 6000; limit += 50 {
			if got := within(r, limit); strings.Contains(got, "approve refund") {
				Expect(got).To(ContainSubstring("```sh\n" + r.Approvals[0].Command + "\n```\n"))
				whole++
			}
		}
		Expect(whole).To(BeNumerically("~", 50, 49))
	})
})
