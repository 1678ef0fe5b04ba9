package harness_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
)

// metered returns the address of the project's stand-in with other counts of output tokens.
// With none on either side, it reports no usage.
func (p *project) metered(baseline, candidate func(request []byte) int) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(request))
		answer := httptest.NewRecorder()
		p.server.Config.Handler.ServeHTTP(answer, r)
		output := baseline
		if bytes.Contains(request, []byte(edit)) {
			output = candidate
		}
		usage := `"unmetered":{"a":0`
		if output != nil {
			usage = fmt.Sprintf(`"usage":{"prompt_tokens":100,"completion_tokens":%d`, output(request))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(bytes.Replace(answer.Body.Bytes(), []byte(`"usage":{"prompt_tokens":100,"completion_tokens":10,"total_tokens":110`), []byte(usage), 1))
	}))
	DeferCleanup(server.Close)
	return server.URL + "/v1"
}

func tokens(n int) func([]byte) int { return func([]byte) int { return n } }

var _ = Describe("Spending", func() {
	const prices = "prices: {stand-*: {input: 1000, output: 10000}}" // 0.2 a call
	var p *project
	BeforeEach(func() { p = newProject("") })

	DescribeTable("stops at a budget, and can go on", func(gate, key string) {
		p.fill(4)
		p.gated(gate + ", " + prices)
		r := p.check(harness.CheckOptions{Concurrency: 1})
		Expect(r).To(And(HaveField("Exit", harness.ExitInconclusive), HaveField("Summary", ContainSubstring("raise "+key))))
		Expect(r.Spent.Calls).To(BeNumerically("~", 5, 1))
		Expect(r.Spent.Cost).To(BeNumerically("~", 0.2*float64(r.Spent.Calls), 1e-9))
		rest := p.check(harness.CheckOptions{Resume: true, MaxTokens: 1e6, MaxCost: 100})
		Expect(rest.Exit).To(Equal(harness.ExitPass))
		Expect(rest.Spent.Calls + r.Spent.Calls).To(Equal(12))
	},
		Entry(nil, "max_tokens: 500", "gate.max_tokens"),
		Entry(nil, "max_cost: 0.9", "gate.max_cost"),
	)

	It("refuses a budget in money for a model with no price, before any call", func() {
		p.fill(1)
		p.gated(prices)
		Expect(p.try(harness.CheckOptions{Model: "other", MaxCost: 1})).Error().To(MatchError(ContainSubstring(`"other" has no price`)))
		Expect(p.server.Calls()).To(BeEmpty())
		Expect(p.check(harness.CheckOptions{Model: "other"}).Notes).To(ContainElement(ContainSubstring("The cost leaves out other")))
	})

	It("passes no limit in tokens that the provider gives no usage for", func() {
		p.fill(3)
		p.gated("max_token_growth: {output: 0.2}")
		url := p.metered(nil, nil)
		Expect(p.check(harness.CheckOptions{BaseURL: url})).To(And(HaveField("Exit", harness.ExitInconclusive), HaveField("Summary", ContainSubstring("reports no usage"))))
		Expect(p.check(harness.CheckOptions{BaseURL: url, MaxTokens: 50})).To(And(HaveField("Exit", harness.ExitError), HaveField("Summary", ContainSubstring("reports no usage"))))
	})

	DescribeTable("limits growth in tokens, even in a small corpus", func(whole bool, candidate, exit int, summary string) {
		p.fill(2)
		p.gated("max_token_growth: {input: 0.1, output: 0.2}")
		r := p.check(harness.CheckOptions{WholeRuns: whole, BaseURL: p.metered(tokens(10), tokens(candidate))})
		Expect(r).To(And(HaveField("Exit", exit), HaveField("Summary", ContainSubstring(summary))))
		Expect(r.Policy).To(HaveExactElements(HaveField("Exit", 0), HaveField("Exit", exit)))
	},
		Entry(nil, false, 12, harness.ExitPass, "No regression"),
		Entry(nil, false, 15, harness.ExitRegressed, "(+50.0%), beyond the limit of +20%"),
		Entry(nil, true, 15, harness.ExitRegressed, "gate.max_token_growth.output"),
	)

	It("measures growth on the same pairs at any concurrency", func() {
		p.fill(40)
		p.gated("max_token_growth: {output: 0.2}")
		bySize := func(request []byte) int { return len(request) }
		r := p.check(harness.CheckOptions{Concurrency: 16, BaseURL: p.metered(bySize, bySize)})
		Expect(r.Policy[0].Evidence).To(ContainSubstring("over 32 pairs"))
		Expect(p.check(harness.CheckOptions{Concurrency: 1, Samples: r.Journal}).Policy).To(Equal(r.Policy))
	})

	DescribeTable("is estimated with no call and no file", func(gate string, traces int) {
		p.fill(traces)
		p.gated(gate + prices)
		o := harness.CheckOptions{Config: p.path("goldtape.yaml"), Concurrency: 1}
		e, err := harness.EstimateCheck(GinkgoT().Context(), o)
		Expect(err).NotTo(HaveOccurred())
		Expect(p.server.Calls()).To(BeEmpty())
		Expect(p.path(".goldtape")).NotTo(BeADirectory())
		Expect(e.Changed).To(And(HaveLen(traces), HaveEach(HaveField("Steps", []int{1, 2, 3}))))
		Expect(e.Expected.Cost).To(BeNumerically(">", e.Least.Cost))
		o.MaxCalls = e.Least.Calls
		Expect(p.check(o)).To(And(HaveField("Exit", harness.ExitPass), HaveField("Spent.Calls", e.Least.Calls)))
		Expect(harness.EstimateCheck(GinkgoT().Context(), o)).To(HaveField("Budget.Evidence", HaveSuffix("unless the model hardly varies")))
	},
		Entry("step by step", "", 30),
		Entry("in whole runs", "preset: migration, ", 4),
	)

	Describe("with --reuse", func() {
		reuse := harness.CheckOptions{Reuse: true, Concurrency: 16}

		It("gives a red verdict again with no call, in another folder and into --journal", func() {
			p.fill(40)
			p.gated("")
			p.overpaying(1)
			first := p.check(harness.CheckOptions{Reuse: true, Concurrency: 1, Journal: p.path("a.jsonl")})
			Expect(first.Exit).To(Equal(harness.ExitRegressed))
			moved := filepath.Join(GinkgoT().TempDir(), "moved")
			Expect(os.CopyFS(moved, os.DirFS(p.dir))).To(Succeed())
			p.dir, p.answer = moved, nil
			again := p.check(harness.CheckOptions{Reuse: true, Concurrency: 16, Journal: p.path("b.jsonl")})
			Expect(again).To(And(HaveField("Spent.Calls", 0), HaveField("Traces", first.Traces), HaveField("Notes", ContainElement(HavePrefix("Reused")))))
			Expect(p.check(harness.CheckOptions{Samples: p.path("b.jsonl")}).Traces).To(Equal(first.Traces))
		})

		It("goes on with an unfinished run", func() {
			p.fill(2)
			p.gated("")
			Expect(p.check(harness.CheckOptions{Reuse: true, MaxCalls: 5}).Summary).To(ContainSubstring("go on with --reuse"))
			Expect(p.check(reuse)).To(And(HaveField("Exit", harness.ExitPass), HaveField("Spent.Calls", 1)))
			Expect(filepath.Glob(p.path(".goldtape/reuse/*.jsonl"))).To(HaveLen(1))
		})

		DescribeTable("starts afresh after a change", func(change func(*harness.CheckOptions)) {
			p.fill(2)
			p.gated("")
			o := reuse
			p.check(o)
			change(&o)
			Expect(p.check(o)).To(And(HaveField("Spent.Reused", 0), HaveField("Spent.Calls", BeNumerically(">", 0))))
		},
			Entry("of the prompt", func(*harness.CheckOptions) { p.write("prompt.md", promptFile+"Be kind.\n") }),
			Entry("of the goldens", func(*harness.CheckOptions) { Expect(os.Remove(p.path("golden/t02.json"))).To(Succeed()) }),
			Entry("of the config", func(*harness.CheckOptions) { p.gated("false_alarm: 0.02") }),
			Entry("of a flag", func(o *harness.CheckOptions) { o.Strict = true }),
			Entry("to --all", func(o *harness.CheckOptions) { o.All = true }),
			Entry("that damages the kept samples", func(*harness.CheckOptions) {
				kept, _ := filepath.Glob(p.path(".goldtape/reuse/*.jsonl"))
				Expect(os.WriteFile(kept[0], []byte("x\n"), 0o644)).To(Succeed())
			}),
		)

		It("keeps only the latest few", func() {
			p.fill(1)
			p.gated("")
			for seed := range uint64(10) {
				p.check(harness.CheckOptions{Reuse: true, Seed: seed + 1})
			}
			Expect(filepath.Glob(p.path(".goldtape/reuse/*.jsonl"))).To(HaveLen(8))
		})
	})
})
