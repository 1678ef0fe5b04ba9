package provider

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

var _ = DescribeTable("A history that its provider refuses is mended",
	func(ctx context.Context, path, body, note, kept string, refusals int) {
		s := standin.Start(standin.Strict(func(standin.Call) standin.Reply { return standin.Reply{Text: "Hi"} }))
		DeferCleanup(s.Close)
		c := New(config.Provider{BaseURL: s.BaseURL()}, getenv)
		for range 2 {
			Expect(c.Ask(ctx, recorded(path, body), nil)).Error().NotTo(HaveOccurred())
		}
		Expect(s.Calls()).To(HaveLen(2 + refusals))
		Expect(string(s.Calls()[refusals].Raw)).To(ContainSubstring(kept))
		Expect(c.Notes()).To(ConsistOf(ContainSubstring(note)))
	},
	Entry("with thinking, under a name that tells nothing", "/messages", `{"model":"ours","messages":[{"role":"user","content":"a"},
		{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"s"}]},{"role":"user","content":"b"},
		{"role":"assistant","content":[{"type":"redacted_thinking","data":"d"},{"type":"text","text":"thinking"}]}]}`,
		"thinking was dropped", `"content":"a"},{"role":"user","content":"b"},{"role":"assistant","content":[{"type":"text","text":"thinking"}]}]`, 1),
	Entry("with no thought signatures", "/v1beta/models/"+standin.Gemini+":generateContent", `{"contents":[
		{"role":"model","parts":[{"functionCall":{"name":"f"},"thoughtSignature":"own"}]},
		{"role":"model","parts":[{"text":"a"},{"functionCall":{"name":"g"}},{"functionCall":{"name":"h"}}]}]}`,
		"placeholder", `"own"}]},{"role":"model","parts":[{"text":"a"},{"functionCall":{"name":"g"},"thoughtSignature":"skip_thought_signature_validator"},{"functionCall":{"name":"h"}}]`, 0),
	Entry("with none in Chat Completions", "/chat/completions", `{"model":"`+standin.Gemini+`","messages":[{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f"}}]}]}`,
		"placeholder", `"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}}`, 1),
	Entry("with reasoning that is no longer stored", "/responses", `{"model":"`+standin.GPT+`","input":[
		{"type":"reasoning","id":"rs_1","summary":[]},{"type":"function_call","id":"fc_1","call_id":"a"},
		{"type":"reasoning","id":"rs_2","encrypted_content":"e"},{"type":"function_call","id":"fc_2","call_id":"b"}]}`,
		"no longer stores", `"input":[{"type":"function_call","call_id":"a"},{"type":"reasoning","id":"rs_2","encrypted_content":"e"},{"type":"function_call","id":"fc_2"`, 1),
)

var _ = Describe("A refusal that repeats", func() {
	var n int
	refusing := func(status int, text string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			n++
			reply(status, fmt.Sprintf(`{"error":{"message":"messages.%d: %s"}}`, n, text))(w, r)
		}
	}
	after := func(answers int, then http.HandlerFunc) *standIn {
		return serve(append(slices.Repeat([]http.HandlerFunc{ok}, answers), then)...)
	}

	DescribeTable("stops the run", func(answers, status int, text string, refusals int, fix string) {
		s := after(answers, refusing(status, text))
		Expect(askMany(s.client(config.Provider{Concurrency: 1}), 200)).To(ContainElement(And(beFatal(text), beFatal(fix))))
		Expect(s.calls.Load()).To(BeEquivalentTo(answers + refusals))
	},
		Entry("soon", 0, 400, "no top_k", 8, "candidate.params"),
		Entry("later, if most calls are answered", 100, 422, "no top_k", 50, "candidate.params"),
		Entry("of access, once that is more than one call's", 1, 403, "no", 8, "the key"),
		Entry("of inputs, if none gets through", 0, 400, "content_filter", 48, "prompt"),
	)

	It("does not, if it is about inputs and others get through", func() {
		Expect(askMany(after(1, refusing(403, "flagged")).client(config.Provider{Concurrency: 1}), 200)).NotTo(ContainElement(beFatal("")))
	})
})

var _ = Describe("The SDKs' header variables", func() {
	env := map[string]string{
		"OPENAI_ORG_ID": "org-1", "OPENAI_PROJECT_ID": "proj-1", "OPENAI_CUSTOM_HEADERS": "X-A: a:1\r\nX-B: b", "ANTHROPIC_CUSTOM_HEADERS": "X-C: c\nanthropic-beta: two",
	}
	sent := func(p config.Provider, r wire.Request) http.Header {
		p.BaseURL = "http://127.0.0.1:1"
		t, err := newRouter(p, func(name string) string { return env[name] }).target(r)
		Expect(err).NotTo(HaveOccurred())
		return t.request.Header
	}
	have := func(name, value string) OmegaMatcher { return HaveKeyWithValue(name, []string{value}) }

	It("are sent, under the config's headers", func() {
		Expect(sent(config.Provider{Headers: map[string]string{"x-b": "mine"}}, question)).To(And(
			have("Openai-Organization", "org-1"), have("Openai-Project", "proj-1"), have("X-A", "a:1"), have("X-B", "mine"), Not(HaveKey("X-C"))))
	})

	It("add betas to the recorded ones", func() {
		r, err := wire.ParseCall("/messages", http.Header{"Anthropic-Beta": {"one,two"}}, []byte(messages))
		Expect(err).NotTo(HaveOccurred())
		Expect(sent(config.Provider{Headers: map[string]string{"anthropic-beta": "three"}}, r)).To(And(have("Anthropic-Beta", "one,two,three"), have("X-C", "c")))
	})

	It("of only one vendor go to a base_url", func() {
		r := newRouter(config.Provider{BaseURL: "http://127.0.0.1:1"}, func(name string) string { return env[name] })
		Expect(r.target(question)).Error().NotTo(HaveOccurred())
		t, err := r.target(recorded("/messages", messages))
		Expect(err).NotTo(HaveOccurred())
		Expect(t.request.Header).NotTo(HaveKey("X-C"))
	})

	It("do not go to a candidate's own server", func() {
		Expect(sent(config.Provider{NoUsualKey: true}, question)).NotTo(Or(HaveKey("X-A"), HaveKey("Openai-Project")))
	})
})
