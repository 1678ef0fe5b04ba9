package config_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

var _ = Describe("The keys for recording", func() {
	It("are read", func() {
		key := "ed25519:" + strings.Repeat("ab", 32)
		text := "agent: {command: [python3, a.py, 1.10, ''], env: [SHOP_*]}\nmasks: {today: '\\d+'}\nredact: [a+, b]\nsignatures: {keys: ['" + key + "'], secret_env: S}"
		c := loaded(text)
		Expect(c.Agent).To(Equal(config.Agent{Command: []string{"python3", "a.py", "1.10", ""}, Env: []string{"SHOP_*"}, Timeout: time.Minute}))
		Expect(c.Masks).To(Equal([]config.Pattern{{Name: "today", Expression: `\d+`, Origin: "goldtape.yaml:3"}}))
		Expect(c.Redact).To(HaveExactElements(HaveField("Name", "pattern-1"), HaveField("Expression", "b")))
		Expect(c.Signatures).To(Equal(config.Signatures{Keys: []string{key}, SecretEnv: "S"}))
		Expect(schemaErrors("version: 1\n" + text)).To(BeEmpty())
	})

	DescribeTable("are refused with a fix", func(text, want string) {
		Expect(load(text)).Error().To(MatchError(And(HavePrefix("goldtape.yaml:2: "), ContainSubstring(want), Not(ContainSubstring("hunter2")))))
	},
		Entry(nil, "agent: {command: python3 agent.py}", "[python3, agent.py]"),
		Entry(nil, "agent: {command: a | b}", `[sh, -c, "a | b"]`),
		Entry(nil, "agent: {command: []}", "a list such as"),
		Entry(nil, "agent: {env: [PASSWORD=hunter2]}", "the name alone"),
		Entry(nil, `masks: {id: '\b\d*'}`, "empty text"),
		Entry(nil, "redact: ['a|']", "item 1 of redact can match empty text"),
		Entry(nil, "redact: ['(']", "not a regular expression"),
		Entry(nil, "redact: hunter2", "not a map or a list"),
		Entry(nil, "signatures: {keys: [hunter2]}", "not a public key"),
		Entry(nil, "signatures: {keys: []}", "is empty"),
		Entry(nil, "provider: {api: gemini}", "belongs under candidate.provider"),
		Entry(nil, "candidate: {provider: {api: anthropic}}", `did you mean "anthropic-messages"`),
		Entry(nil, "candidate: {provider: {api: gemini, api_key_env: G}}\nprovider: {base_url: 'http://gateway'}", "give it a base_url"),
	)
})

// route says where a vendor's calls go, and with what.
func route(p config.Provider, vendor string) string {
	if section, ok := p.Vendors[vendor]; ok {
		p = section
	}
	Expect(p.Tries).To(Equal(8))
	return fmt.Sprintf("url=%s key=%s headers=%d usual=%t", p.BaseURL, p.APIKeyEnv, len(p.Headers), !p.NoUsualKey)
}

var _ = Describe("Anthropic's traffic", func() {
	const gateway = "base_url: 'http://g', api_key_env: K, headers: {A: b}"

	DescribeTable("of the baseline", func(provider, want string) {
		Expect(route(loaded("provider: {"+provider+"}").Provider, "anthropic")).To(Equal(want))
	},
		Entry(nil, gateway+", anthropic: {base_url: 'http://a'}", "url=http://a key= headers=0 usual=true"),
		Entry(nil, gateway+", anthropic: {api_key_env: A}", "url=http://g key=A headers=1 usual=true"),
		Entry(nil, "api_key_env: K, anthropic: {headers: {A: b}}", "url= key= headers=1 usual=true"),
	)

	const swap = "api: anthropic-messages"
	DescribeTable("of the candidate", func(provider, candidate, want string) {
		c := loaded("provider: {" + provider + "}\ncandidate: {provider: {" + candidate + "}}")
		Expect(route(*c.Candidate.Provider, "anthropic")).To(Equal(want))
	},
		Entry(nil, "api_key_env: K, headers: {A: b}", swap, "url= key= headers=0 usual=true"),
		Entry(nil, "api_key_env: MY_ANTHROPIC_KEY", swap, "url= key=MY_ANTHROPIC_KEY headers=0 usual=true"),
		Entry(nil, "base_url: 'https://x.openai.azure.com', api_key_env: K", swap, "url= key= headers=0 usual=true"),
		Entry(nil, "base_url: 'https://api.anthropic.com', api_key_env: K", swap, "url=https://api.anthropic.com key=K headers=0 usual=true"),
		Entry(nil, "base_url: 'http://g'", swap, "url=http://g key= headers=0 usual=false"),
		Entry(nil, gateway, swap, "url=http://g key=K headers=1 usual=false"),
		Entry(nil, gateway, swap+", base_url: 'http://c'", "url=http://c key= headers=0 usual=false"),
		Entry(nil, gateway, swap+", anthropic: {base_url: 'http://c', api_key_env: C}", "url=http://c key=C headers=0 usual=false"),
		Entry(nil, gateway+", anthropic: {base_url: 'http://a', api_key_env: A}", swap, "url=http://a key=A headers=0 usual=true"),
		Entry(nil, "anthropic: {base_url: 'http://a', api_key_env: A}", "concurrency: 2", "url=http://a key=A headers=0 usual=true"),
		Entry(nil, "anthropic: {base_url: 'http://a', api_key_env: A}", "base_url: 'http://c'", "url=http://c key= headers=0 usual=false"),
		Entry(nil, "anthropic: {api_key_env: A}", "anthropic: {base_url: 'http://c'}", "url=http://c key= headers=0 usual=false"),
	)
})
