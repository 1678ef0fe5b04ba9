package plain_test

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/goldtape/goldtape/internal/plain"
)

func TestPlain(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "plain")
}

var _ = DescribeTable("Line",
	func(in, want string) { Expect(plain.Line(in)).To(Equal(want)) },
	Entry("keeps ordinary text", `Größe 返金 a::b ## c [d] C:\dir`, `Größe 返金 a::b ## c [d] C:\dir`),
	Entry("keeps joined emoji and Persian", "👩\u200d💻 ❤\ufe0f می\u200cشود", "👩\u200d💻 ❤\ufe0f می\u200cشود"),
	Entry("shows line breaks", "a\r\nb\u0085c\u2028d", `a\r\nb\u0085c\u2028d`),
	Entry("shows terminal controls", "\x1b[31m\x00\b\x7f\u009b", `\x1b[31m\x00\b\x7f\u009b`),
	Entry("shows bidi overrides", "a\u202eb\u2066c", `a\u202eb\u2066c`),
	Entry("shows bad UTF-8 and what XML forbids", "\xff\xed\xa0\x80\uffff", `\xff\xed\xa0\x80\uffff`),
	Entry("breaks a GitHub command", "::error::x", `\::error::x`),
	Entry("breaks one after spaces", " \u00a0::stop-commands::x", " \u00a0\\::stop-commands::x"),
	Entry("breaks the legacy form in mid-line", "a ###[error]x", `a ###\[error]x`),
	Entry("breaks Azure and TeamCity commands", "a ##vso[task.complete] ##teamcity[buildStatus]", `a ##vso\[task.complete] ##teamcity\[buildStatus]`),
	Entry("shows joiners inside a command", "\u200d::a #\u200d#[b]", `\u200d::a #\u200d#[b]`),
)

var _ = DescribeTable("Block",
	func(in, want string) { Expect(plain.Block(in, "  ")).To(Equal(want)) },
	Entry("prefixes each line", "a\r\n\tb\n", "  a\n      b"),
	Entry("breaks a command on a later line", "a\n::error::x", "  a\n  \\::error::x"),
	Entry("shows a lone carriage return", "a\r::error::x", `  a\r::error::x`),
)

var _ = DescribeTable("Cut",
	func(in string, runes int, want string) { Expect(plain.Cut(in, runes)).To(Equal(want)) },
	Entry("keeps what fits", "返金する", 4, "返金する"),
	Entry("counts the ellipsis", "返金する", 3, "返金…"),
	Entry("keeps bad bytes for Line to show", "\xff\xfeab", 3, "\xff\xfe…"),
	Entry("gives nothing for no room", "a", 0, ""),
)

var _ = Describe("any text", func() {
	pieces := rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom(
		[]string{"#", "##", "[", "vso", "::", ":", " ", "\n", "\r", "\x1b", "\xff", "\u200d", "\u202e", "\U000e0041", `\`})))
	text := rapid.Custom(func(t *rapid.T) (s string) {
		for _, piece := range pieces.Draw(t, "pieces") {
			s += piece
		}
		return s
	})
	const unsafe = `^\s*::|##[a-z]*\[|[\x00-\x1f\x7f-\x{9f}\x{202e}\x{e0041}]`

	It("becomes a safe line, which a second pass leaves alone", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g, line := NewWithT(t), plain.Line(text.Draw(t, "text"))
			g.Expect(utf8.ValidString(line)).To(BeTrue())
			g.Expect(line).NotTo(MatchRegexp(unsafe))
			g.Expect(plain.Line(line)).To(Equal(line))
		})
	})

	It("keeps its meaning in safe JSON, even when written a byte at a time", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g := NewWithT(t)
			encoded, err := json.Marshal(text.Draw(t, "text"))
			g.Expect(err).NotTo(HaveOccurred())
			var out bytes.Buffer
			w := plain.JSON(&out)
			for i := range encoded {
				g.Expect(w.Write(encoded[i : i+1])).To(Equal(1))
			}
			g.Expect(out.String()).To(MatchJSON(encoded))
			g.Expect(out.String()).NotTo(MatchRegexp(unsafe))
		})
	})
})
