package wire_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	toResponses = "/v1/responses"
	toAnthropic = "/v1/messages"
	toGemini    = "/v1beta/models/g:generateContent"
	toAzure     = "/openai/deployments/prod/chat/completions?api-version=2024-02-01"
	toVertex    = "/v1beta1/projects/p/locations/l/publishers/google/models/g:streamGenerateContent?alt=sse"
	azureBody   = `{"messages":[{"role":"user","content":"Hi"}]}`
	geminiBody  = `{"contents":[{"parts":[{"text":"Hi"}]}]}`
)

func parsedCall(path, body string) wire.Request {
	GinkgoHelper()
	r, err := wire.ParseCall(path, nil, []byte(body))
	Expect(err).NotTo(HaveOccurred())
	return r
}

var _ = DescribeTable("a call is sent as it was recorded, and takes a prompt",
	func(path, body, model, prompt string) {
		r := parsedCall(path, body)
		Expect(r.Body()).To(MatchJSON(body))
		Expect([]string{r.Model, r.Prompt()}).To(HaveExactElements(model, prompt))
		edited := r.WithPrompt("New").WithPromptLine("Last").Body()
		Expect(raw(edited).IsValid()).To(BeTrue(), "a member is repeated")
		Expect(parsedCall(path, string(edited)).Prompt()).To(MatchRegexp(`^New\n+Last$`))
	},
	Entry("Azure with no model", toAzure, azureBody, "prod", ""),
	Entry("Azure with another model", toAzure, `{"model":"m","messages":[{"role":"user"}]}`, "prod", ""),
	Entry("a bare input", toResponses, `{"model":"m","input":"Hi","instructions":null,"tools":null}`, "m", ""),
	Entry("no input", toResponses, `{"model":"m","previous_response_id":"r","instructions":"P"}`, "m", "P"),
	Entry("an empty input", toResponses, `{"model":"m","input":[]}`, "m", ""),
	Entry("a developer item", toResponses, `{"model":"m","input":[{"role":"developer","content":[{"type":"input_text","text":"P"}]}]}`, "m", "P"),
	Entry("cached blocks", toAnthropic, `{"model":"m","system":[{"type":"text","text":"P","cache_control":{}}],"messages":[{"role":"user"}]}`, "m", "P"),
	Entry("Vertex", toVertex, geminiBody, "g", ""),
	Entry("snake case and lone objects", toGemini, `{"system_instruction":{"parts":{"text":"P"}},"contents":{"parts":{"text":"Hi"}}}`, "g", "P"),
)

var _ = DescribeTable("Detect passes over other calls",
	func(path string) {
		_, ok := wire.Detect(path)
		Expect(ok).To(BeFalse())
	},
	Entry(nil, "/v1/embeddings?x=/responses"), Entry(nil, "/v1/messages/count_tokens"),
	Entry(nil, "/v1/threads/t/messages"), Entry(nil, "/v1beta/models/g:countTokens"),
)

var _ = It("keeps only known headers and query members", func() {
	header := http.Header{"Anthropic-Beta": {"a", "b"}, "X-Api-Key": {"k"}, "Host": {"h"}}
	r, err := wire.ParseCall(toAnthropic+"?beta=true&key=k", header, []byte(azureBody))
	Expect(err).NotTo(HaveOccurred())
	Expect([]byte(r.Transport)).To(MatchJSON(`{"anthropic-beta":"a,b","beta":"true"}`))
})

var _ = DescribeTable("a model's name stays in its place in a URL",
	func(model string) {
		gemini, azure := parsedCall(toGemini, geminiBody), parsedCall(toAzure, azureBody)
		gemini.Model, azure.Model = model, model
		Expect(gemini.Route()).Error().To(MatchError(ContainSubstring("cannot be part of a URL")))
		Expect(azure.AzureRoute()).Error().To(HaveOccurred())
	},
	Entry(nil, ".."), Entry(nil, "a/../b"), Entry(nil, "a?b"), Entry(nil, "%2e%2e"), Entry(nil, ""),
)

