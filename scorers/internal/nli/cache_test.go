package nli

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Cached", func() {
	a, b, c := Claim{"x", "yz"}, Claim{"xy", "z"}, Claim{"xyz", ""}
	answer := func(c Claim) Entailment { return Entailment{Neutral: float64(len(c.Premise))} }
	var asked chan []Claim
	var release chan struct{}
	var read ReadFunc
	BeforeEach(func() {
		asked, release = make(chan []Claim, 8), make(chan struct{})
		read = Cached(func(ctx context.Context, claims []Claim) (out []Entailment, _ error) {
			asked <- claims
			select {
			case <-release:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			for _, c := range claims {
				out = append(out, answer(c))
			}
			return out, nil
		}, 2)
	})
	start := func(ctx context.Context, claims ...Claim) chan []Entailment {
		done := make(chan []Entailment, 1)
		go func() {
			got, _ := read(ctx, claims)
			done <- got
		}()
		return done
	}

	It("reads a claim once, until newer ones push it out", func() {
		close(release)
		Expect(read(ctx, []Claim{a, b, a})).To(Equal([]Entailment{answer(a), answer(b), answer(a)}))
		Expect(<-asked).To(Equal([]Claim{a, b}))
		Expect(read(ctx, []Claim{a, b})).To(Equal([]Entailment{answer(a), answer(b)}))
		Expect(asked).To(BeEmpty())
		Expect(read(ctx, []Claim{b, c, a})).To(Equal([]Entailment{answer(b), answer(c), answer(a)}))
		Expect(<-asked).To(Equal([]Claim{c, a}))
	})

	It("waits for a claim that another caller is reading", func() {
		first := start(ctx, a)
		<-asked
		second := start(ctx, a, b)
		Expect(<-asked).To(Equal([]Claim{b}))
		close(release)
		Expect(<-first).To(Equal([]Entailment{answer(a)}))
		Expect(<-second).To(Equal([]Entailment{answer(a), answer(b)}))
	})

	It("takes over a claim whose caller was cancelled", func() {
		doomed, cancel := context.WithCancel(ctx)
		first := start(doomed, a)
		<-asked
		second := start(ctx, a, b)
		<-asked
		cancel()
		Expect(<-first).To(BeNil())
		close(release)
		Expect(<-second).To(Equal([]Entailment{answer(a), answer(b)}))
	})
})
