package harness_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("One budget for every command", func() {
	// judging has a stand-in judge that finds every pair alike.
	judging := func(gate string) *project {
		p := newProject("")
		p.answer = func(standin.Call, standin.Reply) standin.Reply {
			return standin.Reply{Text: `{"match":true,"reason":"same"}`}
		}
		p.write("goldtape.yaml", fmt.Sprintf("version: 1\nprovider: {base_url: %q, concurrency: 8}\ntext: judge\njudge: {model: j}\ngate: %s\n", p.server.BaseURL(), gate))
		return p
	}
	twenty := func(line string) string {
		var lines strings.Builder
		for i := range 20 {
			fmt.Fprintf(&lines, line+"\n", i)
		}
		return lines.String()
	}

	It("sends no judge's call past the limit in compare, which is then inconclusive", func(ctx SpecContext) {
		p := judging("{max_calls: 3}")
		const chat = `{"id":"c%%[1]d","model":"m","messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"%s"}]}`
		p.write("good.jsonl", twenty(fmt.Sprintf(chat, "Parcel %[1]d has left.")))
		p.write("bad.jsonl", twenty(fmt.Sprintf(chat, "We sent parcel %[1]d.")))

		r, err := harness.Compare(ctx, p.path("good.jsonl"), p.path("bad.jsonl"), harness.CompareOptions{Config: p.path("goldtape.yaml")})

		Expect(err).NotTo(HaveOccurred())
		Expect(p.server.Calls()).To(HaveLen(3))
		Expect(r.Spent.Calls).To(Equal(3))
		Expect(r.Exit).To(Equal(harness.ExitInconclusive))
		Expect(r.Summary).To(ContainSubstring("the budget of 3 calls ran out; raise gate.max_calls or --max-calls"))
	})

	It("stops score at the limit", func(ctx SpecContext) {
		p := judging("{}")
		pairs := strings.NewReader(twenty(`{"golden":"Parcel %[1]d has left.","candidate":"We sent parcel %[1]d."}`))

		_, err := harness.Score(ctx, harness.ScoreOptions{Config: p.path("goldtape.yaml"), Pairs: pairs, MaxCalls: 2})

		Expect(err).To(MatchError(ContainSubstring("the budget of 2 calls ran out")))
		Expect(len(p.server.Calls())).To(BeNumerically("<=", 2))
	})

	DescribeTable("stops a fork", func(ctx SpecContext, gate, why string) {
		p := newProject("gate: " + gate)
		p.fill(1)

		f, err := harness.Fork(ctx, harness.ForkOptions{Config: p.path("goldtape.yaml"), Trace: "t01", At: "1", Concurrency: 1, NoSave: true})

		Expect(err).NotTo(HaveOccurred())
		Expect(p.server.Calls()).To(HaveLen(1))
		Expect(f.Exit).To(Equal(harness.ExitInconclusive))
		Expect(f.Runs).To(HaveEach(And(HaveField("Ended", result.RunStopped), HaveField("Why", ContainSubstring(why)))))
	},
		Entry("at its tokens", "{max_tokens: 1}", "raise gate.max_tokens"),
		Entry("at its cost", "{max_cost: 0.000001, prices: {stand-in: {input: 5, output: 5}}}", "raise gate.max_cost"),
	)
})
