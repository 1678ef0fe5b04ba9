package config_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

var _ = Describe("A bad config", func() {
	DescribeTable("gets one problem, with its line and a fix", func(text string, line int, want string) {
		_, err := load(text)
		Expect(err).To(MatchError(MatchRegexp(`^goldtape\.yaml:%d: .+; .+$`, line)))
		Expect(err).To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, "gate:\n  false_alarms: 0.1", 3, `did you mean "false_alarm"?`),
		Entry(nil, "provider: {baseUrl: x}", 2, `did you mean "base_url"?`),
		Entry(nil, "max_calls: 5", 2, "it belongs under gate"),
		Entry(nil, "max_call: 5", 2, `did you mean "max_calls", under gate?`),
		Entry(nil, "gate: {corpus: x}", 2, "it belongs at the top level"),
		Entry(nil, "text: {zzzzz: 1}", 2, "the keys here are command, rubric, scorer, threshold, unsure"),
		Entry(nil, "corpus: a\ncorpus: b", 3, "repeated from line 2"),
		Entry(nil, "---\ncorpus: b", 2, "a second YAML document"),
		Entry(nil, "gate:\n\tsteady: 0.1", 3, "tab"),
		Entry(nil, "gate:\n  steady: 0.1\n\tunsteady: 0.3\ncorpus: a\n", 4, "tab"),
		Entry(nil, "gate:\n    steady: 0.1\n  unsteady: 0.3\ncorpus: a\n", 4, "indentation"),
		Entry(nil, "tools:\n  a: {}\n  *_id: {effect: read}\n", 4, "in quotes"),
		Entry(nil, "tool_errors: \"\\d\"\ncorpus: a", 2, "single quotes"),
		Entry(nil, "corpus: a\n# caf\xe9 x\ntext: strict", 3, "UTF-8"),
		Entry(nil, "corpus: !env DIR", 2, `tag "!env"`),
		Entry(nil, "candidate: {params: &p {a: *p}}", 2, "inside its own anchor"),
		Entry(nil, "gate: {<<: 1}", 2, "merges only maps"),
		Entry(nil, "corpus:", 2, "is empty"),
		Entry(nil, "gate: [1]", 2, "is not a map"),
		Entry(nil, "provider: {base_url: 'localhost:8080'}", 2, "http or https"),
		Entry(nil, "provider: {api_key_env: $KEY}", 2, "no $"),
		Entry(nil, "provider: {tries: 5}", 2, "6 or more"),
		Entry(nil, "provider: {concurrency: 1.5}", 2, "a whole number"),
		Entry(nil, "provider: {concurrency: 010}", 2, "a whole number"),
		Entry(nil, "provider: {timeout: 0}", 2, "above zero"),
		Entry(nil, "provider:\n  headers:\n    A: x\n    a: y", 5, "line 4"),
		Entry(nil, "candidate:\n  prompt: |\n    Be kind.\n", 3, "save them in a file"),
		Entry(nil, "candidate: {params: {model: x}}", 2, "set candidate.model"),
		Entry(nil, "candidate: {params: {seed: 010}}", 2, "leading zero"),
		Entry(nil, "candidate: {vars: {a: [1]}}", 2, "is a list"),
		Entry(nil, "text: fuzzy", 2, "write semantic, strict, tolerance, judge, exec or ignore"),
		Entry(nil, "text: tolerant", 2, `did you mean "tolerance"?`),
		Entry(nil, "text: {scorer: strict, threshold: 0.5}", 2, "no effect"),
		Entry(nil, "tool_errors: (", 2, "missing closing )"),
		Entry(nil, "tools: {a: read}", 2, "{effect: read}"),
		Entry(nil, "tools: {'a[': {}}", 2, "not a name or a glob"),
		Entry(nil, "tools: {a*: {was: b}}", 2, "neither name can be a glob"),
		Entry(nil, "tools: {a: {was: a}}", 2, "own name"),
		Entry(nil, "tools:\n  a: {was: c}\n  b: {was: c}", 4, "tools.a.was (goldtape.yaml:3)"),
		Entry(nil, "output: {amount: ignore}", 2, "did you mean $.amount?"),
		Entry(nil, "output: {$.order-id: ignore}", 2, "did you mean $['order-id']?"),
		Entry(nil, "output: {$.a: judge}", 2, "has no model"),
		Entry(nil, "output: {$.a: 0.01}", 2, "{abs: 0.01}"),
		Entry(nil, "output: {$.a: {abs: -1}}", 2, "0 or more"),
		Entry(nil, "output: {$.a: {abs: 5%}}", 2, "a number"),
		Entry(nil, "output: {$.a: {within: 5}}", 2, "with its unit"),
		Entry(nil, "output:\n  $.a: ignore\n  $['a']: exact", 4, "$.a (goldtape.yaml:3)"),
		Entry(nil, "output:\n  $.a:\n    abs: 1\n    regex: x", 5, "abs (goldtape.yaml:4)"),
		Entry(nil, "gate: {false_alarm: 1}", 2, "below 1"),
		Entry(nil, "gate: {false_alarm: .nan}", 2, "below 1"),
		Entry(nil, "gate: {unsteady: 2}", 2, "below 1"),
		Entry(nil, "gate: {steady: 0.3}", 2, "0.27 by default"),
		Entry(nil, "gate:\n  steady: 0.2\n  unsteady: 0.2", 4, "line 3"),
		Entry(nil, "gate: {placebo: hello}", 2, "{{id}}"),
		Entry(nil, "gate: {allow_unchecked: yes}", 2, "true or false"),
	)

	DescribeTable("is told about its version", func(text, want string) {
		Expect(config.Load(save(config.FileName, text))).Error().To(MatchError("goldtape.yaml:1: " + want))
	},
		Entry(nil, "", "the file has no version; add the line `version: 1`"),
		Entry(nil, "version: one", `version is "one"; write version: 1`),
		Entry(nil, "version: 2\nnew_key: 1", "version is 2, but this release reads version 1; upgrade goldtape"),
	)

	DescribeTable("never has a secret quoted back", func(text, want string) {
		Expect(load(text)).Error().To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("SECRET")))))
	},
		Entry(nil, "provider: {api_key_env: sk-SECRET}", "looks like a key"),
		Entry(nil, "provider: {api_key_env: gsk_SECRET0123456789abcdefghij}", "looks like a key"),
		Entry(nil, "provider: {api_key: SECRET}", `"api_key_env"`),
		Entry(nil, "provider: {api_key_env:SECRET}", "space after the colon"),
		Entry(nil, "provider: {base_url: 'ftp://u:SECRET@h'}", "http or https"),
		Entry(nil, "provider: {headers: 'Authorization: SECRET'}", "not a map"),
		Entry(nil, "provider: {headers: {Authorization:SECRET}}", "header's name"),
	)

	It("gets all its problems at once, as the manual shows", func() {
		_, err := load("provider:\n  concurency: 4\nmodel: x\ngate:\n  false_alarm: 5")
		Expect(err).To(MatchError(strings.TrimSpace(examples("text")[0])))
	})

	It("cannot grow without bound through aliases", func() {
		text := "candidate:\n  params:\n    a0: &a0 [x]\n"
		for i := range 40 {
			text += fmt.Sprintf("    a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		}
		Expect(load(text)).Error().To(MatchError(ContainSubstring("over a million values")))
	})
})
