package redact

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("every one of gitleaks's rules compiles", func() {
	rules := map[string]bool{}
	for _, listed := range keywords() {
		for _, k := range listed {
			Expect(k.rule.find("")).To(BeEmpty())
			rules[k.rule.ID] = true
		}
	}
	Expect(len(rules)).To(BeNumerically(">", 200))
})
