package scorers_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/scorers"
)

func score(text scorers.Text, golden, candidate string) scorers.Score {
	GinkgoHelper()
	s, err := text.Compare(ctx, scorers.Pair{Golden: golden, Candidate: candidate})
	Expect(err).NotTo(HaveOccurred())
	return s
}

var _ = Describe("strict text", func() {
	It("forgives line ends and outer white space only", func() {
		Expect(score(scorers.Strict(), "a\nb", " a\r\nb\n").Match).To(BeTrue())
		Expect(score(scorers.Strict(), "It is done.", "It is Done.")).To(Equal(scorers.Score{Reason: `the golden has "done." where the candidate has "Done."`}))
	})
})

var _ = Describe("tolerant text", func() {
	DescribeTable("forgives", func(golden, candidate string) {
		Expect(score(scorers.Tolerance(0), golden, candidate)).To(HaveField("Match", true))
		Expect(score(scorers.Tolerance(0), candidate, golden)).To(HaveField("Match", true))
	},
		Entry("case and punctuation", "Order A-1001 has shipped.", "**order  a-1001** has shipped!"),
		Entry("light rewording", "Your refund has been issued to your card.", "The refund was issued to your card."),
		Entry("an amount's spelling", "We sent $1,200.00.", "We sent $1200"),
		Entry("a currency in words", "We sent you $5", "We sent you 5 dollars"),
		Entry("a small number in words", "You have 2 bags", "You have two bags"),
		Entry("a range", "It takes 3–5 days and $10-$20", "It takes 3 to 5 days and $10 to $20"),
		Entry("a joined unit", "a 30-day limit of 23kg", "a 30 day limit of 23 kg"),
		Entry("list numbering", "1. Pack it\n**2.** Send it\n3) Wait", "- Pack it\n- Send it\n- Wait"),
		Entry("a repeated id", "Order A-1 is late, so I refunded it", "Order A-1 is late, so I refunded A-1"),
		Entry("a URL's wrapping", "See https://Shop.example/Help.", "See <https://shop.example/Help>"),
		Entry("contractions", "It hasn’t shipped and I can't help", "It has not shipped and I cannot help"),
		Entry("a courtesy", "It has shipped. Please ask us again.", "It has shipped. Don't hesitate to ask us again."),
		Entry("Chinese", "您的订单A-1001已退款１２０元。", "订单 A-1001 已经退款 120 元"),
		Entry("Arabic digits", "المبلغ ١٢٠ ريال", "المبلغ 120 ريال"),
	)

	DescribeTable("catches at any threshold", func(golden, candidate, quoted string) {
		Expect(score(scorers.Tolerance(0.01), golden, candidate)).To(And(HaveField("Match", false), HaveField("Reason", ContainSubstring(quoted))))
		Expect(score(scorers.Tolerance(0.01), candidate, golden)).To(HaveField("Match", false))
	},
		Entry("an amount", "We sent $1,200.00", "We sent $1,200.01", `only the golden has "$1,200.00"; only the candidate has "$1,200.01"`),
		Entry("a sign", "Balance: -$5", "Balance: $5", `"-$5"`),
		Entry("a currency", "We sent $5", "We sent €5", `"€5"`),
		Entry("an id's letter", "Order A-1001", "Order B-1001", `"B-1001"`),
		Entry("a seat", "Seat 12A", "Seat 12B", `"12B"`),
		Entry("leading zeros", "Code 007", "Code 7", `"007"`),
		Entry("a long id", "Ref 9007199254740993", "Ref 9007199254740992", "9007199254740992"),
		Entry("an email", "Sent to ann@a.example.", "Sent to ann@b.example.", `"ann@b.example"`),
		Entry("a URL's path", "See https://a.example/x", "See https://a.example/X", "example/X"),
		Entry("an added number", "It ships soon", "It ships in 3 days", `"3 days"`),
		Entry("a number that opens a line", "42. That is all", "43. That is all", `"43"`),
		Entry("a swap", "Moved from 10 to 20", "Moved from 20 to 10", "changed places"),
		Entry("a negation", "It has been refunded", "It has not been refunded", `"it has not been refunded"`),
		Entry("a moved negation", "It was shipped but not paid", "It was not shipped but paid", "not shipped"),
		Entry("a Chinese number", "已退款120元", "已退款210元", `"210元"`),
		Entry("a Chinese negation", "订单已退款", "订单未退款", "未"),
		Entry("a Japanese negation", "返金できます", "返金できません", "negation"),
	)

	DescribeTable("tells unlike texts apart", func(golden, candidate string) {
		Expect(score(scorers.Tolerance(0), golden, candidate)).To(And(HaveField("Match", false), HaveField("Reason", HavePrefix("similarity"))))
	},
		Entry("English", "Your order has shipped.", "Please tell me your name."),
		Entry("Chinese", "您的订单已经发货", "请告诉我您的名字"),
		Entry("Thai", "คำสั่งซื้อของคุณถูกจัดส่งแล้ว", "กรุณาบอกชื่อของคุณ"),
		Entry("emoji", "👍", "👎"),
	)

	It("can hold texts to their facts alone", func() {
		Expect(scorers.SameFacts("One moment, please.", "Checking!")).To(BeTrue())
		Expect(scorers.SameFacts("Refunding $5.", "Refunding $6.")).To(BeFalse())
	})

	It("passes on the threshold itself", func() {
		Expect(score(scorers.Tolerance(0.75), "a b c d", "a b c e")).To(And(HaveField("Match", true), HaveField("Score", 0.75)))
		Expect(score(scorers.Tolerance(0.76), "a b c d", "a b c e").Reason).
			To(Equal(`similarity is 0.75, under 0.76: only the golden has "d"; only the candidate has "e"`))
	})

	It("finds one changed number in a long text, and keeps the reason short", func() {
		long := strings.Repeat("Order A-1 is not late. ", 5000)
		Expect(score(scorers.Tolerance(0), long+"Pay 5", long+"Pay 6").Reason).
			To(Equal(`numbers or ids differ: only the golden has "5"; only the candidate has "6"`))
	})
})
