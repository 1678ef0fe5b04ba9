package prompt_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/prompt"
)

// FuzzTemplate wants the values that Match finds to give the text back.
func FuzzTemplate(f *testing.F) {
	f.Add("You serve {{ name }}.\nToday is {{day}}. {x} {{name}}", "Ann {{day}}", "You serve Bo.\nToday is 1. {x} Bo")
	f.Add("{{{a}}}{{b}}", "}", "{}")
	f.Fuzz(func(t *testing.T, source, value, other string) {
		g, template := NewWithT(t), prompt.Parse(source)
		g.Expect(prompt.Parse(template.String())).To(Equal(template))
		given := values{}
		for _, name := range template.Names() {
			given[name] = value
		}
		filled, missing := template.Fill(given)
		g.Expect(missing).To(BeEmpty())
		if len(given) <= 1 && len(filled) < 1000 { // beyond that, the search may give up
			_, ok := template.Match(filled)
			g.Expect(ok).To(BeTrue())
		}
		for _, text := range []string{filled, other} {
			if found, ok := template.Match(text); ok {
				g.Expect(template.Fill(found)).To(Equal(text))
			}
			for name, recovered := range template.Recover(text) {
				g.Expect(given).To(HaveKey(name))
				g.Expect(text).To(ContainSubstring(recovered))
			}
		}
	})
}
