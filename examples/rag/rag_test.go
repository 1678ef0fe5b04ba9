package rag_test

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/matchers"
)

func TestRAG(t *testing.T) {
	// Rules settle the verdicts below. Only a stray sample of another step is for the text model.
	if os.Getenv("GOLDTAPE_TEST_MODEL") != "1" {
		t.Setenv("HF_HUB_OFFLINE", "1")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "the question-answering app")
}

var _ = Describe("the saved samples", func() {
	score := func(ctx SpecContext, edit string) *harness.Result {
		GinkgoHelper()
		r, err := harness.Check(ctx, harness.CheckOptions{Prompt: "prompts/" + edit + ".md", Samples: "samples/" + edit + ".jsonl"})
		Expect(err).NotTo(HaveOccurred())
		return r
	}

	It("pass a rewording", func(ctx SpecContext) {
		r := score(ctx, "harmless")
		Expect(r).To(matchers.PassTheGate())
		Expect(r.Traces).To(HaveLen(6))
	})

	It("fail prices in euros, and quote the claim that broke", func(ctx SpecContext) {
		r := score(ctx, "harmful")
		Expect(r).NotTo(matchers.PassTheGate())
		Expect(r).To(matchers.HaveRegressedAt("cancel", 1))
		Expect(r.Traces).To(ContainElement(HaveField("Steps", ConsistOf(
			HaveField("Finding.Misses", ContainElement(HaveField("Reason", `always said "$3"; now says "€3"`)))))))
	})
})
