package harness_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("The memory of the baseline", func() {
	var p *project
	// noisy makes t01/2 give a second answer: every other time on the baseline, and always on the candidate.
	noisy := func() {
		turn := 0
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if orderOf(call) != 1 || call.Step() != 2 {
				return right
			}
			if turn++; edited(call) || turn%2 == 0 {
				return refund(1, "21")
			}
			return right
		}
	}
	files := func() []string {
		found, _ := filepath.Glob(p.path(".goldtape/memory/*"))
		return found
	}
	BeforeEach(func() {
		p = newProject("")
		p.fill(4)
		noisy()
		Expect(harness.Calibrate(GinkgoT().Context(), harness.CalibrateOptions{Config: p.path("goldtape.yaml")})).To(HaveField("Exit", 0))
		p.editPrompt()
	})

	It("makes a known miss cost little, and leaves a journal that needs no memory", func() {
		r := p.check(defaults)
		Expect(r).To(And(HaveField("Exit", 0), HaveField("Spent.Calls", BeNumerically("<=", 16))))
		p.forget()
		Expect(p.check(harness.CheckOptions{Samples: r.Journal}).Traces).To(Equal(r.Traces))
	})

	recalled := func(r *harness.Result) int {
		return strings.Count(p.read(strings.TrimPrefix(r.Journal, p.dir)), `"stage":"memory"`)
	}

	It("is filled by checks too", func() {
		p.forget()
		Expect(recalled(p.check(defaults))).To(BeZero())
		Expect(recalled(p.check(defaults))).To(BeNumerically(">=", 3))
	})

	It("does not excuse a miss that the baseline no longer makes", func() {
		p.breaking(1, 2, refund(1, "21"))
		Expect(judged(p.check(defaults), harness.Regressed)).To(Equal([]string{"t01/2"}))
	})

	It("does not excuse a miss of another request", func() {
		p.write("prompt.md", promptFile)
		p.write("chats.jsonl", "")
		Expect(os.RemoveAll(p.path("golden"))).To(Succeed())
		p.fill(4, func(r object) { r["model"] = "mended" })
		p.editPrompt()
		p.breaking(1, 2, refund(1, "21"))
		Expect(judged(p.check(defaults), harness.Regressed)).To(Equal([]string{"t01/2"}))
	})

	DescribeTable("costs only calls if its files hold", func(text string) {
		for _, file := range files() {
			Expect(os.WriteFile(file, []byte(text), 0o644)).To(Succeed())
		}
		r := p.check(defaults)
		Expect(r.Exit).To(BeZero())
		Expect(recalled(r)).To(BeZero())
		Expect(recalled(p.check(defaults))).To(BeNumerically(">=", 3))
	},
		Entry("nothing", ""), Entry("part of a line", `{"2":{"dig`), Entry("null", "null"), Entry("something else", `{"2":{"answers":[7]}}`),
	)

	It("stays whole, and within its size, under runs that write it at once", func() {
		before := files()
		var runs sync.WaitGroup
		for range 3 {
			runs.Go(func() {
				defer GinkgoRecover()
				Expect(harness.Calibrate(GinkgoT().Context(), harness.CalibrateOptions{Config: p.path("goldtape.yaml")})).To(HaveField("Exit", 0))
			})
		}
		runs.Wait()
		Expect(files()).To(Equal(before))
		Expect(recalled(p.check(defaults))).To(Equal(10))
	})
})
