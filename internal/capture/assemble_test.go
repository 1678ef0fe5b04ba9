package capture_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/capture"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func TestCapture(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "capture")
}

func saying(role, text string) string {
	return fmt.Sprintf(`{"role":%q,"content":%s}`, role, jsonx.Quote(text))
}

func calling(id, order string) string {
	return fmt.Sprintf(`{"role":"assistant","content":null,"tool_calls":[{"id":%q,"type":"function","function":{"name":"get","arguments":"{\"order\":\"%s\"}"}}]}`, id, order)
}

func answering(id, result string) string {
	return fmt.Sprintf(`{"role":"tool","tool_call_id":%q,"content":%q}`, id, result)
}

// chatted is a Chat Completions call whose last message is the reply.
func chatted(messages ...string) capture.Exchange {
	last := len(messages) - 1
	return capture.Exchange{
		Path: "/v1/chat/completions", Status: 200,
		Body:  fmt.Appendf(nil, `{"model":"stand-in","messages":[%s]}`, strings.Join(messages[:last], ",")),
		Reply: fmt.Appendf(nil, `{"choices":[{"message":%s,"finish_reason":"stop"}]}`, messages[last]),
	}
}

func posted(path, body, reply string) capture.Exchange {
	return capture.Exchange{Path: path, Status: 200, Body: []byte(body), Reply: []byte(reply)}
}

func startedAt(second int64, e capture.Exchange) capture.Exchange {
	e.Started, e.Duration = time.Unix(second, 0), time.Second
	return e
}

func endedWith(status int, reply string, e capture.Exchange) capture.Exchange {
	e.Status, e.Reply = status, []byte(reply)
	return e
}

func addAll(a *capture.Assembler, exchanges ...capture.Exchange) (threads []int) {
	for _, e := range exchanges {
		threads = append(threads, a.Add(e))
	}
	return threads
}

func agentsOf(t *capture.Trace) (names []string) {
	for _, s := range t.Steps {
		names = append(names, s.Agent)
	}
	return names
}

func resultTexts(t *capture.Trace) (texts []string) {
	for _, step := range capture.Results(t.Steps) {
		for _, r := range step {
			if r == nil {
				r = &wire.ToolResult{Content: "none"}
			}
			texts = append(texts, r.Content)
		}
	}
	return texts
}

