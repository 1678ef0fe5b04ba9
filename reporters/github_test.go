package reporters_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/reporters"
)

var _ = Describe("GitHubAnnotations", func() {
	annotations := func(r *result.Result, suspects ...result.Hunk) []string {
		var out strings.Builder
		Expect(reporters.GitHubAnnotations(&out, r, suspects)).To(Succeed())
		return strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' || r == '\r' })
	}

	It("has nothing to say of a pass", func() {
		Expect(annotations(passing(), result.Hunk{File: "system.md", Line: 2})).To(BeEmpty())
	})

	It("escapes a file's name, and keeps to the ten errors that GitHub shows", func() {
		suspects := make([]result.Hunk, 30)
		suspects[0] = result.Hunk{File: "a,b:100%.md", Line: 2}
		Expect(annotations(mixed(), suspects...)).To(And(HaveLen(10), ContainElement(ContainSubstring(",file=a%2Cb%3A100%25.md,line=2::"))))
	})

	It("lets no text start a command or set a property", func() {
		for _, text := range append([]string{"evil,line=9::evil %0A"}, awkward...) {
			Expect(annotations(everywhere(text))).To(And(HaveLen(3), HaveEach(And(
				MatchRegexp(`^::(error|warning) title=[^,:]+(,file=[^,:]+)?::`), Not(MatchRegexp(`##[a-z]*\[|\x1b`)),
			))), text)
		}
	})
})
