package wire_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/wire"
)

var _ = Describe("a bill", func() {
	bill := func(input, output, read, written, hour int) wire.Bill {
		return wire.Bill{Usage: wire.Usage{Input: input, Output: output}, CacheRead: read, CacheWrite: written, CacheWriteHour: hour}
	}

	DescribeTable("tells cached input from the rest", func(api wire.API, body string, want wire.Bill) {
		response, err := api.ParseResponse([]byte(body))
		Expect(err).NotTo(HaveOccurred())
		Expect(api.Bill(response)).To(Equal(want))
		Expect(response.Usage).To(Equal(want.Usage))
	},
		Entry("in Chat Completions", wire.Chat, `{"choices":[{"message":{}}],"usage":{"prompt_tokens":100,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}`, bill(100, 7, 60, 30, 0)),
		Entry("in Responses", wire.Responses, `{"output":[],"usage":{"input_tokens":100,"output_tokens":7,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}`, bill(100, 7, 60, 30, 0)),
		Entry("in Anthropic's", wire.Anthropic, `{"content":[],"usage":{"input_tokens":10,"output_tokens":7,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"cache_creation":{"ephemeral_1h_input_tokens":20}}}`, bill(100, 7, 60, 30, 20)),
		Entry("in Gemini's", wire.Gemini, `{"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":7,"cachedContentTokenCount":60}}`, bill(100, 7, 60, 0, 0)),
	)

	DescribeTable("is read from what is no answer", func(api wire.API, body string, want wire.Bill, begun bool) {
		Expect(api.ParseResponse([]byte(body))).Error().To(HaveOccurred())
		got, started := api.FailedBill([]byte(body))
		Expect(got).To(Equal(want))
		Expect(started).To(Equal(begun))
	},
		Entry("an error", wire.Chat, `{"error":{"message":"busy"}}`, wire.Bill{}, false),
		Entry("a stream of only an error", wire.Chat, "data: {\"error\":{}}\n\n", wire.Bill{}, false),
		Entry("half a body", wire.Chat, `{"choices":[{"mess`, wire.Bill{}, true),
		Entry("a failed response", wire.Responses, `{"status":"failed","error":{},"usage":{"input_tokens":100,"output_tokens":7}}`, bill(100, 7, 0, 0, 0), false),
		Entry("one in a stream", wire.Responses, `data: {"type":"response.failed","response":{"status":"failed","usage":{"input_tokens":100,"output_tokens":7}}}`, bill(100, 7, 0, 0, 0), true),
		Entry("a cut stream with no counts", wire.Chat, "data: {\"choices\":[]}\n\ndata: {\"choices\":[]}\n\ndata: {\"cho", bill(0, 2, 0, 0, 0), true),
		Entry("a stream that ends in an error", wire.Anthropic, `data: {"type":"message_start","message":{"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":1}}}`+
			"\n\n"+`data: {"type":"message_delta","usage":{"output_tokens":7}}`+"\n\n"+`data: {"type":"error","error":{}}`, bill(100, 7, 60, 0, 0), true),
	)

	It("is kept low by a line that follows the prompt's cache mark", func() {
		const marked = `{"type":"text","text":"A","cache_control":{"type":"ephemeral"}}`
		r := wire.Request{API: wire.Anthropic, System: []byte("[" + marked + "]")}
		Expect(string(r.WithPromptLine("L").System)).To(Equal("[" + marked + `,{"type":"text","text":"\nL"}]`))
	})
})
