package provider

import (
	"context"
	"io"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

var _ = Describe("Retries", func() {
	DescribeTable("get past", func(handler http.HandlerFunc) {
		s := serve(handler, ok)
		c := s.client(config.Provider{})
		Expect(ask(c)).To(Succeed())
		Expect(c.Retries()).To(Equal(1))
		Expect(s.body).To(BeEquivalentTo(question.Body()))
	},
		Entry("408", reply(408, "")),
		Entry("409", reply(409, "")),
		Entry("503", reply(503, "")),
		Entry("a rate limit that mentions billing", reply(429, `{"error":{"message":"Quota exceeded, check your plan and billing details","code":429}}`)),
		Entry("x-should-retry", reply(400, "", "X-Should-Retry", "true")),
		Entry("HTML", reply(200, "<html>Wait</html>")),
		Entry("no choices", reply(200, `{"choices":[]}`)),
		Entry("an error in a 200", reply(200, `{"error":{"message":"overloaded"}}`)),
		Entry("a cut body", reply(200, answer, "Content-Length", "9999")),
		Entry("a dropped connection", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
	)

	It("follow a timeout", func() {
		s := serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		Expect(ask(s.client(config.Provider{Timeout: 10 * time.Millisecond}))).To(MatchError(ContainSubstring("timeout")))
		Expect(s.waits).To(HaveLen(7))
	})

	DescribeTable("wait as asked", func(want time.Duration, header ...string) {
		s := serve(reply(429, "", header...), ok)
		Expect(ask(s.client(config.Provider{}))).To(Succeed())
		Expect(s.waits).To(Equal([]time.Duration{want}))
	},
		Entry("in milliseconds first", 5*time.Millisecond, "Retry-After-Ms", "5", "Retry-After", "1"),
		Entry("in seconds", 1500*time.Millisecond, "Retry-After", "1.5"),
		Entry("by date", 30*time.Second, "Retry-After", "Mon, 01 Jan 2024 00:00:30 GMT", "Date", "Mon, 01 Jan 2024 00:00:00 GMT"),
		Entry("for a whole window", 5*time.Minute, "Retry-After", "300"),
		Entry("by Azure's header", 7*time.Millisecond, "X-Ms-Retry-After-Ms", "7"),
		Entry("for OpenAI's spent limit", 90*time.Second, "X-Ratelimit-Remaining-Requests", "0", "X-Ratelimit-Reset-Requests", "1m30s", "X-Ratelimit-Remaining-Tokens", "9", "X-Ratelimit-Reset-Tokens", "6m"),
		Entry("for OpenRouter's", 20*time.Second, "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", "1704067220000", "Date", "Mon, 01 Jan 2024 00:00:00 GMT"),
		Entry("by the RateLimit header", 40*time.Second, "RateLimit", `"api";r=0;t=40`),
	)

	DescribeTable("wait as a body asks", func(handler http.HandlerFunc, want time.Duration) {
		s := serve(handler, ok)
		Expect(ask(s.client(config.Provider{}))).To(Succeed())
		Expect(s.waits).To(Equal([]time.Duration{want}))
	},
		Entry("at Google, which rounds down", reply(429, googleQuota("PerMinute", "27s")), 28*time.Second),
		Entry("at OpenAI", reply(429, `{"error":{"message":"Rate limit reached. Please try again in 1m2.5s."}}`), 62500*time.Millisecond),
		Entry("at Azure", reply(429, `{"error":{"message":"Please retry after 6 seconds."}}`), 6*time.Second),
		Entry("at OpenRouter, with too much in flight", reply(402, `{"error":{"code":402,"message":"Insufficient credits"}}`, "Retry-After", "3"), 3*time.Second),
	)

	It("do not follow a reply that keeps coming for longer than the timeout", func() {
		var streamed bool
		synctest.Test(suiteT, func(*testing.T) {
			c := New(config.Provider{BaseURL: "http://127.0.0.1:1", Timeout: time.Minute}, getenv)
			c.transport = trickle(answer)
			streamed = ask(c) == nil && c.Retries() == 0
		})
		Expect(streamed).To(BeTrue())
	})

	It("back off until the tries are spent", func() {
		s := serve(reply(500, "oops", "Retry-After", "NaN"))
		Expect(ask(s.client(config.Provider{}))).To(failAlone("oops (tried 8 times)"))
		Expect(s.waits).To(HaveLen(7))
		for i, wait := range s.waits {
			want := min(firstBackoff<<i, maxBackoff)
			Expect(wait).To(And(BeNumerically("~", want, want/4+1), BeNumerically("<=", maxBackoff)))
		}
	})

	It("stop the run only when calls in a row are lost", func() {
		down := reply(503, "")
		c := serve(append(slices.Repeat([]http.HandlerFunc{down}, 3*8), ok, down)...).client(config.Provider{})
		Expect([]error{ask(c), ask(c), ask(c)}).To(HaveEach(failAlone("503")))
		Expect(ask(c)).To(Succeed())
		Expect([]error{ask(c), ask(c), ask(c)}).To(HaveEach(failAlone("503")))
		Expect(ask(c)).To(beFatal("the provider is down"))
	})

	It("stop the run at the first call that cannot connect", func() {
		s := serve(ok)
		c := s.client(config.Provider{})
		s.Close()
		Expect(ask(c)).To(beFatal("cannot be reached"))
		Expect(s.waits).To(HaveLen(7))
	})

	Describe("that are waiting", func() {
		var (
			s      *standIn
			c      *Client
			cancel context.CancelFunc
			done   chan error
		)
		BeforeEach(func() {
			s = serve(reply(429, "", "Retry-After", "120"), reply(401, ""))
			c, done = s.client(config.Provider{}), make(chan error, 1)
			waiting := make(chan struct{})
			c.sleep = func(ctx context.Context, d time.Duration) { close(waiting); c.pause(ctx, d) }
			var ctx context.Context
			ctx, cancel = context.WithCancel(context.Background())
			DeferCleanup(cancel)
			go func() { _, err := c.Ask(ctx, question, nil); done <- err }()
			<-waiting
		})

		It("end at a fatal error", func() {
			Expect(ask(c)).To(beFatal("401"))
			Eventually(done, "10s").Should(Receive(beFatal("401")))
			Expect(s.calls.Load()).To(BeEquivalentTo(2))
		})

		It("end with their context", func() {
			cancel()
			Eventually(done, "10s").Should(Receive(MatchError(context.Canceled)))
		})
	})
})

func googleQuota(period, delay string) string {
	return `{"error":{"code":429,"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED","details":[
		{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"GenerateRequests` + period + `PerProjectPerModel"}]},
		{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"` + delay + `"}]}}`
}

// A trickle is a provider that sends a byte every 59 seconds of a fake clock.
type trickle string

func (t trickle) RoundTrip(r *http.Request) (*http.Response, error) {
	body, w := io.Pipe()
	go func() {
		for i := 0; i < len(t) && r.Context().Err() == nil; i++ {
			<-time.After(59 * time.Second)
			_, _ = w.Write([]byte{t[i]})
		}
		w.CloseWithError(r.Context().Err())
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}
