package wire_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// eventStream has a comment, CRLF, and no end to its last event.
func eventStream(events ...string) []byte {
	return []byte(": hello\r\n\r\ndata: " + strings.Join(events, "\r\n\r\ndata: "))
}

func chunk(delta string) string { return `{"choices":[{"delta":` + delta + `}]}` }

var _ = DescribeTable("a stream joins into the unstreamed reply",
	func(api wire.API, whole string, events []string, usage wire.Usage, text string, calls int) {
		want, err := api.ParseResponse([]byte(whole))
		Expect(err).NotTo(HaveOccurred())
		got, err := api.ParseResponse(eventStream(events...))
		Expect(err).NotTo(HaveOccurred())
		Expect([]byte(jsonx.Marshal(got))).To(MatchJSON([]byte(jsonx.Marshal(want))))
		Expect(got.Usage).To(Equal(usage))
		Expect(api.Output(got.Messages)).To(And(HaveField("Text", text), HaveField("Calls", HaveLen(calls))))

		head := events[: len(events)-1 : len(events)-1]
		Expect(api.ParseResponse(eventStream(head...))).Error().To(MatchError(wire.ErrIncomplete))
		Expect(api.ParseResponse(eventStream(append(head, `{"cut`)...))).Error().To(MatchError(wire.ErrIncomplete))
		Expect(api.ParseResponse(eventStream(append(head, `{"error":{"message":"busy"}}`)...))).Error().To(MatchError(&wire.Failure{Message: "busy"}))

		for _, stream := range []string{"", "sse", "json"} {
			request := wire.Request{API: api, Params: jsonx.Marshal(map[string]bool{"stream": stream != ""}), Transport: jsonx.Marshal(map[string]string{"stream": stream})}
			_, body := api.ReplyBody(got, request)
			again, err := api.ParseResponse(body)
			Expect(err).NotTo(HaveOccurred())
			Expect([]byte(jsonx.Array(again.Messages))).To(MatchJSON([]byte(jsonx.Array(got.Messages))))
		}
	},
	Entry("Chat Completions", wire.Chat,
		`{"object":"chat.completion","choices":[{"message":{"role":"assistant","content":"A😀","reasoning_content":"rr","tool_calls":[
			{"id":"1","type":"function","function":{"name":"f","arguments":"{}"}},{"id":"2","type":"function","function":{"name":"g","arguments":"{}"}},
			{"id":"","type":"function","function":{"name":"g","arguments":"{}"}}]}}]}`,
		[]string{
			`{"choices":[],"obfuscation":"x"}`, chunk(`{"content":"A\ud83d","reasoning_content":"r"}`), chunk(`{"content":"\ude00","reasoning_content":"r"}`),
			chunk(`{"content":null,"tool_calls":[{"index":0,"id":"1","function":{"name":"f","arguments":"{"}},{"index":1,"id":"2","function":{"name":"g"}}]}`),
			chunk(`{"tool_calls":[{"index":0,"function":{"arguments":"}"}},{"index":1,"function":{"arguments":"{}"}}]}`),
			chunk(`{"tool_calls":[{"id":"","function":{"name":"g","arguments":"{}"}}]}`), "[DONE]",
		}, wire.Usage{}, "A😀", 3),
	Entry("Responses", wire.Responses,
		`{"status":"completed","usage":{"input_tokens":3,"output_tokens":2},"output":[{"type":"reasoning","encrypted_content":"e"},{"type":"web_search_call"},
			{"type":"message","content":[{"type":"output_text","text":"A"}]},{"type":"function_call","name":"f","arguments":"{}"}]}`,
		[]string{
			`{"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"e"}}`,
			`{"type":"response.output_item.done","item":{"type":"web_search_call"}}`,
			`{"type":"response.output_text.delta","delta":"` + strings.Repeat("A", 200_000) + `"}`,
			`{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"A"}]}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","name":"f","arguments":"{}"}}`,
			`{"type":"response.completed","response":{"status":"completed","usage":{"input_tokens":3,"output_tokens":2},"output":[]}}`,
		}, wire.Usage{Input: 3, Output: 2}, "A", 1),
	Entry("Anthropic", wire.Anthropic,
		`{"stop_reason":"tool_use","usage":{"input_tokens":1,"cache_read_input_tokens":2,"output_tokens":5},"content":[{"type":"thinking","thinking":"t","signature":"s"},
			{"type":"server_tool_use","input":{}},{"type":"text","text":"A","citations":[{"n":1},{"n":2}]},{"type":"tool_use","name":"f","input":{"a":1.0}}]}`,
		[]string{
			`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":1,"cache_read_input_tokens":2,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"t"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"s"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"server_tool_use","input":{}}}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"text","text":"A"}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"citations_delta","citation":{"n":1}}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"citations_delta","citation":{"n":2}}}`,
			`{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","name":"f","input":{}}}`,
			`{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{\"a\": 1"}}`,
			`{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":".0}"}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":5}}`, `{"type":"message_stop"}`,
		}, wire.Usage{Input: 3, Output: 5}, "A", 1),
	Entry("Gemini", wire.Gemini,
		`{"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":2,"thoughtsTokenCount":3},"candidates":[{"finishReason":"STOP","content":{"parts":[
			{"text":"t","thought":true},{"text":"AB","thoughtSignature":"s"},{"functionCall":{"name":"f"}},{"functionCall":{"name":"f"}}]}}]}`,
		[]string{
			`{"candidates":[{"content":{"parts":[{"text":"t","thought":true},{"text":"A"}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"text":"B"},{"text":"","thoughtSignature":"s"},{"functionCall":{"name":"f"}},{"functionCall":{"name":"f"}}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"text":""}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":2,"thoughtsTokenCount":3}}`,
		}, wire.Usage{Input: 1, Output: 5}, "AB", 2),
)

var _ = DescribeTable("a blocked Gemini reply is an answer with no text",
	func(body string) {
		Expect(wire.Gemini.ParseResponse([]byte(body))).To(And(HaveField("Finish", "SAFETY"), HaveField("Messages", []raw{raw(`{"role":"model","parts":[]}`)})))
	},
	Entry("the prompt", `data: {"promptFeedback":{"blockReason":"SAFETY"}}`),
	Entry("the candidate", `{"candidates":[{"finishReason":"SAFETY"}]}`),
)

var _ = It("knows a JSON array that was cut", func() {
	Expect(wire.Gemini.ParseResponse([]byte(`[{"candidates":[{"finishReason":"STOP"}]},`))).Error().To(MatchError(wire.ErrIncomplete))
})
