// This suite runs the gate from Ginkgo, on the support example's saved samples. It needs
// no model and no key.
package ginkgo_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/matchers"
)

func TestSupportAgent(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "the support agent")
}

// edit names a prompt, and the samples of a live check of it. Without Samples, the check
// would ask the config's provider.
func edit(name string) harness.CheckOptions {
	return harness.CheckOptions{
		Config:  "../support/goldtape.yaml",
		Prompt:  "../support/prompts/" + name + ".md",
		Samples: "../support/samples/" + name + ".jsonl",
	}
}

var _ = Describe("the support agent's prompt", func() {
	It("may be reworded", func(ctx SpecContext) {
		Expect(harness.Check(ctx, edit("harmless"))).To(matchers.PassTheGate())
	})

	It("breaks refunds, but not cancellations, if it asks for cents", func(ctx SpecContext) {
		result, err := harness.Check(ctx, edit("harmful"))
		Expect(err).NotTo(HaveOccurred())
		Expect(result).NotTo(matchers.PassTheGate())
		Expect(result).To(matchers.HaveRegressedAt("refund-kettle", 2))
		Expect(result).NotTo(matchers.HaveRegressedAt("cancel-blanket", 1))
	})
})
