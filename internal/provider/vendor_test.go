package provider

import (
	"context"
	"errors"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	messages  = `{"model":"m","stream":true,"messages":[{"role":"user","content":"Hi"}]}`
	contents  = `{"contents":[{"parts":[{"text":"Hi"}]}]}`
	azurePath = "/openai/deployments/d/chat/completions?api-version=2024-02-01"
)

func recorded(path, body string) wire.Request {
	GinkgoHelper()
	r, err := wire.ParseCall(path, nil, []byte(body))
	Expect(err).NotTo(HaveOccurred())
	return r
}

// keysAnd gives every vendor a key, and the address if there is one.
func keysAnd(address string) func(string) string {
	return func(name string) string {
		for _, v := range vendors {
			if slices.Contains(v.addresses, name) {
				return address
			}
		}
		return name + "-value"
	}
}

var _ = DescribeTable("each API is asked in its own way",
	func(ctx context.Context, base, path, body, sentTo, header, key string) {
		s := standin.Start(func(standin.Call) standin.Reply { return standin.Calling("f", `{"a":1}`) })
		DeferCleanup(s.Close)
		r := recorded(path, body)
		response, err := New(config.Provider{BaseURL: s.URL + base}, keysAnd(s.URL)).Ask(ctx, r, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(r.API.Output(response.Messages).Calls).To(HaveExactElements(HaveField("Arguments", `{"a":1}`)))
		call := s.Calls()[0]
		Expect([]string{call.Path, call.Header.Get(header), call.Opening()}).To(HaveExactElements(sentTo, key, "Hi"))
		Expect(call.Raw).To(MatchJSON(body))
	},
	Entry(nil, "", "/responses", `{"input":"Hi","stream":true}`, "/v1/responses", bearer, "Bearer OPENAI_API_KEY-value"),
	Entry(nil, "/v1", "/messages?beta=true", messages, "/v1/messages?beta=true", "X-Api-Key", "ANTHROPIC_API_KEY-value"),
	Entry(nil, "", "/v1/messages", messages, "/v1/messages", "Anthropic-Version", "2023-06-01"),
	Entry(nil, "/v1", "/v1alpha/models/g:streamGenerateContent?alt=sse&key=k", contents, "/v1alpha/models/g:streamGenerateContent?alt=sse", "X-Goog-Api-Key", "GOOGLE_API_KEY-value"),
	Entry(nil, "/v1/projects/p/locations/l", "/v1/projects/q/locations/r/publishers/google/models/g:generateContent", contents,
		"/v1/projects/p/locations/l/publishers/google/models/g:generateContent", bearer, ""),
	Entry(nil, "", azurePath, messages, azurePath, "Api-Key", "AZURE_OPENAI_API_KEY-value"),
	Entry(nil, "/v1", azurePath, messages, "/v1/chat/completions", bearer, "Bearer OPENAI_API_KEY-value"),
)

// These only work out settings, with no client that could connect.
var _ = Describe("credentials", func() {
	It("go to the first vendor only, when there is no base_url", func() {
		r := newRouter(config.Provider{APIKeyEnv: "MINE", Headers: map[string]string{"A": "b"}}, keysAnd(""))
		t, err := r.target(question)
		Expect(err).NotTo(HaveOccurred())
		Expect(t.request.Header.Get(bearer)).To(Equal("Bearer MINE-value"))
		t, err = r.target(recorded("/messages", messages))
		Expect(err).NotTo(HaveOccurred())
		Expect(t.name).To(Equal("https://api.anthropic.com/v1/messages"))
		Expect(t.request.Header).To(And(HaveKeyWithValue("X-Api-Key", []string{"ANTHROPIC_API_KEY-value"}), Not(HaveKey("A")), Not(HaveKey(bearer))))
	})

	DescribeTable("of one vendor never reach another's host", func(p config.Provider) {
		t, err := newRouter(p, keysAnd("")).target(question)
		Expect(err).NotTo(HaveOccurred())
		Expect(t.request.Header.Get(bearer)).To(Equal("Bearer " + vendors[owner(t.base)].keys[0].variable + "-value"))
	},
		Entry(nil, config.Provider{BaseURL: "https://api.anthropic.com/v1"}),
		Entry(nil, config.Provider{APIKeyEnv: "ANTHROPIC_API_KEY"}),
	)

	It("have nowhere to go for Azure with no address", func() {
		Expect(newRouter(config.Provider{}, keysAnd("")).target(recorded(azurePath, messages))).Error().To(beFatal("AZURE_OPENAI_ENDPOINT"))
	})
})

var _ = It("retries a cut stream, and one with an error inside", func() {
	const piece = `data: {"choices":[{"delta":{"content":"h"}}]}` + "\n\n"
	c := serve(reply(200, piece), reply(200, piece+`data: {"error":{"message":"busy"}}`), ok).client(config.Provider{})
	Expect(ask(c)).To(Succeed())
	Expect(c.Retries()).To(Equal(2))
})

var _ = DescribeTable("a model that is gone", func(status int, body string, want bool) {
	var fatal *FatalError
	err := ask(serve(reply(status, body)).client(config.Provider{}))
	Expect(errors.As(err, &fatal) && fatal.ModelGone).To(Equal(want))
},
	Entry(nil, 404, `{"error":{"type":"not_found_error","message":"model: m"}}`, true),
	Entry(nil, 410, "", true),
	Entry(nil, 400, `{"error":{"message":"The model m has been decommissioned"}}`, true),
	Entry(nil, 404, "404 page not found", false),
	Entry(nil, 400, `{"error":{"message":"temperature is deprecated for this model"}}`, false),
)

var _ = DescribeTable("Upstream falls back on LangChain's variables", func(vendor, variable string) {
	env := map[string]string{variable: "http://127.0.0.1:1/gateway"}
	lookUp := func(name string) string { return env[name] }
	Expect(Upstream(config.Provider{}, vendor, lookUp)).To(HaveField("Host", "127.0.0.1:1"))
	env[vendors[vendor].addresses[0]] = "http://127.0.0.1:2"
	Expect(Upstream(config.Provider{}, vendor, lookUp)).To(HaveField("Host", "127.0.0.1:2"))
},
	Entry(nil, openAI, "OPENAI_API_BASE"),
	Entry(nil, anthropic, "ANTHROPIC_API_URL"),
)
