package corpus_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
)

const shortSteps, longSteps = 500, 2000

// longChat is one conversation. Formats that repeat the history in each call are
// quadratic in themselves, so they show nothing about their reader.
func longChat(steps int) string {
	last := refund("long", steps).Steps[steps-1]
	messages := append(append(list(last.Request.System), last.Request.Messages...), last.Response.Messages...)
	return fmt.Sprintf(`{"id":"long","model":"stand-in","tools":%s,"messages":%s}`, last.Request.Tools, jsonx.Array(messages))
}

// longSpans is calls that share no history, each with the span of its tool.
func longSpans(steps int) string {
	var text strings.Builder
	for n := range steps {
		text.WriteString(chatSpan(2*n+1, 0, "gen_ai.input.messages", strings.Replace(spanAsk, "7", fmt.Sprint(n), 1),
			"gen_ai.output.messages", strings.Replace(spanCall, "c1", fmt.Sprint("c", n), 1)))
		text.WriteString(flatSpan(2*n+2, 0, "execute_tool find", "gen_ai.operation.name", "execute_tool", "gen_ai.tool.call.result", "Paris"))
	}
	return text.String()
}

var longSources = map[string]func(int) string{"chat": longChat, "spans": longSpans}

// A cost is what one stage took.
type cost struct {
	time      time.Duration
	allocated uint64
}

// longCosts takes a trace through its life in an empty folder.
func longCosts(g Gomega, dir, source string, steps int) (costs map[string]cost, disk int64) {
	costs = map[string]cost{}
	stage := func(name string, run func()) {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := time.Now()
		run()
		took := time.Since(start)
		runtime.ReadMemStats(&after)
		costs[name] = cost{took, after.TotalAlloc - before.TotalAlloc}
	}
	in, c := filepath.Join(dir, "in.jsonl"), corpus.Open(dir)
	g.Expect(os.WriteFile(in, []byte(source), 0o666)).To(Succeed())
	var t *corpus.Trace
	stage("import", func() {
		traces, err := collect(corpus.Import(in, corpus.ImportOptions{}))
		g.Expect(traces, err).To(HaveLen(1))
		t = traces[0]
		t.Redact(new(corpus.Redactor))
	})
	stage("save", func() { g.Expect(c.Add(each(t), false)).To(Equal(corpus.Added{New: 1})) })
	stage("load", func() {
		loaded, err := c.Find(t.ID)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(loaded.Results()).To(HaveLen(steps))
	})
	stage("verify", func() { g.Expect(c.Verify()).To(Equal(1)) })
	info, err := os.Stat(filepath.Join(dir, t.ID+".json"))
	g.Expect(err).NotTo(HaveOccurred())
	return costs, info.Size()
}

var _ = DescribeTable("four times the steps take about four times the disk and the allocations", func(source string) {
	short, shortDisk := longCosts(Default, GinkgoT().TempDir(), longSources[source](shortSteps), shortSteps)
	long, longDisk := longCosts(Default, GinkgoT().TempDir(), longSources[source](longSteps), longSteps)
	Expect(float64(longDisk) / float64(shortDisk)).To(BeNumerically("~", 4, 0.1))
	for stage := range long {
		// Slices grow in leaps, and the square would be 16.
		Expect(float64(long[stage].allocated)/float64(short[stage].allocated)).To(BeNumerically("<", 6), stage)
	}
}, Entry(nil, "chat"), Entry(nil, "spans"))

// BenchmarkLongTrace reports each stage's best time at 2,000 steps over its best at 500.
// In proportion is 4, and quadratic 16.
func BenchmarkLongTrace(b *testing.B) {
	for _, name := range []string{"chat", "spans"} {
		b.Run(name, func(b *testing.B) {
			g, disk := NewWithT(b), map[int]int64{}
			best := map[int]map[string]time.Duration{shortSteps: {}, longSteps: {}}
			for b.Loop() {
				for steps, times := range best {
					var costs map[string]cost
					costs, disk[steps] = longCosts(g, b.TempDir(), longSources[name](steps), steps)
					for stage, c := range costs {
						if times[stage] == 0 || c.time < times[stage] {
							times[stage] = c.time
						}
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(disk[longSteps])/float64(disk[shortSteps]), "disk-ratio")
			for stage, long := range best[longSteps] {
				b.ReportMetric(float64(long)/float64(best[shortSteps][stage]), stage+"-ratio")
			}
		})
	}
}
