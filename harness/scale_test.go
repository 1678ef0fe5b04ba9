package harness_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/reporters"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// fillLarge adds traces of one step, each with its own text of that many bytes.
func (p *project) fillLarge(traces, size int) {
	file, err := os.Create(p.path("chats.jsonl"))
	Expect(err).NotTo(HaveOccurred())
	defer file.Close()
	for n := range traces {
		line := fmt.Sprintf("Row %04d of the order. ", n)
		Expect(file.Write(append(jsonx.Marshal(object{"id": fmt.Sprint("t", n), "model": "stand-in", "messages": []object{
			{"role": "user", "content": strings.Repeat(line, size/len(line))}, {"role": "assistant", "content": "Done."},
		}}), '\n'))).Error().NotTo(HaveOccurred())
	}
	Expect(corpus.Open(p.path("golden")).Add(corpus.Import(file.Name(), corpus.ImportOptions{}), false)).Error().NotTo(HaveOccurred())
}

var _ = Describe("a large corpus", func() {
	It("keeps the finished results of a run that is interrupted halfway, in bounded memory", func(spec SpecContext) {
		const traces, size = 500, 200_000
		p := newProject("")
		p.fillLarge(traces, size)
		p.configure("")

		ctx, interrupt := context.WithCancel(spec)
		defer interrupt()
		var mu sync.Mutex
		calls, most, before := 0, 0, liveHeap()
		// The usual stand-in keeps every request, which would fill the heap that is measured.
		forgetful := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			mu.Lock()
			defer mu.Unlock()
			if calls++; calls%25 == 0 {
				most = max(most, liveHeap())
			}
			if calls == 2*traces/3 {
				interrupt()
			}
			_, _ = io.WriteString(w, `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"Done."}}]}`)
		}))
		defer forgetful.Close()

		r, err := harness.Check(ctx, harness.CheckOptions{Config: p.path("goldtape.yaml"), Model: "other", BaseURL: forgetful.URL})
		Expect(err).NotTo(HaveOccurred())
		forgetful.Close()
		held := max(most, liveHeap()) - before
		AddReportEntry("live heap, MB", held/1e6)
		Expect(held).To(BeNumerically("<", traces*size/3))

		finished := judged(r, harness.Unchanged)
		Expect(r.Exit).To(Equal(harness.ExitInconclusive))
		Expect(len(finished)).To(BeNumerically("~", traces/2, traces/4))
		var junit strings.Builder
		Expect(reporters.JUnit(&junit, r)).To(Succeed())
		Expect(strings.Count(junit.String(), `classname="goldtape.traces" time="0"></testcase>`)).To(Equal(len(finished)))

		saved := p.check(harness.CheckOptions{Model: "other", BaseURL: forgetful.URL, Samples: r.Journal})
		Expect(judged(saved, harness.Unchanged)).To(ContainElements(finished))
	})
})
