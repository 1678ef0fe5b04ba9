package prompt_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/prompt"
)

// FuzzTemplate wants a text that is carried to itself to leave what it was found in alone.
func FuzzTemplate(f *testing.F) {
	f.Add("You serve {{ name }}.\nToday is {{day}}. {x} {{name}}", "Hi. You serve Bo.\nToday is 1. {x} Bo\n")
	f.Add(docs, "Docs:\n- a\n- c\nRefund.")
	f.Add("a{{#each b}}{{#if c}}d{{else}}{{e}}{{/if}}{{/each}}<% if x %>%s<% end %>", "add!")
	f.Fuzz(func(t *testing.T, source, recorded string) {
		g, text := NewWithT(t), prompt.NewText(source, nil)
		g.Expect(text.Match(prompt.Normalize(source))).NotTo(BeNil())
		if place := text.Find(recorded); place != nil {
			carried, err := place.Carry(text, nil, nil)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(place.Before + carried + place.After).To(Equal(strings.ReplaceAll(recorded, "\r\n", "\n")))
		}
		_, _, _ = text.Refill(recorded, nil, nil) // it must not panic
	})
}
