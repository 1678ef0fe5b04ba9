package provider

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

func questionIn(api wire.API, streams bool) wire.Request {
	path, body := "/v1/chat/completions", `"messages":[{"role":"user","content":"hello"}]`
	switch api {
	case wire.Responses:
		path, body = "/v1/responses", `"input":"hello"`
	case wire.Anthropic:
		path = "/v1/messages"
	case wire.Gemini:
		path, body = "/v1beta/models/m:generateContent", `"contents":[{"role":"user","parts":[{"text":"hello"}]}]`
		if streams {
			path = "/v1beta/models/m:streamGenerateContent?alt=sse"
		}
	}
	if api != wire.Gemini {
		body += fmt.Sprintf(`,"model":"m","stream":%t`, streams)
	}
	r, err := wire.ParseCall(path, http.Header{}, []byte("{"+body+"}"))
	Expect(err).NotTo(HaveOccurred())
	Expect(r.Streams()).To(Equal(streams))
	return r
}

var _ = Describe("A faulty provider", func() {
	right := standin.Reply{Text: "One moment.", Calls: []wire.ToolCall{{ID: "c1", Name: "refund", Arguments: `{"amount":2000}`}}}
	// faulty spoils the first calls. Only a hang needs a short timeout.
	faulty := func(fault standin.Fault, calls int) (*standin.Server, *Client) {
		s := standin.Start(func(call standin.Call) standin.Reply {
			r := right
			if call.Number <= calls {
				r.Fault = fault
			}
			return r
		})
		DeferCleanup(s.Close)
		c := New(config.Provider{BaseURL: s.BaseURL(), Tries: 6}, getenv)
		if fault == standin.Hang || fault == standin.Stall {
			c.timeout = 5 * time.Millisecond
		}
		c.sleep = func(context.Context, time.Duration) {}
		return s, c
	}
	said := map[standin.Fault]string{
		standin.Hang: "sent nothing for the timeout of 5ms", standin.Stall: "sent nothing for the timeout of 5ms",
		standin.Drop: "broke", standin.Cut: "ended before its final event|not JSON", standin.Page: "not JSON.*Back soon", standin.Excuse: "200 OK: Overloaded",
	}

	for _, api := range []wire.API{wire.Chat, wire.Responses, wire.Anthropic, wire.Gemini} {
		for _, streams := range []bool{false, true} {
			Describe(fmt.Sprintf("on %s, streaming %t,", api, streams), func() {
				for _, fault := range standin.Faults {
					It(fmt.Sprintf("is asked again after %s, and named if it keeps on", fault), func(ctx context.Context) {
						s, c := faulty(fault, 1000)
						_, err := c.Ask(ctx, questionIn(api, streams), nil)
						Expect(err).To(And(failAlone(s.URL), MatchError(MatchRegexp("(%s).*tried 6 times", said[fault]))))

						s, c = faulty(fault, 1)
						c.tries = 1000 // on a busy machine, the short timeout may pass before the first try arrives
						c.sleep = func(context.Context, time.Duration) {
							if len(s.Calls()) > 0 {
								c.timeout = time.Minute
							}
						}
						response, err := c.Ask(ctx, questionIn(api, streams), nil)
						Expect(err).NotTo(HaveOccurred())
						Expect(api.Output(response.Messages)).To(And(HaveField("Text", right.Text), HaveField("Calls", right.Calls)))
						Expect(c.Retries()).To(BeNumerically(">", 0))
					})
				}

				It("gives the whole answer or none, wherever its reply is cut", func(ctx context.Context) {
					_, c := faulty("", 0)
					request := questionIn(api, streams)
					response, err := c.Ask(ctx, request, nil)
					Expect(err).NotTo(HaveOccurred())
					_, body := api.ReplyBody(response, request)
					for end := range body {
						if part, err := api.ParseResponse(body[:end]); err == nil {
							Expect(api.Output(part.Messages)).To(Equal(api.Output(response.Messages)), "cut to %s", body[:end])
						}
					}
				})

				DescribeTable("is not believed when it sends", func(ctx context.Context, body string) {
					Expect(serve(reply(200, body)).client(config.Provider{}).Ask(ctx, questionIn(api, streams), nil)).Error().To(failAlone("tried 8 times"))
				},
					Entry("nothing", ""), Entry("null", "null"), Entry("an empty object", "{}"), Entry("an empty list", "[]"),
					Entry("only keep-alives", ": wait\n\n: wait\n\n"), Entry("only a stream's end", "data: [DONE]\n\n"),
					Entry("a gateway's own error", `{"message":"upstream failed"}`), Entry("an error as a string", `{"error":"upstream failed"}`),
				)
			})
		}
	}

	DescribeTable("is not believed when an answer says that it failed", func(ctx context.Context, api wire.API, body string) {
		Expect(serve(reply(200, body)).client(config.Provider{}).Ask(ctx, questionIn(api, false), nil)).Error().To(failAlone("tried 8 times"))
	},
		Entry(nil, wire.Chat, `{"choices":[{"message":{"role":"assistant","content":"I ha"},"error":{"message":"gone","code":502}}]}`),
		Entry(nil, wire.Chat, `{"choices":[{"message":{"role":"assistant","content":"I ha"},"finish_reason":"error"}]}`),
		Entry(nil, wire.Chat, `{"choices":[{"message":{"role":"assistant","content":"I ha"},"finish_reason":"insufficient_system_resource"}]}`),
		Entry(nil, wire.Responses, `{"object":"response","status":"failed","error":null,"output":[]}`),
		Entry(nil, wire.Responses, `{"object":"response","status":"cancelled","output":[]}`),
		Entry(nil, wire.Responses, `{"object":"response","status":"in_progress","output":[]}`),
		Entry(nil, wire.Gemini, `[{"candidates":[{"content":{"role":"model","parts":[{"text":"I ha"}]}}]}]`),
		Entry(nil, wire.Gemini, `[{"candidates":[{"content":{"role":"model","parts":[{"text":"I ha"}]}}]},{"error":{"code":500,"message":"gone"}}]`),
	)

	DescribeTable("that answers nothing stops thousands of calls after a few rounds", func(concurrency int, handler http.HandlerFunc, fix string) {
		c := serve(handler).client(config.Provider{Concurrency: concurrency, Timeout: 5 * time.Millisecond})
		if fix != "provider.timeout" {
			c.timeout = time.Minute
		}
		var tries atomic.Int64
		c.sleep = func(context.Context, time.Duration) { tries.Add(1) }
		Expect(askMany(c, 3000)).To(ContainElement(And(beFatal("the provider is down"), beFatal(fix))))
		Expect(tries.Load()).To(BeNumerically("<=", (concurrency+downAfter)*c.tries))
	},
		Entry("hanging", 16, hang, "provider.timeout"),
		Entry("hanging, one call at a time", 1, hang, "provider.timeout"),
		Entry("with 429", 16, reply(429, ""), "rate limits"),
	)
})

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
