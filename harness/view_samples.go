package harness

import (
	"cmp"
	"slices"
	"sync"
	"unique"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
)

// A SampleLog keeps the samples that one check judged, with how each was scored. The
// journal cannot say that, and may also hold samples of other requests. The zero value
// is ready for use.
type SampleLog struct {
	mu      sync.Mutex
	byTrace map[string][]result.Sample
}

// logSample is called for each draw that was scored.
func (c *check) logSample(d gate.Draw, s step, got reply, missed gate.Aspects) {
	log := c.options.SampleLog
	if log == nil || c.options.NoControl && d.Side == gate.Baseline {
		return
	}
	sample := result.Sample{
		Step: s.index + 1, Side: string(d.Side), Stage: string(d.Stage), N: d.N,
		Prompt: unique.Make(s.request(d.Side).Prompt()).Value(), Answer: result.AnswerOf(got.Output),
	}
	for missed != 0 {
		aspect := aspectOf(missed)
		sample.Missed = append(sample.Missed, string(aspect))
		missed &^= cmp.Or(bit(aspect), missed) // the expect rules come last, and are named once
	}
	id := c.asked[d.Step].trace.id
	log.mu.Lock()
	defer log.mu.Unlock()
	if log.byTrace == nil {
		log.byTrace = map[string][]result.Sample{}
	}
	log.byTrace[id] = append(log.byTrace[id], sample)
}

// of returns a trace's samples in an order that does not depend on the concurrency.
func (l *SampleLog) of(id string) []result.Sample {
	if l == nil {
		return nil
	}
	order := func(a, b result.Sample) int {
		return cmp.Or(a.Step-b.Step, cmp.Compare(a.Side, b.Side), cmp.Compare(a.Stage, b.Stage), a.N-b.N)
	}
	samples := slices.SortedFunc(slices.Values(l.byTrace[id]), order)
	return slices.CompactFunc(samples, func(a, b result.Sample) bool { return order(a, b) == 0 })
}
