package provider

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/wire"
)

var _ = Describe("a call's bill", func() {
	ending := func(finish string) http.HandlerFunc {
		return reply(200, `{"choices":[{"message":{},"finish_reason":"`+finish+`"}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`)
	}
	cut := reply(200, "data: {\"choices\":[]}\n\n")

	DescribeTable("holds each try that was paid for", func(ctx SpecContext, input, output int, script ...http.HandlerFunc) {
		var paid wire.Bill
		_, _ = serve(script...).client(config.Provider{Tries: 6}).Ask(ctx, question, &paid)
		Expect(paid.Usage).To(Equal(wire.Usage{Input: input, Output: output}))
	},
		Entry("but no refusal", 100, 10, reply(429, `{"error":{}}`), reply(500, `{"err`), ending("stop")),
		Entry("one that the server broke off", 200, 20, ending("abort"), ending("stop")),
		Entry("a cut stream, at the input of the try that answered", 200, 11, cut, ending("stop")),
		Entry("all of a call that fails", 600, 60, ending("error")),
		Entry("by the request's size, if none was counted", 6*(len(question.Body())/4), 6, cut),
	)
})
