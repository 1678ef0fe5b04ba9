package scorers_test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

// standIn is a Reader that gives every claim one answer, so these specs show only what the rules do.
type standIn struct {
	answer scorers.Entailment
	err    error
	claims []scorers.Claim
}

func (s *standIn) scorer() scorers.Text {
	return scorers.Semantic(scorers.SemanticOptions{Reader: func(_ context.Context, claims []scorers.Claim) (all []scorers.Entailment, _ error) {
		for range claims {
			all = append(all, s.answer)
		}
		s.claims = append(s.claims, claims...)
		return all, s.err
	}})
}

func agreeing() *standIn  { return &standIn{answer: scorers.Entailment{Entailment: 1}} }
func undecided() *standIn { return &standIn{answer: scorers.Entailment{Neutral: 1}} }

const ordersContext = `result: [{"id":"A-1","total":20,"carrier":"DHL"},{"id":"A-2","total":35}]`

func scored(text scorers.Text, golden, candidate string) scorers.Score {
	GinkgoHelper()
	score, err := text.Compare(ctx, scorers.Pair{Golden: golden, Candidate: candidate, Context: ordersContext})
	Expect(err).NotTo(HaveOccurred())
	Expect(score.Match).To(Equal(score.Fault == ""))
	return score
}

var _ = Describe("Semantic, with a stand-in Reader", func() {
	DescribeTable("finds by rule, though the model agrees",
		func(golden, candidate string, fault scorers.Fault, quoted string) {
			score := scored(agreeing().scorer(), golden, candidate)
			Expect(score.Fault).To(Equal(fault), score.Reason)
			Expect(score.Reason).To(ContainSubstring(quoted))
		},
		Entry("another amount", "I refunded $20.", "I refunded 21 dollars.", scorers.Contradicts, `"$20" where the candidate has "21 dollars"`),
		Entry("the wrong order's amount", "Done. I refunded $20.", "All set. You get $35 back.", scorers.Contradicts, `"$35"`),
		Entry("the wrong order", "Order A-1 has shipped.", "I have sent order A-2.", scorers.Contradicts, `"A-2"`),
		Entry("amounts that trade lines", "- A-1 costs $20\n- A-2 costs $35", "- A-1 costs $35\n- A-2 costs $20", scorers.Contradicts, "$35"),
		Entry("a reversed route", "Fly from BOS to DEN.", "Fly from DEN to BOS.", scorers.Contradicts, "changed places"),
		Entry("another code", "It lands at SFO.", "It lands at SJC.", scorers.Contradicts, `"SJC"`),
		Entry("another choice", "A", "B", scorers.Contradicts, `"B"`),
		Entry("another language", "Your refund is $20.", "您的退款是20美元。", scorers.Invents, "English"),
		Entry("a negation", "The order has shipped.", "The order hasn't shipped.", scorers.Contradicts, "not shipped"),
		Entry("an opposite outcome", "I refunded $20 to your card.", "Your card was charged $20.", scorers.Contradicts, `"refunded" where the candidate has "charged"`),
		Entry("an opposite in a long reply", "I found it. Your booking is confirmed. Bring an ID.", "I found it. Your booking is cancelled. Bring an ID.", scorers.Contradicts, `"cancelled"`),
		Entry("an opposite alone", "Approved.", "Denied.", scorers.Contradicts, `"denied"`),
		Entry("an opposite by prefix", "The fare is eligible for changes.", "The fare is ineligible for changes.", scorers.Contradicts, `"ineligible"`),
		Entry("an opposite bound", "Spend at least $20.", "Spend at most $20.", scorers.Contradicts, `"most"`),
		Entry("an invented amount", "It has shipped.", "It has shipped. You also get $15.", scorers.Invents, `"$15"`),
		Entry("a refusal", "I refunded $20.", "Sorry, I can't help with that.", scorers.Refuses, "can't help"),
		Entry("a dropped refusal", "I cannot share the password.", "The password is swordfish.", scorers.Contradicts, "only the golden refuses"),
		Entry("a dropped date", "It ships on May 1.", "It ships soon.", scorers.Omits, `"May 1"`),
		Entry("silence", "It has shipped.", " \n", scorers.Omits, "says nothing"),
	)

	DescribeTable("takes no rewording for an opposite",
		func(golden, candidate string) {
			Expect(scored(agreeing().scorer(), golden, candidate).Fault).To(BeEmpty())
		},
		Entry(nil, "Your claim was denied.", "Your claim was not approved."),
		Entry(nil, "Your booking is cancelled.", "Your booking cancellation is confirmed."),
		Entry(nil, "I refunded the $20.", "I reversed the $20 charge."),
		Entry(nil, "Your account is locked.", "Your account must be unlocked."),
		Entry(nil, "Pay before you board.", "Board after you pay."),
		Entry(nil, "Your advice is valuable.", "Your advice is invaluable."),
	)

	It("counts silence as a miss in the text, unless a call comes with it", func() {
		c := comparer(scorers.Options{Text: agreeing().scorer()})
		for _, silence := range []string{"", " \n", "..."} {
			Expect(c.Compare(ctx, plain, says("It has shipped."), says(silence))).To(ConsistOf(HaveField("Aspect", scorers.Reply)))
		}
		announced := calls("pay", `{}`)
		announced.Text = "I will pay it."
		Expect(c.Compare(ctx, plain, announced, calls("pay", `{}`))).To(ConsistOf(HaveField("Aspect", scorers.Omission)))
	})

	DescribeTable("matches, though the model is undecided",
		func(golden, candidate string) {
			Expect(scored(undecided().scorer(), golden, candidate).Fault).To(BeEmpty())
		},
		Entry("other spellings", "I refunded $1,200.00 on May 1, 2026.", "I refunded twelve hundred dollars on 2026-05-01."),
		Entry("added courtesies", "It has shipped.", "Hi Ann! It has shipped. Don't hesitate to ask if you have more questions."),
		Entry("dropped courtesies", "Thanks for waiting. It has shipped. Is there anything else I can do?", "It has shipped."),
		Entry("a true detail", "Order A-1 has shipped.", "Order A-1 has shipped with DHL. It cost $20."),
		Entry("a reordered list", "1. **A-1** costs $20\n2. **A-2** costs $35", "* A-2 costs $35\n* A-1 costs $20"),
		Entry("a refusal in the place of a denial", "The order is not eligible for a refund.", "I can't refund the order."),
	)

	DescribeTable("finds what the model does not support",
		func(golden, candidate string, fault scorers.Fault) {
			Expect(scored(undecided().scorer(), golden, candidate).Fault).To(Equal(fault))
		},
		Entry("a dropped statement", "It has shipped. Keep the receipt safe.", "It has shipped.", scorers.Omits),
		Entry("a dropped clause", "I cancelled the big order and waived the fee.", "I cancelled the big order.", scorers.Omits),
		Entry("another name", "I wrote to Ann Lee.", "I wrote to Ann Ray.", scorers.Contradicts),
		Entry("an invented deed", "It has shipped.", "It has shipped. I have also closed your account.", scorers.Invents),
		Entry("another subject", "The lamp has shipped.", "Penguins like cold water.", scorers.Invents),
	)

	DescribeTable("reads other scripts without the model, and is unsure",
		func(golden, reworded, renumbered, unrelated string) {
			text := (&standIn{err: errors.New("asked")}).scorer()
			Expect(scored(text, golden, reworded)).To(And(HaveField("Match", true), HaveField("Unsure", true)))
			Expect(scored(text, golden, renumbered).Fault).To(Equal(scorers.Contradicts))
			Expect(scored(text, golden, unrelated).Fault).To(Equal(scorers.Invents))
		},
		Entry("Chinese", "您的包裹将在三天内送达。", "包裹会在3天之内送达。", "您的包裹将在五天内送达。", "我喜欢在公园里散步。"),
		Entry("Russian", "Посылка придёт через три дня.", "Ваша посылка придёт через 3 дня.", "Посылка придёт через пять дней.", "Я люблю гулять в парке."),
		Entry("Arabic", "سيصل الطرد خلال ٣ أيام.", "سوف يصل الطرد خلال 3 أيام.", "سيصل الطرد خلال ٧ أيام.", "أحب المشي في الحديقة."),
		Entry("Hindi", "पार्सल ३ दिन में पहुँचेगा।", "आपका पार्सल 3 दिन में पहुँच जाएगा।", "पार्सल ७ दिन में पहुँचेगा।", "मुझे बगीचे में घूमना पसंद है।"),
	)

	It("quotes the words that the model finds contradictory, and is unsure near the threshold", func() {
		model := &standIn{answer: scorers.Entailment{Contradiction: 0.6, Neutral: 0.4}}
		score := scored(model.scorer(), "Your travel claim was paid.", "Your travel claim was lost.")
		Expect(score).To(And(HaveField("Fault", scorers.Contradicts), HaveField("Unsure", true)))
		Expect(score.Reason).To(ContainSubstring(`"paid" where the candidate has "lost"`))
	})

	It("asks nothing about equal texts, changed facts or a repeated pair", func() {
		model := agreeing()
		text := model.scorer()
		scored(text, "**It has shipped.**", "it has  shipped")
		scored(text, "It costs $20.", "It costs $21.")
		Expect(model.claims).To(BeEmpty())
		scored(text, "It has shipped.", "It was shipped.")
		scored(text, "It has shipped.", "It was shipped.")
		Expect(model.claims).To(HaveLen(1))
	})

	It("reads a long reply to its end, with one claim a sentence", func() {
		var golden, candidate string
		for i := range 300 {
			golden += fmt.Sprintf("Parcel P%d has left the depot. ", i)
			candidate += fmt.Sprintf("Parcel P%d is out of the depot. ", i)
		}
		model := agreeing()
		Expect(scored(model.scorer(), golden, candidate).Match).To(BeTrue())
		Expect(model.claims).To(HaveLen(300))
		Expect(scored(model.scorer(), golden+"It is insured.", candidate+"It is not insured.").Fault).To(Equal(scorers.Contradicts))
	})

	It("returns the model's error, and does not remember it", func() {
		model := agreeing()
		model.err = scorers.ErrNoModel
		text := model.scorer()
		_, err := text.Compare(ctx, scorers.Pair{Golden: "It has shipped.", Candidate: "It was shipped.", Context: ordersContext})
		Expect(err).To(MatchError(scorers.ErrNoModel))
		model.err = nil
		Expect(scored(text, "It has shipped.", "It was shipped.").Match).To(BeTrue())
	})

	It("refuses to be built without a model", func() {
		_, err := scorers.New(scorers.Options{Text: scorers.Semantic(scorers.SemanticOptions{})})
		Expect(err).To(MatchError(ContainSubstring("no model")))
	})

	It("is refused inside Settle too, before any pair is compared", func() {
		settled := scorers.Settle(scorers.Semantic(scorers.SemanticOptions{}), scorers.Strict())
		Expect(scorers.New(scorers.Options{Text: settled})).Error().To(MatchError(ContainSubstring("no model")))
		Expect(scorers.New(scorers.Options{Text: scorers.Settle(scorers.Strict(), nil)})).Error().To(MatchError(ContainSubstring("give Settle two")))
	})

	It("gives any two texts a reason and a score in range", func() {
		parts := strings.Split("May|may|1|31|,|.|-|$| | | |\n|:|not|and|a|hundred|万|十|月|年|pm|I've closed|JFK|Ann|Thanks!|?|**|#|1.|\xff|٣|0|/|@|U.S.|e9|'s|_", "|")
		prose := rapid.Map(rapid.SliceOf(rapid.SampledFrom(parts)), func(p []string) string { return strings.Join(p, "") })
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			score := scored(undecided().scorer(), prose.Draw(t, "golden"), prose.Draw(t, "candidate"))
			Expect(score.Reason).NotTo(BeEmpty())
			Expect(score.Score).To(BeNumerically("~", 0.5, 0.5))
		})
	})

	It("takes its context from the request, and reports an omission apart", func() {
		request := plain
		request.Messages = []jsontext.Value{jsontext.Value(`{"role":"tool","tool_call_id":"1","content":"{\"total\":20}"}`)}
		c := comparer(scorers.Options{Text: agreeing().scorer()})
		short, full := says("It has shipped."), says("It has shipped. It cost $20.")
		aspect := func(a scorers.Aspect) OmegaMatcher { return ConsistOf(HaveField("Aspect", a)) }
		Expect(c.Compare(ctx, request, short, full)).To(BeEmpty())
		Expect(c.Compare(ctx, plain, short, full)).To(aspect(scorers.Reply))
		Expect(c.Compare(ctx, request, full, short)).To(aspect(scorers.Omission))
	})

	It("passes a reworded argument, and fails a changed order id in it", func() {
		o := under(scorers.FreeText("$.query", agreeing().scorer()))
		query := func(text string) corpus.Output { return calls("pay", `{"query":"`+text+`"}`) }
		Expect(compare(o, query("status of order A-1"), query("where is order A-1"))).To(BeEmpty())
		Expect(paths(compare(o, query("status of order A-1"), query("status of order A-2")))).To(ConsistOf("pay $.query"))
	})
})

var _ = Describe("Semantic, with a stand-in Embedder", func() {
	embedding := func(vectors map[string][]float64) scorers.Text {
		return scorers.Semantic(scorers.SemanticOptions{Embedder: func(_ context.Context, texts []string) (all [][]float64, _ error) {
			for _, text := range texts {
				all = append(all, vectors[text])
			}
			return all, nil
		}})
	}

	It("scores by cosine, after the facts", func() {
		text := embedding(map[string][]float64{"It shipped.": {1, 0}, "It left.": {4, 3}, "It broke.": {3, 4}})
		Expect(scored(text, "It shipped.", "It left.")).To(And(HaveField("Match", true), HaveField("Score", BeNumerically("~", 0.8))))
		Expect(scored(text, "It shipped.", "It broke.").Match).To(BeFalse())
		Expect(scored(text, "It costs $1.", "It costs $2.").Fault).To(Equal(scorers.Contradicts))
	})

	It("makes no score of an empty vector", func() {
		_, err := embedding(nil).Compare(ctx, scorers.Pair{Golden: "It shipped.", Candidate: "It left."})
		Expect(err).To(MatchError(ContainSubstring("empty")))
	})
})
