package harness_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("Score", func() {
	const pair = `{"golden": "CUST-1234 gets 12.", "candidate": "CUST-1234 gets 21."}`
	judged := func(api string, reply standin.Reply) (*standin.Server, func(context.Context) ([]result.ScoredPair, error)) {
		server := standin.Start(func(standin.Call) standin.Reply { return reply })
		DeferCleanup(server.Close)
		path := filepath.Join(GinkgoT().TempDir(), "goldtape.yaml")
		Expect(os.WriteFile(path, fmt.Appendf(nil, "version: 1\ntext: judge\nredact: ['CUST-\\d+']\n"+
			"judge: {model: j, rubric: Mind the amounts., params: {seed: 7}, provider: {api: %s, base_url: %q}}", api, server.BaseURL()), 0o600)).To(Succeed())
		return server, func(ctx context.Context) ([]result.ScoredPair, error) {
			return harness.Score(ctx, harness.ScoreOptions{Config: path, Pairs: strings.NewReader(pair + "\n" + pair)})
		}
	}

	DescribeTable("asks a judge once, about redacted text", func(ctx context.Context, api string) {
		GinkgoT().Setenv("OPENAI_API_KEY", "for-another-host")
		server, score := judged(api, standin.Reply{Text: `{"match": false, "fault": "contradiction", "reason": "12, not 21"}`})
		for range 2 {
			Expect(score(ctx)).To(And(HaveLen(2), HaveEach(HaveField("Reason", "12, not 21"))))
		}
		Expect(server.Calls()).To(HaveLen(1))
		call := server.Calls()[0]
		Expect([]string{string(call.API), call.Model, call.Header.Get("Authorization")}).To(HaveExactElements(api, "j", ""))
		Expect(call.Prompt()).To(ContainSubstring("Mind the amounts."))
		Expect(call.Opening()).To(ContainSubstring("gets 21."))
		Expect(string(call.Raw)).To(And(ContainSubstring(`"seed":7`), Not(MatchRegexp("temperature|CUST-1234"))))
	}, Entry(nil, "openai-chat"), Entry(nil, "openai-responses"), Entry(nil, "anthropic-messages"), Entry(nil, "gemini"))

	It("takes no verdict from a judge of the same name at another address", func(ctx context.Context) {
		path := filepath.Join(GinkgoT().TempDir(), "goldtape.yaml")
		for _, reason := range []string{"first", "second"} {
			server := standin.Start(func(standin.Call) standin.Reply {
				return standin.Reply{Text: `{"match": true, "reason": "` + reason + `"}`}
			})
			DeferCleanup(server.Close)
			Expect(os.WriteFile(path, fmt.Appendf(nil, "version: 1\ntext: judge\njudge: {model: j, provider: {base_url: %q}}", server.BaseURL()), 0o600)).To(Succeed())
			Expect(harness.Score(ctx, harness.ScoreOptions{Config: path, Pairs: strings.NewReader(pair)})).To(ConsistOf(HaveField("Reason", reason)))
		}
	})

	It("gives no score when the judge's key is refused", func(ctx context.Context) {
		_, score := judged("openai-chat", standin.Reply{Status: http.StatusUnauthorized})
		pairs, err := score(ctx)
		Expect(err).To(MatchError(And(ContainSubstring("401"), ContainSubstring("judge.provider"))))
		Expect(pairs).To(BeEmpty())
	})

	DescribeTable("reads pairs as people save them", func(ctx context.Context, text string, lines ...int) {
		Expect(harness.Score(ctx, harness.ScoreOptions{Scorer: "strict", Pairs: strings.NewReader(text)})).
			To(HaveExactElements(HaveField("Line", lines[0]), HaveField("Line", lines[1])))
	},
		Entry("with marks and CRLF", "\uFEFF"+pair+"\r\n\r\n\uFEFF"+pair, 1, 3),
		Entry("as a list", "[\n"+strings.ReplaceAll(pair, ", ", ",\n")+",\n"+pair+"\n]\n", 2, 4),
		Entry("in UTF-16", "\xff\xfe"+strings.Join(strings.Split(pair+"\n"+pair, ""), "\x00")+"\x00", 1, 2),
	)

	It("finds the best threshold, but not through a miss on other grounds", func() {
		same, different := new(true), new(false)
		Expect(result.AccuracyOf([]result.ScoredPair{
			{Match: true, Score: 0.7, Same: same}, {Score: 0.4, Same: same}, {Score: 0.2, Same: different}, {Score: 0.6, Same: different, Firm: true}, {},
		})).To(Equal(result.Accuracy{Labelled: 4, Right: 3, FalseMisses: 1, BestThreshold: 0.31, BestRight: 4}))
	})
})
