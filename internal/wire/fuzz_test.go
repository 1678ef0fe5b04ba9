package wire_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

var fuzzedAPIs = []wire.API{wire.Chat, wire.Responses, wire.Anthropic, wire.Gemini}

// FuzzRequest wants a request to be sent as it came, and to take a prompt without losing
// its messages.
func FuzzRequest(f *testing.F) {
	for api, body := range []string{
		`{"model":"m","messages":[{"role":"system","content":[{"type":"text","text":"S"}]},` + hi + `],"tools":[` + getTool + `],"seed":1.0}`,
		`{"model":"m","instructions":"S","input":"Hi","text":{"format":{"type":"json_schema","schema":{}}}}`,
		`{"model":"m","system":[{"type":"text","text":"S"}],"messages":[` + hi + `],"max_tokens":9}`,
		`{"system_instruction":{"parts":{"text":"S"}},"contents":{"parts":[{"text":"Hi"}]},"tools":[{"functionDeclarations":[{"name":"f"}]}]}`,
	} {
		f.Add(uint8(api), []byte(body))
	}
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		g, api := NewWithT(t), fuzzedAPIs[which%4]
		r, err := api.ParseRequest(body)
		if err != nil {
			return
		}
		g.Expect(jsonx.Equal(r.Body(), body)).To(BeTrue(), "%s", r.Body())
		edited, err := api.ParseRequest(r.WithPrompt("New.").Body())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(edited.Prompt()).To(Equal("New."))
		g.Expect(edited.Messages).To(Equal(r.Messages))
		g.Expect(edited.Functions()).To(Equal(r.Functions()))
	})
}

// FuzzResponse wants an answer, whole or streamed, to say the same when it is served
// again in either way.
func FuzzResponse(f *testing.F) {
	for which, body := range []string{
		`{"choices":[{"message":{"role":"assistant","content":"A","tool_calls":[{"id":"c","type":"function","function":{"name":"f","arguments":"{}"}}]},"finish_reason":"stop"}]}`,
		`{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"A"}]},{"type":"function_call","call_id":"c","name":"f","arguments":"{}"}]}`,
		`{"stop_reason":"tool_use","content":[{"type":"text","text":"A"},{"type":"tool_use","id":"c","name":"f","input":{"a":1.0}}]}`,
		`{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":"A"},{"functionCall":{"name":"f","args":{}}}]}}]}`,
	} {
		api := fuzzedAPIs[which]
		r, err := api.ParseResponse([]byte(body))
		NewWithT(f).Expect(err).NotTo(HaveOccurred())
		_, stream := api.ReplyBody(r, streamedRequest(api))
		f.Add(uint8(which), []byte(body))
		f.Add(uint8(which), stream)
	}
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		g, api := NewWithT(t), fuzzedAPIs[which%4]
		r, err := api.ParseResponse(body)
		if err != nil {
			return
		}
		g.Expect(jsonx.Array(r.Messages).IsValid(jsonx.Lenient)).To(BeTrue())
		for _, request := range []wire.Request{{API: api}, streamedRequest(api)} {
			_, served := api.ReplyBody(r, request)
			again, err := api.ParseResponse(served)
			g.Expect(err).NotTo(HaveOccurred(), "%s", served)
			g.Expect(api.Output(again.Messages)).To(Equal(api.Output(r.Messages)), "%s", served)
		}
	})
}

func streamedRequest(api wire.API) wire.Request {
	return wire.Request{API: api, Params: raw(`{"stream":true}`), Transport: raw(`{"stream":"sse"}`)}
}
