package translate_test

import (
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// expectPart checks one part of a translation, and that the notes are just those which
// hold the given words.
func expectPart(part func(wire.Request) jsontext.Value) func(wire.API, string, wire.API, string, ...string) {
	return func(from wire.API, body string, to wire.API, want string, words ...string) {
		out, lost := translated(parse(from, body), to)
		Expect(canonical(part(out))).To(Equal(canonical([]byte(want))))
		var notes []any
		for _, w := range words {
			notes = append(notes, ContainSubstring(w))
		}
		Expect(lost).To(ConsistOf(notes...))
	}
}

const (
	hi       = `"messages":[{"role":"user","content":"Hi"}]`
	geminiHi = `"contents":[{"parts":[{"text":"Hi"}]}]`
	twoTools = `"tools":[{"type":"function","function":{"name":"a"}},{"type":"function","function":{"name":"b"}}]`
	onlyA    = `"tool_choice":{"type":"allowed_tools","allowed_tools":{"mode":"auto","tools":[{"type":"function","function":{"name":"a"}}]}}`
	bounded  = `{"type":"object","properties":{"minimum":{"type":"integer","minimum":1}}}`
)

var _ = DescribeTable("history", expectPart(func(r wire.Request) jsontext.Value { return jsonx.Array(r.Messages) }),
	Entry("a bare input", responses, `{"input":"Hi","stream":true}`, chat, `[{"role":"user","content":"Hi"}]`),
	Entry("calls without ids, answered out of order, in snake case", gemini, `{"contents":[
		{"role":"model","parts":[{"text":"hm","thought":true},{"function_call":{"name":"a"}},{"functionCall":{"name":"b","args":{"x_y":1}}}]},
		{"role":"user","parts":[{"functionResponse":{"name":"b","response":{"error":"no"}}},{"function_response":{"name":"a","response":{"t":1.50}}}]}]}`,
		chat, `[{"role":"assistant","tool_calls":[{"id":"call_1","type":"function","function":{"name":"a","arguments":"{}"}},
			{"id":"call_2","type":"function","function":{"name":"b","arguments":"{\"x_y\":1}"}}]},
		{"role":"tool","tool_call_id":"call_1","content":"{\"t\":1.50}"},{"role":"tool","tool_call_id":"call_2","content":"Error: no"}]`,
		"reasoning", "ids", "error flag"),
	Entry("ids that are reused or refused, and broken arguments", chat, `{"max_tokens":9,"messages":[{"role":"user","content":"Hi"},
		{"role":"assistant","tool_calls":[{"id":"call_2","function":{"name":"a","arguments":"{\"x"}}]},{"role":"tool","tool_call_id":"call_2","content":"1"},
		{"role":"assistant","content":" ","tool_calls":[{"id":"call_2","function":{"name":"a","arguments":""}},{"id":"f.a:0","function":{"name":"a"}}]},
		{"role":"tool","tool_call_id":"f.a:0","content":"3"},{"role":"user","content":"Well?"},{"role":"tool","tool_call_id":"call_2","content":"2"}]}`,
		anthropic, `[{"role":"user","content":[{"type":"text","text":"Hi"}]},
		{"role":"assistant","content":[{"type":"tool_use","id":"call_2","name":"a","input":{"arguments":"{\"x"}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_2","content":"1"}]},
		{"role":"assistant","content":[{"type":"tool_use","id":"call_3","name":"a","input":{}},{"type":"tool_use","id":"call_4","name":"a","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_3","content":"2"},
			{"type":"tool_result","tool_use_id":"call_4","content":"3"},{"type":"text","text":"Well?"}]}]`,
		"ids", "not a JSON object", "white space"),
	Entry("a failed result with an image", anthropic, `{"messages":[{"role":"user","content":"Hi"},
		{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"server_tool_use","id":"s"},
			{"type":"tool_use","id":"t","name":"a","input":{},"cache_control":{"type":"ephemeral"}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":[{"type":"text","text":"no"},
			{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}]}]}`,
		gemini, `[{"role":"user","parts":[{"text":"Hi"}]},
		{"role":"model","parts":[{"functionCall":{"id":"t","name":"a","args":{}},"thoughtSignature":"skip_thought_signature_validator"}]},
		{"role":"user","parts":[{"functionResponse":{"id":"t","name":"a","response":{"error":"no"}}}]},
		{"role":"user","parts":[{"text":"[attachment from a]"},{"inlineData":{"mimeType":"image/png","data":"AAAA"}}]}]`,
		"reasoning", "own tools", "cache", "placeholder", "moved"),
	Entry("a result with no call, and a call with no result", responses, `{"previous_response_id":"r","input":[
		{"type":"function_call_output","call_id":"x","output":"1"},{"type":"function_call","id":"fc","call_id":"y","name":"a","arguments":"{}"}]}`,
		chat, `[{"role":"user","content":[{"type":"text","text":"[tool result]"},{"type":"text","text":"1"}]},
		{"role":"assistant","tool_calls":[{"id":"y","type":"function","function":{"name":"a","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"y","content":"[no result was recorded]"}]`,
		"history stored", "no call", "no result"),
	Entry("text after a call", responses, `{"max_output_tokens":20,"input":[{"role":"user","content":"Hi"},
		{"type":"function_call","call_id":"y","name":"a","arguments":"{}"},{"role":"assistant","content":"Wait"},{"type":"function_call_output","call_id":"y","output":""}]}`,
		anthropic, `[{"role":"user","content":[{"type":"text","text":"Hi"}]},
		{"role":"assistant","content":[{"type":"text","text":"Wait"},{"type":"tool_use","id":"y","name":"a","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"y"}]}]`, "moved before"),
	Entry("a later system message", chat, `{"messages":[{"role":"assistant","content":"Hello"},{"role":"developer","content":"Stop"}]}`,
		gemini, `[{"role":"user","parts":[{"text":"[empty]"}]},{"role":"model","parts":[{"text":"Hello"}]},
		{"role":"user","parts":[{"text":"<system>\nStop\n</system>"}]}]`, "[empty]", "<system>"),
	Entry("files", gemini, `{"contents":[{"parts":[{"inlineData":{"mimeType":"application/pdf","data":"-_-_"}},
		{"inlineData":{"mimeType":"text/csv","data":"YSxi"}},{"inlineData":{"mimeType":"video/mp4","data":"AAAA"}},{"fileData":{"fileUri":"gs://b/a.pdf"}}]}]}`,
		responses, `[{"role":"user","content":[{"type":"input_file","filename":"file.pdf","file_data":"data:application/pdf;base64,+/+/"},
		{"type":"input_text","text":"a,b"},{"type":"input_text","text":"[attachment left out]"},{"type":"input_text","text":"[attachment left out]"}]}]`,
		"text files", "video/mp4", "files stored"),
	Entry("a PDF", chat, `{"max_tokens":9,"messages":[{"role":"user","name":"ada","content":[{"type":"file","file":{"filename":"a.pdf","file_data":"AAAA"}}]}]}`,
		anthropic, `[{"role":"user","content":[{"type":"document","title":"a.pdf","source":{"type":"base64","media_type":"application/pdf","data":"AAAA"}}]}]`,
		"message field name"),
)

var _ = DescribeTable("tools", expectPart(func(r wire.Request) jsontext.Value { return r.Tools }),
	Entry("Gemini's own schemas", gemini, `{`+geminiHi+`,"tools":[{"googleSearch":{}},{"function_declarations":[{"name":"a","parameters":
		{"type":"OBJECT","properties":{"type":{"type":"STRING","enum":["OBJECT"],"nullable":true},
		"a_b":{"type":"ARRAY","min_items":"1","items":{"type":"INTEGER","enum":["7"]}}}}}]}]}`,
		chat, `[{"type":"function","function":{"name":"a","parameters":{"type":"object","properties":{"type":{"type":["string","null"],"enum":["OBJECT",null]},
		"a_b":{"type":"array","minItems":1,"items":{"type":"integer","enum":[7]}}}}}}]`, "googleSearch"),
	Entry("strict only where the target can be", anthropic,
		`{`+hi+`,"tools":[{"name":"a","strict":true,"input_schema":`+schema+`},{"name":"b","strict":true,"input_schema":`+bounded+`}]}`,
		responses, `[{"type":"function","name":"a","strict":true,"parameters":`+schema+`},{"type":"function","name":"b","strict":false,"parameters":`+bounded+`}]`, "strict"),
	Entry("strict by default", responses, `{"input":"Hi","tools":[{"type":"function","name":"a","parameters":`+schema+`}]}`,
		chat, `[{"type":"function","function":{"name":"a","parameters":`+schema+`}}]`, "strict"),
	Entry("a list of allowed tools", chat, `{`+hi+`,"max_tokens":9,`+twoTools+`,`+onlyA+`}`,
		anthropic, `[{"name":"a","input_schema":{"type":"object","properties":{}}}]`, "allowed tools"),
)

var _ = DescribeTable("parameters", expectPart(func(r wire.Request) jsontext.Value { return jsonx.Members(r.Params).Value() }),
	Entry("none are added", chat, `{`+hi+`,"stream":true,"stream_options":{"include_usage":true},"n":1}`, responses, `{}`),
	Entry("Anthropic's limits", chat, `{`+hi+`,"temperature":1.5,"top_p":0.9,"seed":1,"stop":["\n","END"],"odd":{"a":1}}`,
		anthropic, `{"temperature":1,"stop_sequences":["END"],"max_tokens":4096}`, "lowered", "top_p", "seed", "stop sequences", "odd", "max_tokens"),
	Entry("Gemini's names", chat, `{`+hi+`,"seed":7,"stop":"END","n":2,"top_p":0.10,"presence_penalty":1,"max_tokens":5}`, gemini,
		`{"generationConfig":{"seed":7,"stopSequences":["END"],"candidateCount":2,"topP":0.1,"presencePenalty":1,"maxOutputTokens":5}}`),
	Entry("a long seed", chat, `{`+hi+`,"seed":12345678901}`, gemini, `{}`, "32 bits"),
	Entry("nested ones", gemini, `{`+geminiHi+`,"generation_config":{"top_k":40.0,"maxOutputTokens":5,"thinkingConfig":{"thinkingBudget":1}}}`,
		anthropic, `{"top_k":40,"max_tokens":5}`, "generationConfig.thinkingConfig"),
	Entry("OpenAI's own", chat, `{`+hi+`,"reasoning_effort":"low","max_tokens":1,"parallel_tool_calls":false,`+twoTools+`,`+onlyA+`}`, responses,
		`{"reasoning":{"effort":"low"},"max_output_tokens":16,"parallel_tool_calls":false,
		"tool_choice":{"type":"allowed_tools","mode":"auto","tools":[{"type":"function","name":"a"}]}}`, "raised"),
	Entry("one call at a time", chat, `{`+hi+`,"max_tokens":9,"parallel_tool_calls":false,"tool_choice":"required",`+twoTools+`}`,
		anthropic, `{"max_tokens":9,"tool_choice":{"type":"any","disable_parallel_tool_use":true}}`),
	Entry("the choice of a tool that is gone", anthropic,
		`{`+hi+`,"tools":[{"type":"web_search_20250305","name":"s"}],"tool_choice":{"type":"tool","name":"s"}}`, chat, `{}`, "web_search", "choice"),
	Entry("an output schema for OpenAI", anthropic, `{`+hi+`,"output_config":{"format":{"type":"json_schema","schema":`+schema+`}}}`,
		chat, `{"response_format":{"type":"json_schema","json_schema":{"name":"response","strict":true,"schema":`+schema+`}}}`),
	Entry("one that OpenAI cannot enforce", gemini, `{`+geminiHi+`,"generationConfig":{"responseMimeType":"application/json","responseJsonSchema":`+bounded+`}}`,
		responses, `{"text":{"format":{"type":"json_schema","name":"response","schema":`+bounded+`}}}`, "not enforced"),
	Entry("one for Anthropic", responses, `{"input":"Hi","max_output_tokens":20,"text":{"format":{"type":"json_schema","name":"n","schema":`+bounded+`}}}`,
		anthropic, `{"max_tokens":20,"output_config":{"format":{"type":"json_schema",
		"schema":{"type":"object","properties":{"minimum":{"type":"integer"}},"additionalProperties":false}}}}`, "fitted", "name of the output"),
	Entry("one for Gemini", chat, `{`+hi+`,"response_format":{"type":"json_schema","json_schema":{"description":"d","schema":{"type":"object"}}}}`,
		gemini, `{"generationConfig":{"responseMimeType":"application/json","responseJsonSchema":{"type":"object","description":"d"}}}`),
	Entry("JSON mode with no word of JSON", gemini, `{`+geminiHi+`,"generationConfig":{"responseMimeType":"application/json"}}`,
		chat, `{"response_format":{"type":"json_schema","json_schema":{"name":"response","schema":{"type":"object"}}}}`, "JSON mode"),
)
