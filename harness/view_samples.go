package harness

import (
	"cmp"
	"slices"
	"sync"
	"unique"

	"github.com/goldtape/goldtape/harness/internal/gate"
)

// A SampleLog keeps the samples that one check judged, with how each was scored. The
// journal cannot say that, and may also hold samples of other requests. The zero value
// is ready for use.
type SampleLog struct {
	mu      sync.Mutex
	byTrace map[string][]Sample
}

// A Sample is one live answer to a step.
type Sample struct {
	Step int
	// Side is "candidate" or "baseline". Stage is the part of the gate that drew the
	// sample, such as "sweep" or "confirm", and N its place there.
	Side, Stage string
	N           int
	// Prompt is the system prompt that was sent, without its placebo.
	Prompt string
	Answer Answer
	// Missed names the aspects in which it differs from the golden.
	Missed []string
}

// logSample is called for each draw that was scored.
func (c *check) logSample(d gate.Draw, s step, got reply, missed gate.Aspects) {
	log := c.options.SampleLog
	if log == nil || c.options.NoControl && d.Side == gate.Baseline {
		return
	}
	sample := Sample{
		Step: s.index + 1, Side: string(d.Side), Stage: string(d.Stage), N: d.N,
		Prompt: unique.Make(s.request(d.Side).Prompt()).Value(), Answer: AnswerOf(got.Output),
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
		log.byTrace = map[string][]Sample{}
	}
	log.byTrace[id] = append(log.byTrace[id], sample)
}

// of returns a trace's samples in an order that does not depend on the concurrency.
func (l *SampleLog) of(id string) []Sample {
	if l == nil {
		return nil
	}
	order := func(a, b Sample) int {
		return cmp.Or(a.Step-b.Step, cmp.Compare(a.Side, b.Side), cmp.Compare(a.Stage, b.Stage), a.N-b.N)
	}
	samples := slices.SortedFunc(slices.Values(l.byTrace[id]), order)
	return slices.CompactFunc(samples, func(a, b Sample) bool { return order(a, b) == 0 })
}
