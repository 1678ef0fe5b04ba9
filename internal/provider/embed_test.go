package provider

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

var _ = Describe("Embed", func() {
	two := reply(200, `{"data":[{"index":1,"embedding":[0,1]},{"index":0,"embedding":[1,0]}]}`)

	It("retries, orders by index, and asks about each text once", func(ctx context.Context) {
		s := serve(reply(503, ""), two)
		e := s.client(config.Provider{BaseURL: "/v1/embeddings?v=1", APIKeyEnv: "OTHER"}).Embedder("m")
		Expect(e.Embed(ctx, []string{"a", "b", "a"})).To(Equal([][]float64{{1, 0}, {0, 1}, {1, 0}}))
		Expect(e.Embed(ctx, []string{"b"})).To(Equal([][]float64{{0, 1}}))
		Expect(s.calls.Load()).To(BeEquivalentTo(2))
		Expect(s.body).To(MatchJSON(`{"model":"m","input":["a","b"]}`))
		Expect(s.last.RequestURI).To(Equal("/v1/embeddings?v=1"))
		Expect(s.last.Header.Get(bearer)).To(Equal("Bearer other-SECRET"))
	})

	It("keeps the usual key from another host", func(ctx context.Context) {
		s := serve(two)
		Expect(s.client(config.Provider{NoUsualKey: true}).Embedder("m").Embed(ctx, []string{"a", "b"})).To(HaveLen(2))
		Expect(s.last.Header).NotTo(HaveKey(bearer))
	})

	DescribeTable("refuses a bad reply", func(ctx context.Context, body, want string) {
		e := serve(reply(200, body)).client(config.Provider{}).Embedder("m")
		Expect(e.Embed(ctx, []string{"a", "b"})).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, `<html>`, "not a list of embeddings"),
		Entry(nil, `{"data":[{"embedding":[1]}]}`, "1 embeddings for 2 texts"),
		Entry(nil, `{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`, "different lengths"),
		Entry(nil, `{"data":[{"embedding":[1]},{"index":7,"embedding":[1]}]}`, "wrongly numbered"),
	)
})
