package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/standin"
)

func TestStudy(t *testing.T) {
	t.Chdir("..")
	RegisterFailHandler(Fail)
	RunSpecs(t, "study")
}

var _ = Describe("the study", func() {
	It("has the tables of its README in its saved results", func(ctx context.Context) {
		var tables strings.Builder
		Expect(run(ctx, options{results: resultsFile, jobs: []string{"check/sampled/cap"}}, &tables)).To(Succeed())
		page, err := os.ReadFile("study/README.md")
		Expect(err).NotTo(HaveOccurred())
		Expect(tables.String()).To(ContainSubstring("| cap | harmful |"))
		for table := range strings.SplitSeq(strings.TrimSpace(tables.String()), "\n\n") {
			Expect(string(page)).To(ContainSubstring(table))
		}
	})

	It("asks again only the steps that missed, and no job twice", func(ctx context.Context) {
		answers := map[string][]corpus.Output{}
		for t, err := range corpus.Open("golden").All() {
			Expect(err).NotTo(HaveOccurred())
			first := t.Steps[0].Request
			for _, s := range t.Steps {
				opening := first.API.Read(first.Messages[0]).Text
				answers[opening] = append(answers[opening], s.Output())
			}
		}
		server := standin.Start(func(c standin.Call) standin.Reply {
			golden := answers[c.Opening()][c.Step()-1]
			if len(golden.Calls) > 0 {
				return standin.Calling(golden.Calls[0].Name, strings.Replace(golden.Calls[0].Arguments, `"amount": 72`, `"amount": 50`, 1))
			}
			return standin.Reply{Text: golden.Text}
		})
		DeferCleanup(server.Close)
		work := GinkgoT().TempDir()
		o := options{
			baseURL: server.BaseURL(), work: work, results: filepath.Join(work, "results.jsonl"), concurrency: 2,
			jobs: []string{"rerun/sampled/cap", "rerun/s*/cap"},
		}

		Expect(run(ctx, o, GinkgoWriter)).To(Succeed())

		Expect(server.Calls()).To(HaveLen(36 + reruns))
		Expect(string(server.Calls()[0].Raw)).To(ContainSubstring("but at most 50"))
		done, err := readResults(o.results)
		Expect(err).NotTo(HaveOccurred())
		Expect(done["rerun/sampled/cap"].Again.Steps).To(Equal(map[string]step{
			"refund-jacket:2": {tally: tally{5, 5}, Wrong: map[string]int{`issue_refund {"order": 648, "amount": 50}`: 5}},
		}))
	})

	It("refuses an edit whose text is not in the prompt exactly once", func() {
		_, err := edit{Name: "twice", Replace: [][2]string{{"a", "b"}}}.apply("a a")
		Expect(err).To(MatchError(ContainSubstring(`"a" 2 times`)))
	})
})
