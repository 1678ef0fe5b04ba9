package corpus_test

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	otlplogs "go.opentelemetry.io/proto/slim/otlp/logs/v1"
	otlptraces "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/spans"
	"github.com/goldtape/goldtape/test/realdata"
)

const (
	spanTraceID = "0af7651916cd43dd8448eb211c80319c"
	spanAsk     = `[{"role":"user","parts":[{"type":"text","content":"Où est 7?"}]}]`
	spanCall    = `[{"role":"assistant","parts":[{"type":"tool_call","id":"c1","name":"find","arguments":{"id":9007199254740993}}]}]`
)

// flatSpan starts at second id, and takes its attributes as names and values in turn.
func flatSpan(id, parent int, name string, attrs ...string) string {
	var o jsonx.Object
	for pair := range slices.Chunk(attrs, 2) {
		o = o.With(pair[0], jsonx.Quote(pair[1]))
	}
	return fmt.Sprintf(`{"trace_id":%q,"span_id":"%x","parent_span_id":"%x","name":%q,"start_time":%d,"end_time":1700000100,"attributes":%s}`+"\n",
		spanTraceID, id, parent, name, 1700000000+id, o.Value())
}

func chatSpan(id, parent int, attrs ...string) string {
	return flatSpan(id, parent, "chat", append([]string{"gen_ai.operation.name", "chat", "gen_ai.request.model", "m"}, attrs...)...)
}

func failedSpan(span string) string {
	return strings.Replace(span, "{", `{"status":{"code":"ERROR","message":"429"},`, 1)
}

func onlyTrace(text string) *corpus.Trace {
	GinkgoHelper()
	traces := must(importText(text))
	Expect(traces).To(HaveLen(1))
	return traces[0]
}

func asBase64(id string) string { return base64.StdEncoding.EncodeToString(must(hex.DecodeString(id))) }

