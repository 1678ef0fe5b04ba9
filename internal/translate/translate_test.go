package translate_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/translate"
	"github.com/goldtape/goldtape/internal/wire"
)

func TestTranslate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "translate")
}

const (
	chat      = wire.Chat
	responses = wire.Responses
	anthropic = wire.Anthropic
	gemini    = wire.Gemini
)

var apis = []wire.API{chat, responses, anthropic, gemini}

func parse(api wire.API, body string) wire.Request {
	GinkgoHelper()
	r, err := api.ParseRequest([]byte(body))
	Expect(err).NotTo(HaveOccurred())
	r.Model = "m"
	return r
}

func translated(r wire.Request, to wire.API) (wire.Request, []string) {
	GinkgoHelper()
	out, lost, err := translate.Request(r, to)
	Expect(err).NotTo(HaveOccurred())
	return out, lost
}

// canonical spells JSON one way with its numbers exact, which MatchJSON would round.
func canonical(v []byte) string {
	GinkgoHelper()
	out, err := jsonx.Canonical(v)
	Expect(err).NotTo(HaveOccurred())
	return string(out)
}

const (
	arguments = `{"order":12345678901234567890,"amount":0.10}`
	quoted    = `"{\"order\":12345678901234567890,\"amount\":0.10}"`
	schema    = `{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}`
)

// bodies holds one conversation as each API would have it.
var bodies = map[wire.API]string{
	chat: `{"model":"m","messages":[
		{"role":"system","content":"Be brief."},
		{"role":"user","content":[{"type":"text","text":"Refund these"},
			{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}},
			{"type":"image_url","image_url":{"url":"https://example.com/a.jpg"}}]},
		{"role":"assistant","content":"On it.","tool_calls":[
			{"id":"a","type":"function","function":{"name":"refund","arguments":` + quoted + `}},
			{"id":"b","type":"function","function":{"name":"refund","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"a","content":"done"},
		{"role":"tool","tool_call_id":"b","content":"{\"n\":1}"},
		{"role":"assistant","content":"Refunded."},
		{"role":"user","content":"Thanks"}],
		"tools":[{"type":"function","function":{"name":"refund","description":"Pays back","parameters":` + schema + `}}],
		"tool_choice":{"type":"function","function":{"name":"refund"}},"temperature":0.5,"max_completion_tokens":100}`,
	responses: `{"model":"m","instructions":"Be brief.","input":[
		{"role":"user","content":[{"type":"input_text","text":"Refund these"},
			{"type":"input_image","image_url":"data:image/png;base64,AAAA","detail":"auto"},
			{"type":"input_image","image_url":"https://example.com/a.jpg","detail":"auto"}]},
		{"role":"assistant","content":"On it."},
		{"type":"function_call","call_id":"a","name":"refund","arguments":` + quoted + `},
		{"type":"function_call","call_id":"b","name":"refund","arguments":"{}"},
		{"type":"function_call_output","call_id":"a","output":"done"},
		{"type":"function_call_output","call_id":"b","output":"{\"n\":1}"},
		{"role":"assistant","content":"Refunded."},
		{"role":"user","content":"Thanks"}],
		"tools":[{"type":"function","name":"refund","description":"Pays back","parameters":` + schema + `,"strict":false}],
		"tool_choice":{"type":"function","name":"refund"},"temperature":0.5,"max_output_tokens":100}`,
	anthropic: `{"model":"m","system":"Be brief.","messages":[
		{"role":"user","content":[{"type":"text","text":"Refund these"},
			{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}},
			{"type":"image","source":{"type":"url","url":"https://example.com/a.jpg"}}]},
		{"role":"assistant","content":[{"type":"text","text":"On it."},
			{"type":"tool_use","id":"a","name":"refund","input":` + arguments + `},
			{"type":"tool_use","id":"b","name":"refund","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"done"},
			{"type":"tool_result","tool_use_id":"b","content":"{\"n\":1}"}]},
		{"role":"assistant","content":[{"type":"text","text":"Refunded."}]},
		{"role":"user","content":[{"type":"text","text":"Thanks"}]}],
		"tools":[{"name":"refund","description":"Pays back","input_schema":` + schema + `}],
		"tool_choice":{"type":"tool","name":"refund"},"temperature":0.5,"max_tokens":100}`,
	gemini: `{"systemInstruction":{"parts":[{"text":"Be brief."}]},"contents":[
		{"role":"user","parts":[{"text":"Refund these"},
			{"inlineData":{"mimeType":"image/png","data":"AAAA"}},
			{"fileData":{"mimeType":"image/jpeg","fileUri":"https://example.com/a.jpg"}}]},
		{"role":"model","parts":[{"text":"On it."},
			{"functionCall":{"id":"a","name":"refund","args":` + arguments + `},"thoughtSignature":"skip_thought_signature_validator"},
			{"functionCall":{"id":"b","name":"refund","args":{}}}]},
		{"role":"user","parts":[{"functionResponse":{"id":"a","name":"refund","response":{"output":"done"}}},
			{"functionResponse":{"id":"b","name":"refund","response":{"output":"{\"n\":1}"}}}]},
		{"role":"model","parts":[{"text":"Refunded."}]},
		{"role":"user","parts":[{"text":"Thanks"}]}],
		"tools":[{"functionDeclarations":[{"name":"refund","description":"Pays back","parametersJsonSchema":` + schema + `}]}],
		"toolConfig":{"functionCallingConfig":{"mode":"ANY","allowedFunctionNames":["refund"]}},
		"generationConfig":{"temperature":0.5,"maxOutputTokens":100}}`,
}

