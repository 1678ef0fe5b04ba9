package plan

import (
	"math"
	"os"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/grade"
)

// cacheBytes is about how much of the corpus is held in memory at once.
const cacheBytes = 16 << 20

// A traceCache holds the traces that were used last. Those who want one while it loads share the work.
type traceCache struct {
	// fewest are kept however large, since each worker may be on a trace of its own.
	fewest int

	mu     sync.Mutex
	recent *simplelru.LRU[*Trace, func() (grade.Case, error)]
	bytes  int
}

// A fileStamp tells whether a trace that is loaded again is still the one that was planned.
// Take it before the first read, and after a later one.
type fileStamp struct{ size, modified int64 }

func stampOf(file string) fileStamp {
	info, err := os.Stat(file)
	if err != nil {
		return fileStamp{} // the read says what is wrong
	}
	return fileStamp{info.Size(), info.ModTime().UnixNano()}
}

func (c *traceCache) get(t *Trace, load func() (grade.Case, error)) (grade.Case, error) {
	c.mu.Lock()
	once, known := c.recent.Get(t)
	if !known {
		once = sync.OnceValues(load)
		c.recent.Add(t, once)
		c.bytes += t.bytes
	}
	for c.bytes > cacheBytes && c.recent.Len() > c.fewest {
		oldest, _, _ := c.recent.RemoveOldest()
		c.bytes -= oldest.bytes
	}
	c.mu.Unlock()
	return once()
}

// offer keeps a trace only while there is room. The survey and the first samples go through the
// corpus in the same order, so evicting here would drop just the traces that are wanted next.
func (c *traceCache) offer(t *Trace, loaded grade.Case) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes+t.bytes <= cacheBytes || c.recent.Len() < c.fewest {
		c.recent.Add(t, func() (grade.Case, error) { return loaded, nil })
		c.bytes += t.bytes
	}
}

func newTraceCache(workers int) *traceCache {
	recent, _ := simplelru.NewLRU[*Trace, func() (grade.Case, error)](math.MaxInt, nil) // bytes are the bound
	return &traceCache{fewest: max(4, workers), recent: recent}
}

// sizeOf is an estimate of a loaded trace that counts once what consecutive steps share.
func sizeOf(t *corpus.Trace) (bytes int) {
	const perStep = 900
	var previous corpus.Request
	for _, s := range t.Steps {
		bytes += perStep + len(s.Response.Extra)
		if len(s.Request.System) != len(previous.System) {
			bytes += 2 * len(s.Request.System)
		}
		shared := len(previous.Messages)
		if shared >= len(s.Request.Messages) {
			shared = 0
		}
		for _, m := range s.Request.Messages[shared:] {
			bytes += len(m)
		}
		previous = s.Request
	}
	return bytes
}
