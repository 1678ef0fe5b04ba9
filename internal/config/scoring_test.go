package config_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

var _ = Describe("Scorers and expectations", func() {
	It("make one expectation of each rule, with its own line", func() {
		Expect(loaded(`expect:
  - must_call:
      - get_*
      - {tool: refund, args: {amount: 12.50}}
    trace: a-*
    step: 2
  - {tag: t, call_before: [a, b], contains: 1.10, max_repeats: 2}
`).Expect).To(Equal([]config.Expectation{
			{Trace: "a-*", Step: 2, Kind: "must_call", Tool: "get_*", Origin: "goldtape.yaml:4"},
			{Trace: "a-*", Step: 2, Kind: "must_call", Tool: "refund", Args: []byte(`{"amount":12.50}`), Origin: "goldtape.yaml:5"},
			{Tag: "t", Kind: "call_before", Tool: "a", Then: "b", Origin: "goldtape.yaml:8"},
			{Tag: "t", Kind: "contains", Text: "1.10", Origin: "goldtape.yaml:8"},
			{Tag: "t", Kind: "max_repeats", Limit: 2, Origin: "goldtape.yaml:8"},
		}))
	})

	It("read a schema from beside the config", func() {
		path := save(config.FileName, "version: 1\nexpect: {schema: s.yaml}")
		Expect(os.WriteFile(filepath.Join(filepath.Dir(path), "s.yaml"), []byte("type: object"), 0o600)).To(Succeed())
		Expect(config.Load(path)).To(HaveField("Expect", ConsistOf(HaveField("Schema", BeEquivalentTo(`{"type":"object"}`)))))
	})

	It("give a rule the settings of text", func() {
		c := loaded("output: {$.a: {text: exec, command: [x, y], unsure: judge, rubric: r}}\njudge: {model: m}")
		Expect(c.Text.Scorer).To(Equal("semantic"))
		Expect(c.Output[0].Text).To(Equal(config.Text{Scorer: "exec", Command: []string{"x", "y"}, UnsureToJudge: true, Rubric: "r"}))
	})

	DescribeTable("give a scorer only a key that is meant for its host", func(base, own, url, key string) {
		c := loaded("provider: {" + base + "}\njudge: {provider: {" + own + "}}\nsemantic: {embeddings: {model: m, " + own + "}}")
		Expect([]config.Provider{c.JudgeProvider(), c.EmbeddingsProvider()}).To(HaveEach(And(HaveField("BaseURL", url), HaveField("APIKeyEnv", key))))
	},
		Entry(nil, "base_url: 'http://127.0.0.1:1', api_key_env: K", "", "http://127.0.0.1:1", "K"),
		Entry(nil, "base_url: 'http://127.0.0.1:1', api_key_env: K", "base_url: 'http://127.0.0.1:2'", "http://127.0.0.1:2", ""),
		Entry(nil, "api_key_env: TEAM_CLAUDE", "", "", ""),
		Entry(nil, "api_key_env: TEAM_OPENAI", "", "", "TEAM_OPENAI"),
	)

	DescribeTable("name the line and the fix", func(text, want string) {
		Expect(load(text)).Error().To(MatchError(And(HavePrefix("goldtape.yaml:2: "), ContainSubstring(want))))
	},
		Entry(nil, "text: {unsure: judge}", "add `judge: {model: NAME}`"),
		Entry(nil, "text: exec", "{scorer: exec, command:"),
		Entry(nil, "output: {$.a: exec}", "{text: exec, command:"),
		Entry(nil, "text: {rubric: r}", "no effect on semantic"),
		Entry(nil, "judge: {params: {model: m}}", "set judge.model"),
		Entry(nil, "semantic: {embeddings: {api_key_env: K}}", "names no model"),
		Entry(nil, "semantic: {model_dir: d, embeddings: {model: m}}", "keep one"),
		Entry(nil, "expect: [{tag: t}]", "has no rule"),
		Entry(nil, "expect: {step: 1, contains: x}", "needs a trace"),
		Entry(nil, "expect: {must_call: {args: {a: 1}}}", "names no tool"),
		Entry(nil, "expect: {must_call: []}", "checks nothing"),
		Entry(nil, "expect: {matches: ['(']}", "not a regular expression"),
		Entry(nil, "expect: {schema: gone.json}", "does not exist"),
	)
})
