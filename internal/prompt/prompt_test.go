package prompt_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/prompt"
)

func TestPrompt(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "prompt")
}

type values = map[string]string

var _ = Describe("a template", func() {
	It("takes only names in double braces for placeholders", func() {
		t := prompt.Parse(`{{ user.name }} {{größe}} {{user.name}} {{ 7*7 }} {x} {{}} {"a":{"b":1}}`)
		Expect(t.Names()).To(Equal([]string{"größe", "user.name"}))
		Expect(t.String()).To(Equal(`{{user.name}} {{größe}} {{user.name}} {{ 7*7 }} {x} {{}} {"a":{"b":1}}`))
	})

	It("fills from the first map that holds a name, and never reads a value as a template", func() {
		text, missing := prompt.Parse("{{a}}|{{b}}|{{c}}").Fill(values{"a": "{{b}} $1", "c": ""}, values{"a": "x", "b": "B", "c": "x"})
		Expect(text).To(Equal("{{b}} $1|B|"))
		Expect(missing).To(BeEmpty())
	})

	It("names each missing value once", func() {
		_, missing := prompt.Parse("{{b}} {{a}} {{b}} {{c}}").Fill(values{"a": "A"})
		Expect(missing).To(Equal([]string{"b", "c"}))
	})

	It("gives up on a search that would not end", func() {
		_, ok := prompt.Parse("{{a}} {{b}} {{c}} {{d}} {{e}} {{a}}!").Match(strings.Repeat("x ", 500))
		Expect(ok).To(BeFalse())
	})
})

var _ = DescribeTable("Match",
	func(template, text string, want values) {
		t := prompt.Parse(template)
		got, ok := t.Match(text)
		Expect(ok).To(Equal(want != nil))
		Expect(got).To(Equal(want))
		if ok {
			filled, _ := t.Fill(got)
			Expect(filled).To(Equal(text))
		}
	},
	Entry("plain text", "Hi.", "Hi.", values{}),
	Entry("plain text with more after it", "Hi.", "Hi. Bye.", nil),
	Entry("a value of several lines", "A {{x}} (.*)", "A 1\n2 (.*)", values{"x": "1\n2"}),
	Entry("an empty value", "A{{x}}.", "A.", values{"x": ""}),
	Entry("the shortest first", "{{a}}, {{b}}", "1, 2, 3", values{"a": "1", "b": "2, 3"}),
	Entry("a repeated name", "{{a}}-{{b}}-{{a}}", "1-2-3-1-2", values{"a": "1-2", "b": "3"}),
	Entry("a repeated name with two values", "{{a}} and {{a}}", "1 and 2", nil),
	Entry("other words", "Help {{a}}.", "Serve Ann.", nil),
)

var _ = DescribeTable("Recover",
	func(template, text string, want values) { Expect(prompt.Parse(template).Recover(text)).To(Equal(want)) },
	Entry("from the whole", "{{a}}\nEnd", "1\n2\nEnd", values{"a": "1\n2"}),
	Entry("from lines that an edit left alone", "New.\nDay: {{day}}\nName: {{name}}", "Name: Ann\nOld.\nDay: Monday", values{"name": "Ann", "day": "Monday"}),
	Entry("not from a line that fits twice", "New.\n- {{a}}", "- 1\n- 2", values{}),
	Entry("not from a line with no words", "New.\n{{a}}", "Old.", values{}),
)

var _ = DescribeTable("Normalize",
	func(text, want string) { Expect(prompt.Normalize(text)).To(Equal(want)) },
	Entry("line ends and final newlines", "a\r\nb\rc\r\n\n", "a\nb\nc"),
	Entry("nothing else", "\n a \n\nb ", "\n a \n\nb "),
)
