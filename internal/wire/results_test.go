package wire_test

import (
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/wire"
)

var _ = Describe("Tool results", func() {
	DescribeTable("read back as they were written", func(api wire.API, marksErrors bool) {
		calls := []wire.ToolCall{{ID: "a", Name: "get", Arguments: "{}"}, {ID: "b", Name: "pay", Arguments: "free text"}}
		for _, content := range []string{"plain \"text\"\n", `{"n":1.10}`, `{"output":"x"}`, `{"error":"x"}`, "[1]"} {
			var got []wire.ToolResult
			for _, m := range api.ResultMessages(calls, []wire.ToolResult{{Content: content}, {Content: content + "!", IsError: true}}) {
				Expect(api.Read(m).Role).To(Equal(wire.RoleTool))
				got = append(got, api.Read(m).Results...)
			}
			Expect(got).To(HaveExactElements(
				And(HaveField("CallID", "a"), HaveField("Content", content), HaveField("IsError", false)),
				And(HaveField("CallID", "b"), HaveField("Content", content+"!"), HaveField("IsError", marksErrors))))
		}
		Expect(api.ResultMessages(calls, nil)).To(BeEmpty())
	},
		Entry(nil, wire.Chat, false), Entry(nil, wire.Responses, false), Entry(nil, wire.Anthropic, true), Entry(nil, wire.Gemini, true),
	)

	DescribeTable("are replaced in place", func(api wire.API, n int, before, after string) {
		Expect(string(api.WithResult(jsontext.Value(before), n, wire.ToolResult{Content: "new"}))).To(Equal(after))
		Expect(string(api.WithResult(jsontext.Value(before), n+1, wire.ToolResult{Content: "new"}))).To(Equal(before))
	},
		Entry(nil, wire.Chat, 0, `{"role":"tool","content":"old","x":1.0}`, `{"role":"tool","content":"new","x":1.0}`),
		Entry(nil, wire.Responses, 0, `{"type":"function_call_output","output":"old","status":"failed"}`, `{"type":"function_call_output","output":"new","status":"completed"}`),
		Entry(nil, wire.Anthropic, 1,
			`{"role":"user","content":[{"type":"tool_result"},{"type":"text"},{"type":"tool_result","is_error":true,"cache_control":{}}]}`,
			`{"role":"user","content":[{"type":"tool_result"},{"type":"text"},{"type":"tool_result","cache_control":{},"content":"new"}]}`),
		Entry(nil, wire.Gemini, 0,
			`{"parts":{"function_response":{"name":"get","response":{}},"thoughtSignature":"s"}}`,
			`{"parts":{"function_response":{"name":"get","response":{"output":"new"}},"thoughtSignature":"s"}}`),
	)
})