var _ = Describe("Assembler", func() {
	var a *capture.Assembler
	BeforeEach(func() { a = &capture.Assembler{} })
	hi, hello, more, done := saying("user", "Hi"), saying("assistant", "Hello"), saying("user", "More"), saying("assistant", "Done")

	It("has no trace without a model call", func() {
		Expect(a.Whole("run")).To(BeNil())
		Expect(addAll(a, posted("/v1/embeddings", `{"input":"x"}`, `{}`), posted("/v1/chat/completions", "", `{"data":[]}`))).To(Equal([]int{0, 0}))
		Expect(a.Whole("run")).To(BeNil())
		Expect(a.Take(0)).To(BeNil())
	})

	It("keeps a chat and its title apart, in the order that they started", func() {
		chat, title := saying("system", "Chat."), saying("system", "Give a title.")
		Expect(addAll(a,
			startedAt(2, chatted(title, hi, saying("assistant", "A greeting"))),
			startedAt(1, chatted(chat, hi, hello)),
			startedAt(3, chatted(chat, hi, hello, more, done)),
		)).To(Equal([]int{1, 2, 2}))
		t := a.Whole("run")
		Expect(agentsOf(t)).To(Equal([]string{"agent-1", "agent-2", "agent-1"}))
		Expect(wire.Chat.Output(t.Steps[0].Response.Messages).Text).To(Equal("Hello"))
		Expect(t.Steps[0].Started).To(Equal(time.Unix(1, 0)))
		Expect(t.Steps[0].Duration).To(Equal(time.Second))
	})

	It("tells identical openings apart by their replies, and else by their call ids", func() {
		Expect(addAll(a,
			chatted(hi, calling("a", "1")), chatted(hi, calling("b", "1")), chatted(hi, calling("c", "2")),
			chatted(hi, calling("b", "1"), answering("b", "second"), done),
			chatted(hi, calling("a", "1"), answering("a", "first"), done),
			chatted(hi, calling("invented", "2"), answering("invented", "third"), done),
		)).To(Equal([]int{1, 2, 3, 2, 1, 3}))
		Expect(resultTexts(a.Whole("run"))).To(Equal([]string{"first", "second", "third"}))
		Expect(agentsOf(a.Whole("run"))).To(HaveEach(""))
	})

	It("gives conversations that are alike in everything a step and a result each", func() {
		first, then := chatted(hi, calling("", "1")), func(result string) capture.Exchange {
			return chatted(hi, calling("", "1"), answering("", result), done)
		}
		Expect(addAll(a, first, first, then("x"), then("y"))).To(ConsistOf(1, 1, 2, 2))
		Expect(resultTexts(a.Whole("run"))).To(ConsistOf("x", "y"))
	})

	It("follows a handoff, but takes a prompt with a clock for one agent", func() {
		Expect(addAll(a,
			chatted(saying("system", "Triage. It is 10:00:01."), hi, hello),
			chatted(saying("system", "Triage. It is 10:00:02."), hi, hello, more, calling("a", "1")),
			chatted(saying("system", "Refunds."), hi, hello, more, calling("a", "1"), answering("a", "ok"), done),
		)).To(HaveEach(1))
		t := a.Whole("run")
		Expect(agentsOf(t)).To(Equal([]string{"agent-1", "agent-1", "agent-2"}))
		Expect(t.Events).To(Equal([]capture.Event{{Kind: "handoff", After: 2, Agent: "agent-1", Name: "agent-2"}}))
	})

	It("follows a call whose text the SDK dropped", func() {
		withText := strings.Replace(calling("a", "1"), "null", `"Let me look."`, 1)
		Expect(addAll(a, chatted(hi, withText), chatted(hi, calling("b", "1")), chatted(hi, calling("a", "1"), answering("a", "ok"), done))).To(Equal([]int{1, 2, 1}))
	})

	It("follows a history whose start is dropped", func() {
		Expect(addAll(a, chatted(hi, hello), chatted(hi, hello, more, done), chatted(more, done, hi, hello))).To(HaveEach(1))
	})

	It("leaves a step's history alone when two calls continue it", func() {
		addAll(a, chatted(hi, hello, more, done, hi, hello), chatted(hi, hello, more, done, hi, hello, more, done), chatted(hi, hello, more, done, hi, hello, hi, done))
		steps := a.Take(1).Steps
		Expect(steps[1].Request.Messages[6]).To(MatchJSON(more))
		Expect(steps[2].Request.Messages[6]).To(MatchJSON(hi))
		Expect(&steps[2].Request.Messages[0][0]).To(BeIdenticalTo(&steps[0].Request.Messages[0][0]))
	})

	It("groups by the program's own names, and forgets what is taken", func() {
		named := func(conversation string, e capture.Exchange) capture.Exchange {
			e.Conversation, e.Agent = conversation, "clerk"
			return e
		}
		Expect(addAll(a, named("x", chatted(hi, hello)), named("y", chatted(hi, hello, more, done)), named("x", chatted(more, done)), chatted(hi, hello))).To(Equal([]int{1, 2, 1, 3}))
		t := a.Take(1)
		Expect(t.ID).To(Equal("x"))
		Expect(agentsOf(t)).To(Equal([]string{"clerk", "clerk"}))
		Expect(a.Take(1)).To(BeNil())
		id := a.Take(3).ID
		Expect(a.Add(chatted(hi, hello, more, done))).To(Equal(4))
		Expect(a.Take(4).ID).NotTo(Equal(id))
		Expect(a.Take(a.Add(chatted(hi, hello))).ID).To(Equal(id))
	})

	const cutStream = "data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":\"Hel\"}}]}\n\n"
	DescribeTable("a failed try", func(status int, reply, reason string, isGap bool) {
		try := endedWith(status, reply, chatted(hi, hello))
		addAll(a, startedAt(1, try), startedAt(2, try))
		Expect(a.Whole("run")).To(BeNil())
		Expect(a.Failures()).To(ConsistOf(And(ContainSubstring(reason), HaveSuffix("(2 times)"))))

		a.Add(startedAt(3, chatted(more, done)))
		if t := a.Whole("run"); isGap {
			Expect(t.Gaps).To(ConsistOf(ContainSubstring(reason)))
		} else {
			Expect(t.Gaps).To(BeEmpty())
			Expect(string(t.Events[0].Data)).To(ContainSubstring(reason))
		}

		Expect(a.Add(startedAt(4, chatted(hi, hello)))).To(Equal(1))
		Expect(a.Failures()).To(BeEmpty())
		t := a.Take(1)
		Expect(t.Steps).To(HaveLen(1))
		Expect(t.Gaps).To(BeEmpty())
		Expect(t.Events).To(HaveEach(HaveField("Kind", "error")))
	},
		Entry("429", 429, `{"error":{"message":"Slow down"}}`, "429: Slow down", false),
		Entry("an empty 503", 503, "", "Service Unavailable", false),
		Entry("an error inside a 200", 200, `{"error":{"message":"Overloaded"}}`, "Overloaded", false),
		Entry("no reply", 0, "", "no reply", true),
		Entry("a stream closed before its final event", 200, cutStream, "incomplete", true),
	)

	It("remembers why a conversation that was taken had no answer", func() {
		Expect(a.Take(a.Add(endedWith(401, "Bad key", chatted(hi, hello))))).To(BeNil())
		Expect(a.Failures()).To(ConsistOf("the provider answered 401: Bad key"))
	})

	It("makes good a try that ends after its retry, but not one that starts after it", func() {
		Expect(addAll(a, startedAt(2, chatted(hi, hello)), startedAt(1, endedWith(0, "", chatted(hi, hello))))).To(HaveEach(1))
		Expect(a.Whole("run").Gaps).To(BeEmpty())
		a.Add(startedAt(3, endedWith(0, "", chatted(hi, hello))))
		Expect(a.Whole("run").Gaps).To(HaveLen(1))
	})

	DescribeTable("follows a reply that the SDK rewrote, and finds its results", func(path, first, reply, second, last string) {
		Expect(addAll(a, posted(path, first, reply), chatted(more, done), posted(path, second, last))).To(Equal([]int{1, 2, 1}))
		Expect(resultTexts(a.Whole("run"))).To(HaveExactElements(ContainSubstring("one"), ContainSubstring("two")))
	},
		Entry("Anthropic, with a moved cache marker and no thinking", "/v1/messages",
			`{"model":"m","messages":[{"role":"user","content":[{"type":"text","text":"Hi","cache_control":{"type":"ephemeral"}}]}]}`,
			`{"type":"message","role":"assistant","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"Hm","signature":"s"},{"type":"tool_use","id":"a","name":"get","input":{"n":1,"m":2}},{"type":"tool_use","id":"b","name":"get","input":{}}]}`,
			`{"model":"m","messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"get","input":{"m":2,"n":1.0}},{"type":"tool_use","id":"b","name":"get","input":{}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"b","content":"two"},{"type":"tool_result","tool_use_id":"a","content":"one","cache_control":{"type":"ephemeral"}}]}]}`,
			`{"type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":"Done"}]}`),
		Entry("Gemini, with invented ids", "/v1beta/models/m:generateContent",
			`{"contents":[{"role":"user","parts":[{"text":"Hi"}]}]}`,
			`{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"functionCall":{"name":"get","args":{"n":1}}},{"functionCall":{"name":"get","args":{"n":2}}}]}}]}`,
			`{"contents":[{"role":"user","parts":[{"text":"Hi"}]},{"role":"model","parts":[{"functionCall":{"id":"x","name":"get","args":{"n":1}}},{"functionCall":{"id":"y","name":"get","args":{"n":2}}}]},{"role":"user","parts":[{"functionResponse":{"id":"y","name":"get","response":{"r":"two"}}},{"functionResponse":{"id":"x","name":"get","response":{"r":"one"}}}]}]}`,
			`{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"Done"}]}}]}`),
		Entry("Responses, with no reasoning and text after the calls", "/v1/responses",
			`{"model":"m","input":"Hi"}`,
			`{"id":"r1","status":"completed","output":[{"type":"reasoning","id":"rs","summary":[]},{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Wait"}]},{"type":"function_call","call_id":"a","name":"get","arguments":"{\"n\": 1}"},{"type":"function_call","call_id":"b","name":"get","arguments":"{}"}]}`,
			`{"model":"m","input":[{"role":"user","content":"Hi"},{"type":"function_call","call_id":"a","name":"get","arguments":"{\"n\":1}","status":null},{"type":"function_call","call_id":"b","name":"get","arguments":"{}"},{"role":"assistant","content":"Wait"},{"type":"function_call_output","call_id":"a","output":"one"},{"type":"function_call_output","call_id":"b","output":"two"}]}`,
			`{"id":"r2","status":"completed","output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done"}]}]}`),
	)

	Describe("history that the provider holds", func() {
		item := func(n int) string {
			return fmt.Sprintf(`{"type":"message","id":"msg%d","role":"assistant","content":[{"type":"output_text","text":"Answer %[1]d"}]}`, n)
		}
		responded := func(n int, members string, input ...string) capture.Exchange {
			return posted("/v1/responses", fmt.Sprintf(`{"model":"m",%s"input":[%s]}`, members, strings.Join(input, ",")),
				fmt.Sprintf(`{"id":"r%d","status":"completed","output":[%s]}`, n, item(n)))
		}
		lastBodyIs := func(input ...string) {
			GinkgoHelper()
			t := a.Take(1)
			Expect(t.Gaps).To(BeEmpty())
			Expect(t.Steps[len(t.Steps)-1].Request.Body()).To(MatchJSON(responded(0, "", input...).Body))
		}

		It("is rebuilt from previous_response_id, without the instructions", func() {
			addAll(a, responded(1, `"instructions":"Be brief.",`, hi), responded(2, `"previous_response_id":"r1",`, more), responded(3, `"previous_response_id":"r2",`, hi))
			lastBodyIs(hi, item(1), more, item(2), hi)
		})
		It("keeps system items where they were", func() {
			rule, later := saying("developer", "Be brief."), saying("developer", "Be kind.")
			addAll(a, responded(1, "", rule, hi), responded(2, `"previous_response_id":"r1",`, later, more))
			lastBodyIs(rule, hi, item(1), later, more)
		})
		It("is rebuilt from item references", func() {
			addAll(a, responded(1, "", hi), responded(2, "", hi, `{"type":"item_reference","id":"msg1"}`, more))
			lastBodyIs(hi, item(1), more)
		})
		It("is rebuilt from a conversation", func() {
			addAll(a, posted("/v1/conversations", `{"items":[`+hi+`]}`, `{"id":"c"}`), responded(1, `"conversation":"c",`, more),
				posted("/v1/conversations/c/items", `{"items":[`+hi+`]}`, `{}`), responded(2, `"conversation":{"id":"c"},`, more))
			lastBodyIs(hi, more, item(1), hi, more)
		})
		DescribeTable("is a gap if it was never seen", func(e capture.Exchange) {
			Expect(a.Take(a.Add(e)).Gaps).To(ConsistOf(And(HavePrefix("step 1"), ContainSubstring(`"old"`))))
		},
			Entry("a response", responded(1, `"previous_response_id":"old",`, hi)),
			Entry("a conversation", responded(1, `"conversation":"old",`, hi)),
			Entry("an item", responded(1, "", `{"type":"item_reference","id":"old"}`, hi)),
			Entry("Gemini's cache", posted("/v1beta/models/m:generateContent", `{"cachedContent":"old","contents":[{"parts":[{"text":"Hi"}]}]}`,
				`{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"Done"}]}}]}`)),
		)
	})
})

// BenchmarkAssemble reports the memory held before and after the threads are taken. A
// conversation's requests, and so the time to parse them, grow with the square of its steps.
func BenchmarkAssemble(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	for _, size := range []struct{ threads, steps int }{{1, 200}, {1, 2000}, {500, 3}, {5000, 3}} {
		b.Run(fmt.Sprintf("%dx%d", size.threads, size.steps), func(b *testing.B) {
			for b.Loop() {
				var a capture.Assembler
				before, history := heap(), []string{saying("user", "Hi")}
				for step := range size.steps {
					history = append(history, calling(fmt.Sprint("c", step), fmt.Sprint(step)))
					for range size.threads {
						a.Add(chatted(history...))
					}
					history = append(history, answering(fmt.Sprint("c", step), "ok"))
				}
				b.ReportMetric(heap()-before, "MB-open")
				for thread := range size.threads {
					if got := len(a.Take(thread + 1).Steps); got != size.steps {
						b.Fatalf("a thread has %d steps", got)
					}
				}
				b.ReportMetric(heap()-before, "MB-taken")
				runtime.KeepAlive(&a)
			}
		})
	}
}
