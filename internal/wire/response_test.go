package wire_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/wire"
)

var _ = It("splits a response and loses nothing", func() {
	const message, usage = `{"role":"assistant","content":"Hi","signature":"s"}`, `"usage":{"prompt_tokens":3,"completion_tokens":2,"cost":0.10}`
	Expect(wire.Chat.ParseResponse([]byte(`{"model":"m-1","error":null,"choices":[{"index":0,"message":` + message + `,"finish_reason":"stop"}],` + usage + `}`))).
		To(Equal(wire.Response{
			Messages: []raw{raw(message)}, Model: "m-1", Finish: "stop", Usage: wire.Usage{Input: 3, Output: 2},
			Extra: raw(`{"error":null,"choices":[{"index":0}],` + usage + `}`),
		}))
})

var _ = DescribeTable("a 200 that is no answer fails",
	func(body string, want OmegaMatcher) {
		Expect(wire.Chat.ParseResponse([]byte(body))).Error().To(MatchError(want))
	},
	Entry("an error", `{"error":{"message":"busy","code":429}}`, Equal("busy")),
	Entry("an error in the choice", `{"choices":[{"message":{"content":"Hal"},"error":{"message":"lost"}}]}`, Equal("lost")),
	Entry("an error as the reason", `{"choices":[{"message":{"content":"Hal"},"finish_reason":"error"}]}`, ContainSubstring("no finished message")),
	Entry("a chunk of a stream", `{"choices":[{"delta":{"content":"Hal"}}]}`, ContainSubstring("no finished message")),
	Entry("no choice", `{"choices":[]}`, ContainSubstring(`no "choices"`)),
	Entry("a page", `<html>`, ContainSubstring("not JSON")),
)

var _ = DescribeTable("ParseFailure",
	func(body, message, code string) {
		Expect(wire.ParseFailure([]byte(body))).To(Equal(&wire.Failure{Message: message, Code: code}))
	},
	Entry("a code", `{"error":{"message":"m","type":"t","code":"c"}}`, "m", "c"),
	Entry("only a type", `{"error":{"message":"m","type":"t","code":null}}`, "m", "t"),
	Entry("in a list", `[{"error":{"message":"m","code":400}}]`, "m", "400"),
	Entry("a string", `{"error":"m"}`, "m", ""),
	Entry("a detail", `{"detail":"m"}`, "m", ""),
	Entry("a gateway's page", "<h1>Bad\n  gateway</h1>\n", "<h1>Bad gateway</h1>", ""),
)

var _ = DescribeTable("Output",
	func(message, text string, calls ...wire.ToolCall) {
		out := wire.Chat.Output([]raw{raw(message)})
		Expect(out.Text).To(Equal(text))
		Expect(out.Calls).To(HaveExactElements(calls))
	},
	Entry("leaves out reasoning", `{"reasoning_content":"r","content":[{"type":"thinking","text":"r"},{"type":"text","text":"A"},{"type":"text","text":"B"}]}`, "A\nB"),
	Entry("takes a refusal for text", `{"content":null,"refusal":"No."}`, "No."),
	Entry("reads arguments in any form", `{"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{bad"}},{"function":{"name":"g","arguments":{"a":1.0}}},{"function":{"name":"h","arguments":""}}]}`, "",
		wire.ToolCall{ID: "1", Name: "f", Arguments: "{bad"}, wire.ToolCall{Name: "g", Arguments: `{"a":1.0}`}, wire.ToolCall{Name: "h", Arguments: "{}"}),
	Entry("reads custom and legacy calls", `{"tool_calls":[{"custom":{"name":"sql","input":"SELECT 1"}}],"function_call":{"name":"f"}}`, "",
		wire.ToolCall{Name: "sql", Arguments: "SELECT 1"}, wire.ToolCall{Name: "f", Arguments: "{}"}),
)

var _ = It("reads a tool's result that is JSON as its text", func() {
	Expect(wire.Chat.Read(raw(`{"role":"tool","tool_call_id":"c","content":{"ok":true}}`))).
		To(Equal(wire.Message{Role: wire.RoleTool, Results: []wire.ToolResult{{CallID: "c", Content: `{"ok":true}`}}}))
})
