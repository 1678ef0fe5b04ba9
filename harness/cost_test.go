package harness_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("The cost of a check", func() {
	const traces, steps = 20, 60
	var p *project
	options := func() harness.CheckOptions { return harness.CheckOptions{Config: p.path("goldtape.yaml")} }
	estimate := func(text string) *result.Estimate {
		GinkgoHelper()
		config, asked := p.read("goldtape.yaml"), len(p.server.Calls())
		p.write("goldtape.yaml", strings.Replace(config, "text: tolerance", text, 1))
		defer p.write("goldtape.yaml", config)
		e, err := harness.EstimateCheck(GinkgoT().Context(), options())
		Expect(err).NotTo(HaveOccurred())
		Expect(p.server.Calls()).To(HaveLen(asked))
		return e
	}
	BeforeEach(func() {
		p = newProject("")
		p.fill(traces)
		p.editPrompt()
	})

	It("is estimated with what claims take to learn, less what the memory holds", func() {
		plain, cold := estimate("text: tolerance"), estimate("text: semantic")
		Expect(cold.Least.Calls).To(Equal(steps))
		Expect(cold.Expected.Calls - plain.Expected.Calls).To(And(BeNumerically(">", 4*traces), BeNumerically("<=", 6*traces)))
		Expect(p.path(".goldtape")).NotTo(BeADirectory())
		Expect(harness.Calibrate(GinkgoT().Context(), harness.CalibrateOptions{Config: p.path("goldtape.yaml")})).To(HaveField("Exit", 0))
		Expect(estimate("text: semantic").Expected.Calls).To(And(BeNumerically(">=", steps), BeNumerically("<", plain.Expected.Calls)))
	})

	It("is estimated with a judge's calls, at its own price", func() {
		const judge = "\njudge: {model: j}\ngate: {prices: {j: {input: 1, output: 1}}}"
		some, all := estimate("text: semantic"+judge), estimate("text: judge"+judge)
		Expect(all.Least).To(And(HaveField("Calls", steps), HaveField("Cost", 0.0)))
		Expect(all.Expected.Calls).To(BeNumerically(">=", steps+2*traces))
		Expect(some.Expected.Cost).To(And(BeNumerically(">", 0), BeNumerically("<", all.Expected.Cost)))
	})

	It("is estimated with the pairs that measure growth", func() {
		p.gated("max_token_growth: {output: 0.2}")
		Expect(estimate("text: tolerance").Least.Calls).To(And(Equal(steps+2*32), Equal(p.check(defaults).Spent.Calls)))
	})

	It("is paid once to remember the baseline, with more answers of a step that misses", func() {
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if orderOf(call) == 1 && call.Step() == 2 {
				return refund(1, "21")
			}
			return right
		}
		Expect(harness.RememberBaseline(GinkgoT().Context(), options())).To(And(HaveField("Steps", steps), HaveField("Spent.Calls", steps+5)))
		Expect(p.server.Calls()).NotTo(ContainElement(Satisfy(edited)))
		Expect(harness.RememberBaseline(GinkgoT().Context(), options())).To(HaveField("Spent.Calls", 0))
		Expect(p.path(".goldtape/samples")).NotTo(BeADirectory())
	})

	DescribeTable("counts cached input at its own prices, and failed tries against the budget", func(cachePrices string, perTry float64) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Should-Retry", "false")
			fmt.Fprint(w, `{"choices":[{"message":{},"finish_reason":"abort"}],
				"usage":{"prompt_tokens":100,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}`)
		}))
		DeferCleanup(server.Close)
		p.gated("prices: {stand-in: {input: 1000, output: 10000" + cachePrices + "}}")
		spent := p.check(harness.CheckOptions{BaseURL: server.URL, Concurrency: 1, MaxCost: 2.5 * perTry}).Spent
		Expect(spent).To(And(HaveField("Calls", 3), HaveField("CacheReadTokens", 180), HaveField("CacheWriteTokens", 90)))
		Expect(spent.Cost).To(BeNumerically("~", 3*perTry, 1e-9))
	},
		Entry("with none given", "", 0.01+0.06+0.0375+0.1),
		Entry("with both", ", cache_read: 100, cache_write: 2000", 0.01+0.006+0.06+0.1),
	)
})
