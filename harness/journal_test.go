package harness_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
)

var _ = Describe("the sample journal", func() {
	var p *project
	BeforeEach(func() {
		p = newProject("")
		p.fill(4)
		p.editPrompt()
		p.breaking(3, 2, refund(3, "20.5"))
	})

	It("gives the same verdicts again at any concurrency, with no call", func() {
		live := p.check(defaults)
		for _, concurrency := range []int{1, 64} {
			again := p.check(harness.CheckOptions{Samples: live.Journal, Concurrency: concurrency})
			Expect(again.Traces).To(Equal(live.Traces))
			Expect(again.Corpus).To(Equal(live.Corpus))
			Expect(again.Spent).To(And(HaveField("Calls", 0), HaveField("Reused", live.Spent.Calls)))
		}
		Expect(p.server.Calls()).To(HaveLen(live.Spent.Calls))
	})

	It("scores saved samples under other thresholds", func() {
		live := p.check(defaults)
		p.configure("candidate: {prompt: prompt.md}\ntools: {issue_refund: {args: {$.amount: {abs: 1}}}}")
		Expect(p.check(harness.CheckOptions{Samples: live.Journal}).Verdict).To(Equal(harness.Unchanged))
	})

	It("is inconclusive on a step that needs a sample which was never drawn", func() {
		p.configure("candidate: {prompt: prompt.md}\ntools: {issue_refund: {args: {$.amount: {abs: 1}}}}")
		live := p.check(defaults)
		p.configure("candidate: {prompt: prompt.md}")
		again := p.check(harness.CheckOptions{Samples: live.Journal})
		Expect(judged(again, harness.Inconclusive)).To(Equal([]string{"t03/2"}))
		Expect(again.Exit).To(Equal(harness.ExitInconclusive))
	})

	It("scores a part of a run, which its sweep may not have reached", func() {
		p = newProject("")
		p.fill(60)
		p.editPrompt()
		live := p.check(defaults)
		Expect(p.check(harness.CheckOptions{Samples: live.Journal, Filter: harness.Filter{Tags: []string{"odd"}}}).Exit).To(BeZero())
	})

	It("says how to resume a journal of the user's naming", func() {
		Expect(p.check(harness.CheckOptions{Journal: p.path("s.jsonl"), MaxCalls: 3}).Summary).To(ContainSubstring("--resume --journal " + p.path("s.jsonl")))
	})

	It("never takes one prompt's samples for another's", func() {
		live := p.check(defaults)
		p.write("prompt.md", promptFile+"Be rude.")
		Expect(judged(p.check(harness.CheckOptions{Samples: live.Journal}), harness.Inconclusive)).To(HaveLen(12))
	})

	It("resumes with only the calls that are missing, after a line that was cut", func() {
		whole := p.check(defaults).Spent.Calls
		p.forget()
		first := p.check(harness.CheckOptions{MaxCalls: 20})
		info, err := os.Stat(first.Journal)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Truncate(first.Journal, info.Size()-30)).To(Succeed())

		rest := p.check(harness.CheckOptions{Resume: true})
		Expect(rest.Spent).To(And(HaveField("Reused", 19), HaveField("Calls", whole-19)))
		Expect(judged(rest, harness.Regressed)).To(Equal([]string{"t03/2"}))
		Expect(p.check(harness.CheckOptions{Samples: first.Journal}).Traces).To(Equal(rest.Traces))
	})

	It("starts afresh when there is nothing to resume", func() {
		Expect(p.check(harness.CheckOptions{Resume: true}).Notes).To(ContainElement(ContainSubstring("no run to resume")))
	})

	It("reads a journal that was saved with a byte order mark, CRLF and no last line break", func() {
		live := p.check(harness.CheckOptions{Journal: p.path("s.jsonl")})
		p.write("s.jsonl", "\ufeff"+strings.ReplaceAll(strings.TrimSpace(p.read("s.jsonl")), "\n", "\r\n"))
		Expect(p.check(harness.CheckOptions{Samples: live.Journal}).Traces).To(Equal(live.Traces))
	})

	DescribeTable("refuses a file that is not a journal",
		func(text, message string) {
			p.write("s.jsonl", text)
			Expect(p.try(harness.CheckOptions{Samples: p.path("s.jsonl")})).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("empty", "", "s.jsonl: not a sample journal"),
		Entry("chats", `{"id":"a"}`+"\n", "s.jsonl:1: not a sample journal"),
		Entry("newer", `{"goldtape_samples":2}`+"\n", "newer goldtape"),
		Entry("a damaged line", `{"goldtape_samples":1}`+"\n\n{oops\n", "s.jsonl:3: this line is not a sample"),
	)

	It("does not write over a file that is not a journal", func() {
		Expect(p.try(harness.CheckOptions{Journal: p.path("chats.jsonl")})).Error().To(MatchError(ContainSubstring("not a sample journal")))
		Expect(p.read("chats.jsonl")).To(ContainSubstring("Please refund"))
	})

	It("stops with an error when samples cannot be saved", func() {
		r := p.check(harness.CheckOptions{Journal: p.path("prompt.md/s.jsonl")})
		Expect(r.Exit).To(Equal(harness.ExitError))
		Expect(len(p.server.Calls())).To(BeNumerically("<=", 4))
	})

	It("keeps the last twenty runs, out of git", func() {
		for range 22 {
			p.check(harness.CheckOptions{MaxCalls: 1})
		}
		Expect(filepath.Glob(p.path(".goldtape/samples/*"))).To(HaveLen(20))
		Expect(p.read(".goldtape/.gitignore")).To(Equal("*\n"))
	})
})