// otlpRequest holds an agent's span and, under it, a call whose content is in otlpLogs.
func otlpRequest(spell func(string) string) string {
	return fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[
		{"traceId":%[1]q,"spanId":%[3]q,"parentSpanId":%[2]q,"name":"chat","startTimeUnixNano":1700000000000000001,"endTimeUnixNano":"1700000000000000004","attributes":[
			{"key":"gen_ai.request.model","value":{"stringValue":"m"}},{"key":"gen_ai.request.seed","value":{"intValue":"9007199254740993"}},
			{"key":"gen_ai.request.stop_sequences","value":{"arrayValue":{"values":[{"stringValue":"é"}]}}}]},
		{"traceId":%[1]q,"spanId":%[2]q,"name":"invoke_agent clerk","attributes":[{"key":"gen_ai.operation.name","value":{"stringValue":"invoke_agent"}}]}]}]}]}`,
		spell(spanTraceID), spell("00f067aa0ba902b7"), spell("b7ad6b7169203331"))
}

func otlpLogs(spell func(string) string) string {
	return fmt.Sprintf(`{"resourceLogs":[{"scopeLogs":[{"logRecords":[
		{"traceId":%[1]q,"spanId":%[2]q,"timeUnixNano":"1","eventName":"gen_ai.user.message","body":{"kvlistValue":{"values":[{"key":"content","value":{"stringValue":"hi"}}]}}},
		{"traceId":%[1]q,"spanId":%[2]q,"timeUnixNano":"2","attributes":[{"key":"event.name","value":{"stringValue":"gen_ai.choice"}}],"body":{"stringValue":"{\"message\":{\"content\":\"hello\"}}"}}]}]}]}`,
		spell(spanTraceID), spell("b7ad6b7169203331"))
}

func asProtobuf(text string, into proto.Message) []byte {
	Expect(protojson.Unmarshal([]byte(text), into)).To(Succeed())
	return must(proto.Marshal(into))
}

var _ = Describe("importing spans", func() {
	It("gives the same ids and parent links from hex, base64 and protobuf", func() {
		want := onlyTrace("\n" + otlpRequest(strings.ToUpper) + "\n" + otlpLogs(strings.ToLower))
		Expect(want.ID).To(Equal(spanTraceID))
		Expect(want.Gaps).To(BeEmpty())
		step := want.Steps[0]
		Expect(step.Agent).To(Equal("clerk"))
		Expect(string(step.Request.Params)).To(Equal(`{"seed":9007199254740993,"stop":["é"]}`))
		Expect(step.Output().Text).To(Equal("hello"))
		Expect(step.Started.UnixNano()).To(BeEquivalentTo(1700000000000000001))
		Expect(step.Duration).To(Equal(3 * time.Nanosecond))
		Expect(onlyTrace(utf16(otlpRequest(asBase64) + otlpLogs(asBase64)))).To(Equal(want))

		var received spans.Set
		var framed []byte
		spans, logs := asProtobuf(otlpRequest(asBase64), &otlptraces.TracesData{}), asProtobuf(otlpLogs(asBase64), &otlplogs.LogsData{})
		for _, body := range [][]byte{logs, spans, logs, spans} {
			Expect(received.AddOTLP("application/x-protobuf", body)).To(Succeed())
			framed = append(binary.BigEndian.AppendUint32(framed, uint32(len(body))), body...)
		}
		Expect(received.Answered()).To(ConsistOf(HaveField("Steps", ConsistOf(And(HaveField("Request", step.Request), HaveField("Response", step.Response))))))
		Expect(onlyTrace(zipped(string(framed)))).To(Equal(want))
		Expect(importText(string(spans))).Error().To(MatchError(ContainSubstring("export its logs")))
		Expect(importText(string(framed[:len(framed)-3]))).Error().To(MatchError(ContainSubstring("ends in the middle")))
		Expect(received.AddOTLP("application/json", []byte(`{"a":1}`))).To(MatchError(ContainSubstring("not an OTLP request")))
	})

	DescribeTable("reads a tool round in any form", func(input, output string) {
		t := onlyTrace(fmt.Sprintf(`{"data":[{"id":"o","traceId":"t","type":"GENERATION","startTime":"2025-01-01T00:00:00Z","model":"m","input":%s,"output":%s}],"meta":{}}`,
			jsonx.Quote(string(jsonx.Quote(input))), output))
		Expect(t.Gaps).To(BeEmpty())
		Expect(t.Steps[0].Request.Body()).To(MatchJSON(`{"model":"m","messages":[{"role":"system","content":"S"},{"role":"user","content":"U"},
			{"role":"assistant","content":null,"tool_calls":[{"id":"call_1","type":"function","function":{"name":"f","arguments":"{\"n\":1.10}"}}]},
			{"role":"tool","tool_call_id":"call_1","content":"{\"r\":1}"}]}`))
		Expect(t.Steps[0].Output()).To(Equal(corpus.Output{Text: "A"}))
	},
		Entry("Anthropic", `{"system":[{"type":"text","text":"S"}],"messages":[{"role":"user","content":"U"},{"role":"assistant","content":[{"type":"tool_use","id":"call_1","name":"f","input":{"n":1.10}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"{\"r\":1}"}]}]}`,
			`{"type":"message","role":"assistant","content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"A"}]}`),
		Entry("Gemini", `{"systemInstruction":{"parts":[{"text":"S"}]},"contents":[{"role":"user","parts":[{"text":"U"}]},{"role":"model","parts":[{"functionCall":{"name":"f","args":{"n":1.10}}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"r":1}}}]}]}`, `{"candidates":[{"content":{"role":"model","parts":[{"text":"hm","thought":true},{"text":"A"}]}}]}`),
		Entry("Responses", `{"instructions":"S","input":[{"role":"user","content":"U"},{"type":"reasoning"},{"type":"function_call","id":"fc","call_id":"call_1","name":"f","arguments":"{\"n\":1.10}"},
			{"type":"function_call_output","call_id":"call_1","output":"{\"r\":1}"}]}`, `{"output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"A"}]}]}`),
		Entry("LangChain", `{"messages":[[["system","S"],{"type":"human","data":{"content":"U"}},{"lc":1,"id":["AIMessage"],"kwargs":{"content":"","tool_calls":[{"id":"call_1","name":"f","args":{"n":1.10}}]}},
			{"type":"tool","tool_call_id":"call_1","content":"{\"r\":1}"}]]}`, `{"generations":[[{"text":"A","type":"Generation"}]]}`),
		Entry("Vercel", `{"system":"S","messages":[{"role":"user","content":"U"},{"role":"assistant","content":[{"type":"tool-call","toolCallId":"call_1","toolName":"f","input":{"n":1.10}}]},
			{"role":"tool","content":[{"type":"tool-result","toolCallId":"call_1","output":{"type":"json","value":{"r":1}}}]}]}`, `"A"`),
		Entry("calls as content, and a tool's name as a role", `[{"role":"system","content":"S"},{"role":"user","content":"U"},
			{"role":"tool","content":[{"id":"call_1","type":"function","function":{"name":"f","arguments":{"n":1.10}}}]},{"role":"f","content":{"r":1}}]`,
			`{"index":0,"message":{"role":"assistant","content":"A"}}`),
		Entry("Bedrock", `{"system":[{"text":"S"}],"messages":[{"role":"user","content":[{"text":"U"}]},{"role":"assistant","content":[{"toolUse":{"toolUseId":"call_1","name":"f","input":{"n":1.10}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"call_1","content":[{"text":"{\"r\":1}"}]}}]}]}`, `{"output":{"message":{"role":"assistant","content":[{"text":"A"}]}}}`),
	)

	DescribeTable("keeps an answer that is JSON as text", func(answer string) {
		t := onlyTrace(chatSpan(1, 0, "gen_ai.prompt.0.content", "U", "gen_ai.prompt.prompt_filter_results", "[]", "output.value", answer))
		Expect(t.Gaps).To(BeEmpty())
		Expect(t.Steps[0].Output().Text).To(Equal(answer))
	}, Entry(nil, `{"type": "refund", "sum": 1.10}`), Entry(nil, `["a", "b"]`), Entry(nil, `{"text": "a", "score": 1}`), Entry(nil, `42`))

	It("reads messages from span events", func() {
		t := onlyTrace(strings.Replace(chatSpan(1, 0), "{", `{"events":[{"name":"gen_ai.user.message","attributes":{"content":"[{\"text\":\"U\"}]"}},
			{"name":"gen_ai.choice","attributes":{"message":"[{\"toolUse\":{\"toolUseId\":\"c\",\"name\":\"f\",\"input\":{}}}]"}}],`, 1))
		Expect(t.Steps[0].Request.Body()).To(MatchJSON(`{"model":"m","messages":[{"role":"user","content":"U"}]}`))
		Expect(t.Steps[0].Output().Calls).To(Equal([]corpus.ToolCall{{ID: "c", Name: "f", Arguments: "{}"}}))
	})

	It("reads a tree of LangSmith runs", func() {
		t := onlyTrace(`{"id":"root","run_type":"chain","tags":["a"],"child_runs":[{"id":"x","run_type":"llm","start_time":"2025-01-01 00:00:00.5",
			"inputs":{"model":"m","temperature":0.10,"messages":[{"role":"user","content":"U"}]},"outputs":{"choices":[{"message":{"role":"assistant","content":"A"}}],"usage":{"prompt_tokens":3}}}]}`)
		Expect([]any{t.ID, t.Tags, t.Steps[0].Output().Text, t.Steps[0].Response.Usage.Input}).To(Equal([]any{"root", []string{"a"}, "A", 3}))
		Expect(string(t.Steps[0].Request.Params)).To(Equal(`{"temperature":0.10}`))
	})

	It("makes one step of nested and doubled spans, and keeps results, errors and handoffs", func() {
		content := []string{"gen_ai.input.messages", spanAsk, "gen_ai.output.messages", spanCall}
		t := onlyTrace(chatSpan(1, 0, "gen_ai.request.temperature", "0") + failedSpan(chatSpan(2, 1)) + chatSpan(3, 1, content...) +
			flatSpan(4, 0, "another instrumentation", content...) +
			flatSpan(5, 0, "execute_tool find", "gen_ai.operation.name", "execute_tool", "gen_ai.tool.call.result", "Paris") +
			flatSpan(6, 0, "embed", "gen_ai.operation.name", "embeddings") + flatSpan(7, 0, "handoff to billing"))
		Expect(t.Steps).To(HaveLen(1))
		Expect(string(t.Steps[0].Request.Params)).To(Equal(`{"temperature":0}`))
		Expect(t.Steps[0].Output().Calls[0].Arguments).To(Equal(`{"id":9007199254740993}`))
		Expect(t.Results()[0][0].Content).To(Equal("Paris"))
		Expect(t.Events).To(Equal([]corpus.Event{
			{Kind: corpus.EventError, Name: "chat", Data: []byte(`{"message":"429"}`)}, {Kind: corpus.EventHandoff, After: 1, Name: "billing"},
		}))
		Expect(onlyTrace(chatSpan(1, 0, content...)+chatSpan(2, 0, content...)).Steps).To(HaveLen(2), "two samples of one request")
	})

	DescribeTable("says what is missing", func(want string, attrs ...string) {
		t := onlyTrace(chatSpan(1, 0, append([]string{"gen_ai.input.messages", spanAsk, "gen_ai.output.messages", spanCall}, attrs...)...))
		Expect(t.Gaps).To(ConsistOf(ContainSubstring(want)))
		Expect(corpus.Open(GinkgoT().TempDir()).Add(each(t), false)).To(Equal(corpus.Added{New: 1}))
	},
		Entry(nil, "step 1: the request's messages were not captured", "gen_ai.input.messages", ""),
		Entry(nil, "no reply was captured", "gen_ai.output.messages", ""),
		Entry(nil, "TRACELOOP_TRACE_CONTENT", "gen_ai.output.messages", "", "llm.request.type", "chat", "gen_ai.completion.0.finish_reason", "stop"),
		Entry(nil, "gen_ai.input.messages is cut short", "gen_ai.input.messages", spanAsk[:40]),
		Entry(nil, "gen_ai.output.messages is cut short", "gen_ai.output.messages", spanCall[:40]),
		Entry(nil, "OPENINFERENCE_HIDE_", "gen_ai.input.messages", "", "openinference.span.kind", "LLM", "input.value", "__REDACTED__"),
		Entry(nil, "earlier messages are not in the trace", "gen_ai.input.messages", `[{"role":"tool","tool_call_id":"x","content":"1"}]`),
		Entry(nil, "a part of the request (blob)", "gen_ai.input.messages", `[{"role":"user","parts":[{"type":"text","content":"see"},{"type":"blob"}]}]`),
		Entry(nil, "exactly 256 characters", "input.value", strings.Repeat("a", 256), "output.value", strings.Repeat("b", 256)),
	)

	DescribeTable("refuses a file with no usable call", func(want, text string) {
		Expect(importText(text)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, "no span is a model call", flatSpan(1, 2, "GET")+flatSpan(2, 1, "a circle")),
		Entry(nil, "are embeddings", flatSpan(1, 0, "e", "openinference.span.kind", "EMBEDDING")),
		Entry(nil, `every model call failed, the first with "429"`, failedSpan(chatSpan(1, 0))),
		Entry(nil, "neither the request's messages nor the reply", chatSpan(1, 0)),
		Entry(nil, "holds no spans", `{"resourceSpans":[]}`),
		Entry(nil, ":2: the file opens with spans", chatSpan(1, 0)+`{"messages":[]}`),
	)

	It("names a trace whose calls all failed, beside others", func() {
		failed := strings.Replace(failedSpan(chatSpan(1, 0)), spanTraceID, "down", 1)
		text := failed + chatSpan(2, 0, "gen_ai.input.messages", spanAsk, "gen_ai.output.messages", spanCall) + strings.Replace(flatSpan(3, 0, "GET /health"), spanTraceID, "web", 1)
		var told []string
		o := corpus.ImportOptions{Unanswered: func(id, why string) { told = append(told, id+": "+why) }}
		Expect(importWith(o, text)).To(ConsistOf(HaveField("ID", spanTraceID)))
		o.Where = []string{"id!=down"}
		Expect(importWith(o, text)).To(HaveLen(1))
		Expect(told).To(Equal([]string{`down: every model call failed, the first with "429"`}))
	})

	DescribeTable("reads a start time, or says that it cannot", func(sample string) {
		withStart := func(start string) *corpus.Trace {
			return onlyTrace(regexp.MustCompile(`2026-01-02T03:04:01Z?`).ReplaceAllString(read("testdata/imports/"+sample), start))
		}
		for _, start := range []string{"2026-01-02T04:04:01+0100", "2026-01-02 04:04:01.000+01"} {
			Expect(withStart(start)).To(Equal(withStart("2026-01-02T03:04:01Z")))
		}
		Expect(withStart("02/01/2026").Gaps).To(ConsistOf(ContainSubstring(`the start time "02/01/2026" cannot be read`)))
	}, Entry(nil, "spans.jsonl"), Entry(nil, "langfuse.json"), Entry(nil, "langsmith.jsonl"))

	It("gives each call its own tool span: by id, then by arguments, then in order", func() {
		ask := func(id string, n int) string {
			return fmt.Sprintf(`{"type":"tool_call","id":%q,"name":"find","arguments":{"n":%d}}`, id, n)
		}
		ran := func(id int, result string, attrs ...string) string {
			return flatSpan(id, 0, "execute_tool find", append(attrs, "gen_ai.operation.name", "execute_tool", "gen_ai.tool.call.result", result)...)
		}
		t := onlyTrace(ran(1, "too early") +
			chatSpan(2, 0, "gen_ai.input.messages", spanAsk, "gen_ai.output.messages", `[{"role":"assistant","parts":[`+ask("a", 1)+","+ask("b", 2)+","+ask("c", 3)+`]}]`) +
			ran(3, "third") + ran(4, "second", "gen_ai.tool.call.arguments", `{"n": 2.0}`) + ran(5, "first", "gen_ai.tool.call.id", "a"))
		Expect(t.Results()[0]).To(HaveExactElements(HaveField("Content", "first"), HaveField("Content", "second"), HaveField("Content", "third")))
	})

	It("tells chats from spans by the whole first record", func() {
		Expect(onlyTrace(`{"id":"chat","trace_id":"ab","span_id":"cd","name":"n","run_type":"llm","attributes":{"pad":"` + strings.Repeat("x", 70<<10) +
			`"},"messages":[{"role":"user","content":"resourceSpans"},{"role":"assistant","content":"A"}]}`).ID).To(Equal("chat"))
		Expect(onlyTrace(`{"inputs":{"messages":[{"role":"user","content":"` + strings.Repeat("x", 70<<10) + `"}]},"outputs":{"output":"A"},"id":"run","run_type":"llm"}`).
			Steps[0].Output().Text).To(Equal("A"))
	})

	It("finds the steps and tool calls of real exports", func() {
		dir := realdata.Path(GinkgoTB(), "exports")
		// Traces, steps, tool calls, and traces with gaps.
		got := map[string][4]int{}
		for _, path := range must(filepath.Glob(dir + "/*/*.json*")) {
			var counts [4]int
			traces := must(collect(corpus.Import(path, corpus.ImportOptions{})))
			for _, t := range traces {
				counts[0], counts[1], counts[3] = counts[0]+1, counts[1]+len(t.Steps), counts[3]+min(1, len(t.Gaps))
				for _, s := range t.Steps {
					counts[2] += len(s.Output().Calls)
				}
			}
			got[filepath.Base(path)] = counts
			c := corpus.Open(GinkgoT().TempDir())
			Expect(c.Add(each(traces...), false)).To(Equal(corpus.Added{New: len(traces)}), path)
			Expect(c.Add(corpus.Import(path, corpus.ImportOptions{}), false)).To(Equal(corpus.Added{Same: len(traces)}), path)
			Expect(collect(c.All())).To(HaveLen(len(traces)), path)
		}
		Expect(got).To(Equal(map[string][4]int{
			"adk-openllmetry-helm.json":                 {1, 1, 0, 0},
			"claude-agent-2025-12-22.json":              {1, 4, 2, 1},
			"google-adk-2025-08-28.json":                {1, 2, 1, 0},
			"langgraph-python-2025-08-22.json":          {1, 2, 1, 0},
			"microsoft-agent-2025-12-17.json":           {1, 2, 1, 0},
			"pydantic-ai-with-gemini-2025-12-24.json":   {1, 1, 0, 0},
			"vercel-aisdk-2025-11-17.json":              {1, 1, 1, 0},
			"langgraph-genres_revenue.jsonl":            {1, 4, 3, 0},
			"langgraph-revenue_by_country.jsonl":        {1, 4, 3, 0},
			"openinference-langchain-rag.json":          {1, 1, 0, 0},
			"tempo-adk-openllmetry.json":                {1, 2, 1, 0},
			"adk-live.json":                             {1, 2, 1, 0},
			"openai-agents-genai-adot.json":             {1, 3, 3, 1},
			"openai-agents-openinference-live.json":     {1, 5, 4, 0},
			"pydantic-ai-live.json":                     {1, 2, 1, 0},
			"smolagents-live.json":                      {1, 2, 0, 0},
			"vercel-v6-ai-generateText-doGenerate.json": {2, 2, 0, 0},
			"vercel-v6-ai-streamText-doStream.json":     {1, 1, 0, 0},
			"vercel-v6-all-spans.json":                  {4, 4, 0, 0},
		}))
	})
})