var _ = Describe("Request", func() {
	for _, from := range apis {
		It(fmt.Sprintf("leaves %s as it is on the same API", from), func() {
			r := parse(from, bodies[from]).WithParams(jsonx.Members(jsontext.Value(`{"stream":true,"odd":1}`)))
			out, lost := translated(r, from)
			Expect(out).To(Equal(r))
			Expect(lost).To(BeEmpty())
		})

		for _, to := range apis {
			if from == to {
				continue
			}
			It(fmt.Sprintf("turns %s into %s", from, to), func() {
				r := parse(from, bodies[from])
				before := string(r.Body())
				out, lost := translated(r, to)
				Expect(canonical(out.Body())).To(Equal(canonical([]byte(bodies[to]))))
				Expect(out).To(And(HaveField("API", to), HaveField("Model", "m"), HaveField("Transport", BeNil())))
				Expect(out.Prompt()).To(Equal("Be brief."))
				Expect(string(r.Body())).To(Equal(before))
				if from == gemini || to == gemini {
					Expect(lost).To(ConsistOf(ContainSubstring("signature")))
				} else {
					Expect(lost).To(BeEmpty())
				}
			})

			It(fmt.Sprintf("starts a longer conversation like the shorter one, from %s to %s", from, to), func() {
				r := parse(from, bodies[from])
				long, _ := translated(r, to)
				for _, n := range []int{1, len(r.Messages) - 2} {
					shorter := r
					shorter.Messages = r.Messages[:n]
					short, _ := translated(shorter, to)
					Expect(long.Messages[:len(short.Messages)]).To(Equal(short.Messages))
				}
			})
		}
	}

	It("names the APIs when given an unknown one", func() {
		_, _, err := translate.Request(parse(chat, bodies[chat]), "bedrock")
		Expect(err).To(MatchError(And(ContainSubstring(`"bedrock"`), ContainSubstring("anthropic-messages"))))
	})

	It("refuses a tool name that the target would, and says how to rename it", func() {
		r := parse(gemini, `{"contents":[{"parts":[{"text":"Hi"}]}],"tools":[{"functionDeclarations":[{"name":"shop.refund"}]}]}`)
		_, _, err := translate.Request(r, chat)
		Expect(err).To(MatchError(And(ContainSubstring(`"shop.refund"`), ContainSubstring("was:"))))
	})

	It("refuses a message that is no object", func() {
		_, _, err := translate.Request(wire.Request{API: chat, Messages: []jsontext.Value{jsontext.Value(`7`)}}, gemini)
		Expect(err).To(MatchError(ContainSubstring("message 1")))
	})

	It("reports a beta header", func() {
		r, err := wire.ParseCall("/v1/messages", map[string][]string{"Anthropic-Beta": {"x-2025"}}, []byte(bodies[anthropic]))
		Expect(err).NotTo(HaveOccurred())
		_, lost := translated(r, chat)
		Expect(lost).To(ConsistOf(ContainSubstring("anthropic-beta")))
	})
})
