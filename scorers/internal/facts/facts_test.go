package facts_test

import (
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/scorers/internal/facts"
)

func TestFacts(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "facts")
}

func values(text string) []facts.Fact {
	return slices.DeleteFunc(facts.Read(facts.Plain(text)), func(f facts.Fact) bool { return f.Kind == facts.Name })
}

var _ = Describe("facts", func() {
	DescribeTable("two spellings",
		func(a, b string, same bool) {
			Expect(values(a)).To(HaveLen(1))
			Expect(values(b)).To(HaveLen(1))
			Expect(facts.Same(values(a)[0], values(b)[0])).To(Equal(same))
			Expect(facts.Index(b).Has(values(a)[0])).To(Equal(same))
		},
		EntryDescription("%s, %s: %t"),
		Entry(nil, "$1,200.00", "1200 dollars", true),
		Entry(nil, "$1,200.00", "twelve hundred", true),
		Entry(nil, "USD 1.2k", "one thousand two hundred dollars", true),
		Entry(nil, "1.200,50 €", "€1,200.50", true),
		Entry(nil, "1 200 рублей", "१२००", true),
		Entry(nil, "a hundred and twenty-five", "125", true),
		Entry(nil, "five dollars and ten cents", "$5.10", true),
		Entry(nil, "一千二百零五", "1205", true),
		Entry(nil, "1.2万", "一万二千", true),
		Entry(nil, "١٢٫٥", "12.5", true),
		Entry(nil, "half an hour", "30 minutes", true),
		Entry(nil, "two weeks", "14 business days", true),
		Entry(nil, "24-hour", "1 day", true),
		Entry(nil, "15 per cent", "15%", true),
		Entry(nil, "May 1, 2026", "2026-05-01", true),
		Entry(nil, "the 1st of May", "05/01/2026", true),
		Entry(nil, "二〇二六年五月一日", "1 мая 2026", true),
		Entry(nil, "3 p.m.", "15:00:00", true),
		Entry(nil, "12am", "midnight", true),
		Entry(nil, "a-1001", "A1001", true),
		Entry(nil, "ending in 5826", "card_7815826", true),
		Entry(nil, "https://Example.com/a.", "www.example.com/a", true),
		Entry(nil, "Ann@Example.com", "ann@example.com", true),
		Entry(nil, "$5", "€5", false),
		Entry(nil, "-$5", "$5", false),
		Entry(nil, "5 mg", "5 g", false),
		Entry(nil, "3 days", "3 weeks", false),
		Entry(nil, "9007199254740993", "9007199254740992", false),
		Entry(nil, "007", "7", false),
		Entry(nil, "May 1, 2026", "May 1, 2027", false),
		Entry(nil, "May 1", "June 1", false),
		Entry(nil, "7:30 AM", "7:30 PM", false),
		Entry(nil, "A-1001", "B-1001", false),
		Entry(nil, "https://example.com/a", "https://example.com/A", false),
	)

	It("finds no date in a verb, and no sign in a range", func() {
		Expect(values("May I say that you may march?")).To(BeEmpty())
		Expect(values("$10-$20")).To(HaveExactElements(HaveField("Value", "10"), HaveField("Value", "20")))
	})

	It("indexes JSON", func() {
		set := facts.Index(`{"at":"2026-05-01T15:00:00Z","sizes":[100,200],"user":"ann_lee_42","note":"a\n75 for Jos\u00e9"}`)
		for _, f := range facts.Read("on May 1 at 3 pm, 200 and 75 for Ann Lee and José") {
			Expect(set.Has(f)).To(BeTrue(), f.Written)
		}
	})
})
