package standing

import (
	"hash/maphash"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/recorded"
	"github.com/goldtape/goldtape/internal/capture"
	"github.com/goldtape/goldtape/internal/spans"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	// maxSpanBytes is how much OTLP is held before all of it is given up.
	maxSpanBytes = 64 << 20
	// maxReplies is the size of each of a replySet's two generations.
	maxReplies = 100_000
)

// A spanBuffer learns that a trace is idle by seeing it stop growing, since one export
// mixes the spans of many.
type spanBuffer struct {
	spans spans.Set
	bytes int
	// fresh is whether anything has come since the last look.
	fresh  bool
	growth map[string]growth
}

type growth struct {
	size  [3]int
	since time.Time
	taken bool
}

func (b *spanBuffer) add(contentType string, body []byte) error {
	b.bytes, b.fresh = b.bytes+len(body), true
	return b.spans.AddOTLP(contentType, body)
}

func (b *spanBuffer) take(now time.Time, idle time.Duration) (due []*corpus.Trace) {
	if b.bytes == 0 {
		return nil
	}
	if b.growth == nil {
		b.growth = map[string]growth{}
	}
	open := b.fresh
	for _, t := range recorded.Traces(b.spans.Answered()) {
		g := b.growth[t.ID]
		if size := [3]int{len(t.Steps), len(t.Events), len(t.Gaps)}; size != g.size {
			// A trace that was taken is taken again only for new steps.
			g = growth{size, now, g.taken && size[0] == g.size[0]}
		}
		if !g.taken && (idle == 0 || now.Sub(g.since) >= idle) {
			due, g.taken = append(due, t), true
		}
		b.growth[t.ID], open = g, open || !g.taken
	}
	b.fresh = false
	if !open || idle == 0 {
		*b = spanBuffer{}
	}
	return due
}

// A replySet remembers the latest replies that came through the proxy.
type replySet struct{ recent, older map[uint64]bool }

var seed = maphash.MakeSeed()

// fingerprint uses only what survives in every convention for spans.
func fingerprint(out corpus.Output) uint64 {
	parts := []string{strings.TrimSpace(out.Text)}
	for _, call := range out.Calls {
		parts = append(parts, call.Name)
	}
	return maphash.String(seed, strings.Join(parts, "\x00"))
}

func (s *replySet) add(e capture.Exchange) {
	api, ok := wire.Detect(e.Path)
	if !ok || e.Status != http.StatusOK {
		return
	}
	response, err := api.ParseResponse(e.Reply)
	if err != nil {
		return
	}
	if s.recent == nil || len(s.recent) >= maxReplies {
		s.recent, s.older = map[uint64]bool{}, s.recent
	}
	s.recent[fingerprint(api.Output(response.Messages))] = true
}

// covers reports whether the proxy saw all of a trace's replies. Spans that have gaps
// cannot be compared, and give way to any proxied traffic.
func (s *replySet) covers(t *corpus.Trace) bool {
	return s.recent != nil && (len(t.Gaps) > 0 || !slices.ContainsFunc(t.Steps, func(step corpus.Step) bool {
		sum := fingerprint(step.Output())
		return !s.recent[sum] && !s.older[sum]
	}))
}
