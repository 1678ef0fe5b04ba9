package provider

import (
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

// These only work out settings, with no client that could connect.
var _ = Describe("one base_url for two vendors", func() {
	const gateway = "http://127.0.0.1:1/v1"
	type env = map[string]string
	lookUp := func(more env) func(string) string {
		return func(name string) string {
			if value, ok := more[name]; ok {
				return value
			}
			return env{"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a", "GATEWAY_KEY": "g"}[name]
		}
	}
	section := func(own config.Provider) config.Provider {
		return config.Provider{BaseURL: gateway, Vendors: map[string]config.Provider{anthropic: own}}
	}

	DescribeTable("gets, from two clients of one command", func(p config.Provider, more env, anthropicKey, openAIKey string) {
		var guard KeyGuard
		first, err := New(p, lookUp(more)).Guarded(&guard).router.target(recorded("/messages", messages))
		Expect(err).NotTo(HaveOccurred())
		second, err := New(p, lookUp(more)).Guarded(&guard).router.target(question)
		Expect(err).NotTo(HaveOccurred())
		Expect([]string{first.header.Get("X-Api-Key"), second.header.Get(bearer)}).To(HaveExactElements(anthropicKey, openAIKey))
		if openAIKey == "" {
			Expect(second.keyFix).To(ContainSubstring("only one vendor's key"))
		}
	},
		Entry("the first vendor's key alone", config.Provider{BaseURL: gateway}, nil, "a", ""),
		Entry("a key that both variables hold", config.Provider{BaseURL: gateway}, env{"OPENAI_API_KEY": "a"}, "a", "Bearer a"),
		Entry("the key that is named", config.Provider{BaseURL: gateway, APIKeyEnv: "GATEWAY_KEY"}, nil, "g", "Bearer g"),
		Entry("a key that a sub-section names", section(config.Provider{BaseURL: gateway, APIKeyEnv: "ANTHROPIC_API_KEY"}), nil, "a", "Bearer o"),
		Entry("each key, at a sub-section's own address", section(config.Provider{BaseURL: gateway + "/claude"}), nil, "a", "Bearer o"),
		Entry("the key whose SDK points there", config.Provider{BaseURL: gateway}, env{"OPENAI_BASE_URL": gateway}, "", "Bearer o"),
		Entry("both, if both SDKs do", config.Provider{BaseURL: gateway}, env{"OPENAI_BASE_URL": gateway, "ANTHROPIC_BASE_URL": gateway}, "a", "Bearer o"),
	)

	DescribeTable("on an official host", func(host, vendor, key string, want bool) {
		to := &url.URL{Scheme: "https", Host: vendors[host].host}
		Expect(new(KeyGuard).Allows(config.Provider{BaseURL: to.String()}, vendor, to, key, lookUp(nil))).To(Equal(want))
	},
		Entry(nil, openAI, anthropic, "a", false),
		Entry(nil, openAI, anthropic, "unknown", false),
		Entry(nil, anthropic, openAI, "o", false),
		Entry(nil, anthropic, openAI, "a", true),
	)

	It("takes either of Google's variables for its OpenAI-style endpoint", func() {
		t, err := newRouter(config.Provider{BaseURL: "https://" + vendors[gemini].host + "/v1beta/openai"}, lookUp(env{"GEMINI_API_KEY": "m"})).target(question)
		Expect(err).NotTo(HaveOccurred())
		Expect(t.header.Get(bearer)).To(Equal("Bearer m"))
	})
})

var _ = It("keeps an OpenAI key that only the program has from another vendor's host", func() {
	p := config.Provider{BaseURL: "https://api.anthropic.com/v1"}
	to, _ := url.Parse(p.BaseURL)
	allows := func(key string) bool {
		return new(KeyGuard).Allows(p, "openai", to, key, func(string) string { return "" })
	}
	Expect([]bool{allows("sk-proj-made-up"), allows("sk-ant-made-up")}).To(Equal([]bool{false, true}))
})
