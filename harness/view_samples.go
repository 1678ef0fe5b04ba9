package harness

import (
	"cmp"
	"slices"
	"sync"

	"github.com/goldtape/goldtape/harness/result"
)

// A SampleLog keeps the samples that one check judged, with how each was scored. The
// journal cannot say that, and may also hold samples of other requests. The zero value
// is ready for use.
type SampleLog struct {
	mu      sync.Mutex
	byTrace map[string][]result.Sample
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

func (l *SampleLog) add(trace string, s result.Sample) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byTrace == nil {
		l.byTrace = map[string][]result.Sample{}
	}
	l.byTrace[trace] = append(l.byTrace[trace], s)
}
