package nli

import (
	"bytes"
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/hub"
	"github.com/goldtape/goldtape/internal/jsonx"
)

func TestNLI(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "nli")
}

var ctx = context.Background()

// defaultDir finds the default model, and skips the test if that needs a download that is not allowed.
func defaultDir(t testing.TB) string {
	mayFetch := os.Getenv("GOLDTAPE_TEST_MODEL") == "1"
	if !mayFetch {
		t.Setenv("HF_HUB_OFFLINE", "1")
	}
	dir, err := hub.Fetch(ctx, DefaultModel, hub.Options{})
	if err != nil && mayFetch {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("the text model is not cached; GOLDTAPE_TEST_MODEL=1 fetches it")
	}
	return dir
}

var _ = Describe("the default model", Ordered, ContinueOnFailure, func() {
	type example struct {
		Claim  Claim
		IDs    []int
		Answer Entailment
	}
	var (
		m        *Model
		examples []example
		claims   []Claim
	)
	BeforeAll(func() {
		var err error
		m, err = Load(ctx, defaultDir(GinkgoTB()))
		Expect(err).NotTo(HaveOccurred())
		data, err := os.ReadFile("testdata/reference.jsonl")
		Expect(err).NotTo(HaveOccurred())
		for line := range bytes.Lines(data) {
			var e example
			Expect(jsonx.Unmarshal(line, &e)).To(Succeed())
			examples, claims = append(examples, e), append(claims, e.Claim)
		}
		Expect(examples).NotTo(BeEmpty())
	})

	It("gives the token ids that transformers gives", func() {
		for _, e := range examples {
			p, err := m.tokenizer.plan(e.Claim, m.config.maxTokens())
			Expect(err).NotTo(HaveOccurred())
			Expect(p.windows).To(Equal([][]int{e.IDs}), "%q", e.Claim)
		}
	})

	It("gives the probabilities that transformers gives", func() {
		got, err := m.Read(ctx, claims)
		Expect(err).NotTo(HaveOccurred())
		for i, e := range examples {
			worst := max(math.Abs(got[i].Contradiction-e.Answer.Contradiction), math.Abs(got[i].Entailment-e.Answer.Entailment), math.Abs(got[i].Neutral-e.Answer.Neutral))
			Expect(worst).To(BeNumerically("<", 1e-4), "%q: got %v, want %v", e.Claim, got[i], e.Answer)
		}
	})

	It("answers exactly alike in a batch and alone, among other callers", func() {
		together, err := m.Read(ctx, claims[:6])
		Expect(err).NotTo(HaveOccurred())
		var group sync.WaitGroup
		for i := range together {
			group.Go(func() {
				defer GinkgoRecover()
				Expect(m.Read(ctx, claims[i:i+1])).To(Equal(together[i : i+1]))
			})
		}
		group.Wait()
	})

	It("sees a contradiction after the 512th token", func() {
		premise := strings.Repeat("The sky was blue. ", 104) + "Your refund was denied."
		got, err := m.Read(ctx, []Claim{{premise, "Your refund was approved."}})
		Expect(err).NotTo(HaveOccurred())
		Expect(got[0].Contradiction).To(BeNumerically(">", 0.5))
	})

	It("reads bytes that are not UTF-8 as replacement characters", func() {
		Expect(m.tokenizer.encode("a\xffb c")).To(Equal(m.tokenizer.encode("a\ufffdb c")))
	})
})

var _ = It("has a GELU within 1e-6 of the exact one", func() {
	table, worst := newGELUTable(), 0.0
	for x := float32(-12); x < 12; x += 0.0007 {
		v := []float32{x}
		table.apply(v)
		worst = max(worst, math.Abs(float64(v[0])-float64(x)*(1+math.Erf(float64(x)/math.Sqrt2))/2))
	}
	Expect(worst).To(BeNumerically("<", 1e-6))
})

var _ = DescribeTable("batches", func(count, tokens int, want []int) {
	var sizes []int
	for _, b := range batches(slices.Repeat([][]int{make([]int, tokens)}, count), 2) {
		sizes = append(sizes, len(b))
	}
	Expect(sizes).To(Equal(want))
},
	Entry("are none for no claims", 0, 0, nil),
	Entry("give two claims a core each", 2, 30, []int{1, 1}),
	Entry("join short claims", 8, 30, []int{4, 4}),
	Entry("stay small", 12, 65, []int{3, 3, 3, 3}),
	Entry("hold a long claim alone", 3, 512, []int{1, 1, 1}),
)