var _ = DescribeTable("tools in any API",
	func(path, body string) {
		r := parsedCall(path, body)
		define := func(text string) wire.Request {
			definitions, err := wire.ParseTools([]byte(text))
			Expect(err).NotTo(HaveOccurred())
			return r.WithFunctions(definitions)
		}
		Expect(define(`[{"name":"old","description":"D","parameters":{"type":"object"}}]`).Body()).To(MatchJSON(body))
		changed := define(`[{"name":"old","parameters":{"required":["a"]}},{"name":"more","parameters":{}}]`)
		Expect(changed.Functions()).To(HaveExactElements(wire.Tool{Name: "old", Parameters: raw(`{"required":["a"]}`)}, HaveField("Name", "more")))
		Expect(string(changed.Tools)).To(And(ContainSubstring("search"), ContainSubstring(`"kept"`)))
		Expect(r.RemoteTools()).To(HaveExactElements("crm"))

		names := map[string]string{"old": "new"}
		r = r.WithToolsRenamed(names)
		r.Messages = []raw{r.API.RenameTools(r.Messages[0], names), r.API.RenameTools(r.Messages[1], names)}
		Expect(r.Body()).To(MatchJSON(strings.ReplaceAll(body, `"old"`, `"new"`)))
		Expect(r.API.Read(r.Messages[1])).To(And(HaveField("Role", wire.RoleTool), HaveField("Results", HaveExactElements(HaveField("Content", "ok")))))
	},
	Entry("Responses", toResponses, `{"tools":[{"type":"web_search"},{"type":"function","name":"old","description":"D","parameters":{"type":"object"},"strict":true,"kept":1},
		{"type":"mcp","server_label":"crm"}],"tool_choice":{"type":"function","name":"old"},
		"input":[{"type":"function_call","name":"old"},{"type":"function_call_output","output":"ok"}]}`),
	Entry("Anthropic", toAnthropic, `{"tools":[{"type":"web_search_1","name":"s"},{"name":"old","description":"D","input_schema":{"type":"object"},"kept":1}],
		"mcp_servers":[{"name":"crm"}],"tool_choice":{"type":"tool","name":"old"},
		"messages":[{"role":"assistant","content":[{"type":"tool_use","name":"old"}]},{"role":"user","content":[{"type":"tool_result","content":"ok"}]}]}`),
	Entry("Gemini", toGemini, `{"tools":[{"function_declarations":[{"name":"old","description":"D","parameters":{"type":"OBJECT"},"kept":1}]},{"google_search":{}},
		{"mcpServers":[{"name":"crm"}]}],"toolConfig":{"functionCallingConfig":{"allowedFunctionNames":["old"]}},
		"contents":[{"role":"model","parts":[{"functionCall":{"name":"old"}}]},{"parts":[{"function_response":{"name":"old","response":{"result":"ok"}}}]}]}`),
)

var _ = It("sets Gemini's settings one by one, in their recorded spelling", func() {
	r := parsedCall(toGemini, `{"contents":[{}],"generation_config":{"seed":1,"top_k":2,"top_p":1}}`)
	r = r.WithNewSeed(7).WithParams(jsonx.Members(raw(`{"generationConfig":{"topK":3,"topP":null}}`)))
	Expect(string(r.Params)).To(Equal(`{"generation_config":{"seed":7,"top_k":3}}`))
})

var _ = It("reads Gemini's schemas as JSON Schema", func() {
	r := parsedCall(toGemini, `{"contents":[{}],"generationConfig":{"responseMimeType":"application/json",
		"responseSchema":{"type":"OBJECT","properties":{"min_items":{"type":"ARRAY","nullable":true,"min_items":"1"}}}}}`)
	Expect([]byte(r.OutputSchema())).To(MatchJSON(`{"type":"object","properties":{"min_items":{"type":["array","null"],"minItems":1}}}`))
	Expect([]byte(wire.FromOpenAPI(raw(`{"anyOf":[{"ref":"#/defs/n"}],"defs":{"n":{"type":3,"enum":["7"],"title":null}}}`)))).
		To(MatchJSON(`{"anyOf":[{"$ref":"#/$defs/n"}],"$defs":{"n":{"type":"integer","enum":[7]}}}`))
})

var _ = It("brings server-side history into the request", func() {
	r := parsedCall(toResponses, `{"input":"B","previous_response_id":"r","conversation":{"id":"c"}}`)
	previous, conversation := r.Continues()
	Expect(previous + conversation).To(Equal("rc"))
	r = r.WithHistory([]raw{raw(`{"role":"system","content":"P"}`), raw(`{"role":"user","content":"A"}`)})
	Expect(r.Prompt()).To(Equal("P"))
	Expect(r.Body()).To(MatchJSON(`{"input":[{"role":"system","content":"P"},{"role":"user","content":"A"},{"role":"user","content":"B"}]}`))
})
