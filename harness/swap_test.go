package harness_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

var _ = Describe("a swap of model", func() {
	var p *project
	BeforeEach(func() {
		p = newProject("")
		p.fill(3, func(r object) { r["params"] = object{"logit_bias": object{"1": 1}} })
	})
	wrongAt2 := func(call standin.Call, right standin.Reply) standin.Reply {
		if call.Model == "next" && orderOf(call) == 2 && call.Step() == 2 {
			return refund(2, "1")
		}
		return right
	}

	DescribeTable("replays a trace on another API, and says what was left behind",
		func(api wire.API) {
			p.answer = wrongAt2
			p.configure(fmt.Sprintf("candidate: {model: next, params: {extra: 1}, provider: {api: %s, base_url: %q}}", api, p.server.BaseURL()))
			r := p.check(defaults)
			Expect(judged(r, harness.Regressed)).To(Equal([]string{"t02/2"}))
			Expect(r.Notes).To(ContainElement(ContainSubstring("logit_bias")))
			Expect(sent(p, func(c standin.Call) string {
				return fmt.Sprint(c.Model, " ", c.API, " ", strings.Contains(string(c.Params), "extra"))
			})).To(ConsistOf("stand-in openai-chat false", fmt.Sprint("next ", api, " true")))
		},
		Entry("Responses", wire.Responses), Entry("Anthropic", wire.Anthropic), Entry("Gemini", wire.Gemini),
	)

	It("takes the API from a flag, and refuses one that it does not know", func() {
		p.check(harness.CheckOptions{Model: "next", API: "openai-responses"})
		Expect(p.server.Calls()).To(ContainElement(HaveField("API", wire.Responses)))
		Expect(p.try(harness.CheckOptions{API: "claude"})).Error().To(MatchError(ContainSubstring("anthropic-messages")))
	})

	Context("from one that is retired", func() {
		retire := func(model string) {
			p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
				if call.Model == model {
					return standin.Reply{Status: http.StatusNotFound, Text: "The model `" + model + "` does not exist"}
				}
				return wrongAt2(call, right)
			}
		}

		It("says so, and offers the goldens alone", func() {
			retire("stand-in")
			Expect(p.check(harness.CheckOptions{Model: "next"})).To(And(HaveField("Exit", harness.ExitError), HaveField("Summary", ContainSubstring("--no-control"))))
			r := p.check(harness.CheckOptions{Model: "next", NoControl: true})
			Expect(judged(r, harness.Regressed)).To(Equal([]string{"t02/2"}))
			Expect(r).To(And(HaveField("NoControl", true), HaveField("Corpus", BeNil()), HaveField("Summary", HavePrefix("With no control"))))
		})

		It("makes no such offer when it is the new model that is unknown", func() {
			retire("next")
			Expect(p.check(harness.CheckOptions{Model: "next"}).Summary).NotTo(ContainSubstring("--no-control"))
		})
	})
})

var _ = Describe("a request that could act on the world by itself", func() {
	add := func(p *project, more string) {
		request, err := wire.Responses.ParseRequest([]byte(`{"model":"stand-in","input":"order 1",` + more + `}`))
		Expect(err).NotTo(HaveOccurred())
		response, err := wire.Responses.ParseResponse([]byte(`{"status":"completed","output":[{"type":"function_call","call_id":"c","name":"get_order","arguments":"{\"id\":1}"}]}`))
		Expect(err).NotTo(HaveOccurred())
		trace := &corpus.Trace{ID: "t01", Steps: []corpus.Step{{Request: request, Response: response}}}
		Expect(corpus.Open(p.path("golden")).Add(func(yield func(*corpus.Trace, error) bool) { yield(trace, nil) }, false)).Error().NotTo(HaveOccurred())
		p.configure("candidate: {model: next}")
	}

	It("is asked only with LiveWrites if the provider would run a remote tool", func() {
		p := newProject("")
		add(p, fmt.Sprintf(`"tools":[{"type":"mcp","server_label":"bank","server_url":%q}]`, p.server.URL))
		Expect(p.check(defaults)).To(And(HaveField("Verdict", harness.Unchecked), HaveField("Summary", ContainSubstring("--live-writes"))))
		Expect(p.server.Calls()).To(BeEmpty())
		Expect(p.check(harness.CheckOptions{LiveWrites: true}).Verdict).To(Equal(harness.Unchanged))
	})

	It("is never asked if it would add to a conversation that the provider keeps", func() {
		p := newProject("")
		add(p, `"conversation":"conv_1"`)
		Expect(p.check(harness.CheckOptions{LiveWrites: true}).Verdict).To(Equal(harness.Unchecked))
		Expect(p.server.Calls()).To(BeEmpty())
	})
})

var _ = Describe("secrets", func() {
	It("reach neither the corpus nor the journal, and are no edit or miss", func() {
		const address = "ops@shop.example"
		p := newProject(`redact: {email: '\S+@shop\.example'}`)
		p.write("prompt.md", "Write to "+address+" now.\n"+promptFile)
		p.fill(1, func(r object) {
			messages := r["messages"].([]object)
			messages[0]["content"] = "Write to " + address + " now.\n" + messages[0]["content"].(string)
			messages[6]["content"] = "Ask " + address
		})
		Expect(p.check(defaults).Spent.Calls).To(BeZero())
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if call.Step() == 3 {
				right.Text = "Ask " + address
			}
			return right
		}
		Expect(p.check(harness.CheckOptions{Model: "next", Journal: p.path("s.jsonl")}).Verdict).To(Equal(harness.Unchanged))
		Expect(p.read("golden/t01.json") + p.read("s.jsonl")).To(And(ContainSubstring("Ask "), Not(ContainSubstring(address))))
	})
})
