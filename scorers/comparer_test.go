package scorers_test

import (
	"context"
	"errors"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

// spy is a stand-in scorer that matches nothing.
type spy struct {
	asked []scorers.Pair
	err   error
}

func (s *spy) Compare(_ context.Context, p scorers.Pair) (scorers.Score, error) {
	s.asked = append(s.asked, p)
	return scorers.Score{}, s.err
}

var _ = Describe("calls", func() {
	note := scorers.FreeText("$.note", scorers.Strict())

	It("ignores ids and order", func() {
		golden := corpus.Output{Calls: slices.Concat(calls("pay", `{"n":1}`, `{"n":2}`).Calls, calls("mail", `{}`).Calls)}
		candidate := corpus.Output{Calls: slices.Clone(golden.Calls)}
		slices.Reverse(candidate.Calls)
		candidate.Calls[0].ID = "other"
		Expect(compare(scorers.Options{}, golden, candidate)).To(BeEmpty())
	})

	It("misses the same refund twice", func() {
		Expect(compare(scorers.Options{}, calls("pay", `{"n":1}`), calls("pay", `{"n":1}`, `{"n":1}`))).To(Equal([]scorers.Miss{{
			Aspect: scorers.Write, Path: "pay", Candidate: `{"n":1}`, Rule: "exact",
			Reason: "the golden calls pay once, and the candidate calls it 2 times",
		}}))
	})

	It("gives each side of a changed tool its own aspect", func() {
		o := scorers.Options{Tools: []scorers.Tool{{Name: "get_*", Effect: "read"}}}
		Expect(compare(o, calls("pay", `{}`), calls("get_order", `{}`))).To(HaveExactElements(
			HaveField("Aspect", scorers.Read), HaveField("Aspect", scorers.Write)))
	})

	It("pairs by exact arguments first, and scores only those pairs' text, once", func() {
		s := new(spy)
		misses := compare(under(scorers.FreeText("$.note", s)),
			calls("pay", `{"to":"a","note":"x"}`, `{"to":"b","note":"y"}`), calls("pay", `{"to":"b","note":"x"}`, `{"to":"a","note":"y"}`))
		Expect(misses).To(And(HaveLen(2), HaveEach(HaveField("Aspect", scorers.WriteText))))
		Expect(s.asked).To(HaveLen(2))
	})

	It("gives up a perfect pair rather than make a write miss", func() {
		Expect(compare(under(note, scorers.Number("$.n", "1", "")),
			calls("pay", `{"n":2,"note":"x"}`, `{"n":1,"note":"y"}`), calls("pay", `{"n":2,"note":"x"}`, `{"n":3,"note":"y"}`),
		)).To(And(HaveLen(2), HaveEach(HaveField("Aspect", scorers.WriteText))))
	})

	It("keeps a wrong recipient apart from a dropped note", func() {
		Expect(compare(under(note), calls("pay", `{"to":"a","note":"x"}`), calls("pay", `{"to":"b"}`))).To(HaveExactElements(
			HaveField("Aspect", scorers.WriteText), HaveField("Aspect", scorers.Write)))
	})

	It("counts a dropped note as a write if it held an exact field", func() {
		Expect(compare(under(note, scorers.Exact("$.note.to")), calls("pay", `{"note":{"to":"a"}}`), calls("pay", `{}`))).
			To(ConsistOf(HaveField("Aspect", scorers.Write)))
	})

	It("returns a scorer's failure, not a miss", func() {
		s := &spy{err: errors.New("no judge")}
		c := comparer(scorers.Options{Text: s, Tools: under(scorers.FreeText("$.note", s)).Tools})
		Expect(c.Compare(ctx, plain, says("a"), says("b"))).Error().To(MatchError(s.err))
		Expect(c.Compare(ctx, plain, calls("pay", `{"note":"a"}`), calls("pay", `{"note":"b"}`))).Error().
			To(And(MatchError(s.err), MatchError(ContainSubstring("pay $.note"))))
	})
})

var _ = Describe("tools", func() {
	o := scorers.Options{Tools: []scorers.Tool{
		{Name: "get_*", Effect: "read", Origin: "f.yaml:2", Args: []scorers.Rule{scorers.Ignore("$.*")}},
		{Name: "*_token", Effect: "write", Origin: "f.yaml:3"},
		{Name: "get_order", Args: []scorers.Rule{scorers.Exact("$.id")}},
		{Name: "get_old_token", Effect: "read"},
	}}

	It("lets an exact name override globs and inherit the rest", func() {
		c := comparer(o)
		Expect(c.IsWrite("undeclared")).To(BeTrue())
		Expect(c.IsWrite("get_order")).To(BeFalse())
		Expect(c.IsWrite("get_old_token")).To(BeFalse())
		Expect(paths(compare(o, calls("get_order", `{"id":1,"x":1}`), calls("get_order", `{"id":2,"x":2}`)))).To(ConsistOf("get_order $.id"))
	})

	It("reports globs with different effects, and takes the tool for a write", func() {
		Expect(comparer(o).Check(calls("get_token", `{}`))).To(MatchError(
			`f.yaml:3: get_token is a write by "*_token" here, and a read by "get_*" at f.yaml:2; declare it once by its exact name, with its effect`))
		Expect(comparer(o).IsWrite("get_token")).To(BeTrue())
	})

	It("refuses a bad glob or effect", func() {
		Expect(scorers.New(scorers.Options{Tools: []scorers.Tool{{Name: "get_["}}})).Error().To(MatchError(ContainSubstring("glob")))
		Expect(scorers.New(scorers.Options{Tools: []scorers.Tool{{Name: "a", Effect: "reads"}}})).Error().To(MatchError(ContainSubstring("read or write")))
	})
})

var _ = Describe("replies", func() {
	tolerant := scorers.Options{Text: scorers.Tolerance(0)}

	It("ignores prose without a scorer", func() {
		Expect(compare(scorers.Options{}, says("yes"), says("no"))).To(BeEmpty())
	})

	It("reports prose as JSON strings, and no text as absent", func() {
		Expect(compare(tolerant, says("Done."), calls("pay", `{}`))).To(ContainElement(scorers.Miss{
			Aspect: scorers.Reply, Path: "text", Golden: `"Done."`, Rule: "tolerance: 0.6", Reason: "the candidate says nothing"}))
	})

	It("compares JSON by field", func() {
		o := scorers.Options{Output: []scorers.Rule{scorers.Number("$.total", "1", "")}}
		Expect(compare(o, says(`{"total":5,"paid":true}`), says(`{"paid":false,"total":6}`))).To(Equal([]scorers.Miss{{
			Aspect: scorers.Reply, Path: "output $.paid", Golden: "true", Candidate: "false", Rule: "exact", Reason: "the values differ"}}))
	})

	It("misses JSON that has gained a code fence", func() {
		Expect(paths(compare(tolerant, says(`{"a":1}`), says("```\n{\"a\":1}\n```")))).To(ConsistOf("output $"))
	})

	It("takes a bare value for JSON only under a schema or rules", func() {
		Expect(compare(tolerant, says(`"Yes"`), says(`"yes"`))).To(BeEmpty())
		Expect(comparer(tolerant).Compare(ctx, answering(`{}`), says(`"Yes"`), says(`"yes"`))).To(HaveLen(1))
	})

	It("checks output rules for conflicts", func() {
		c := comparer(scorers.Options{Output: []scorers.Rule{scorers.Ignore("$.*"), scorers.Exact("$.a")}})
		Expect(c.Check(says("prose"))).To(Succeed())
		Expect(c.Check(says(`{"a":1}`))).To(MatchError(ContainSubstring("output $.a")))
	})
})

var _ = Describe("PairCalls", func() {
	It("says which call stands for which, and which has no partner", func() {
		golden := calls("pay", `{"n":1}`, `{"n":2,"to":"Ann"}`)
		candidate := calls("pay", `{"n":3,"to":"Ann"}`, `{"n":1}`)
		candidate.Calls = append(candidate.Calls, calls("tip", `{}`).Calls...)
		pair := func(golden, candidate, misses int) OmegaMatcher {
			return And(HaveField("Golden", golden), HaveField("Candidate", candidate), HaveField("Misses", HaveLen(misses)))
		}
		Expect(comparer(scorers.Options{}).PairCalls(ctx, golden.Calls, candidate.Calls)).To(ConsistOf(pair(0, 1, 0), pair(1, 0, 1), pair(-1, 2, 1)))
	})
})
