package harness

import (
	"os"
	"sync"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
)

// cacheBytes is about how much of the corpus is held in memory at once.
const cacheBytes = 16 << 20

// A traceCache holds the traces that were loaded last.
type traceCache struct {
	mu      sync.Mutex
	entries map[*plannedTrace]*cacheEntry
	// oldest is the order in which loaded entries leave.
	oldest []*plannedTrace
	bytes  int
	// fewest is the number of workers, each of which may be on a trace of its own.
	fewest int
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

type loadedTrace struct {
	trace      *corpus.Trace
	candidates []change.Step
	// baselines is nil where the baseline is the recording.
	baselines []change.Step
	rules     *ruledTrace
}

type cacheEntry struct {
	once sync.Once
	*loadedTrace
	err error
}

// offer keeps a trace if there is room, so that a small corpus is read only once.
func (c *traceCache) offer(key *plannedTrace, t *loadedTrace) {
	c.mu.Lock()
	full := c.bytes >= cacheBytes*9/10
	c.mu.Unlock()
	if !full {
		_, _ = c.get(key, func() (*loadedTrace, error) { return t, nil })
	}
}

func (c *traceCache) get(key *plannedTrace, load func() (*loadedTrace, error)) (*loadedTrace, error) {
	c.mu.Lock()
	if c.entries == nil {
		c.entries = map[*plannedTrace]*cacheEntry{}
	}
	entry := c.entries[key]
	if entry == nil {
		entry = &cacheEntry{}
		c.entries[key] = entry
	}
	c.mu.Unlock()
	entry.once.Do(func() {
		if entry.loadedTrace, entry.err = load(); entry.err == nil {
			c.admit(key, entry.loadedTrace)
		}
	})
	return entry.loadedTrace, entry.err
}

// admit always keeps the newest few, however large, for the workers that are on them.
func (c *traceCache) admit(key *plannedTrace, entry *loadedTrace) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.oldest = append(c.oldest, key)
	c.bytes += entry.size()
	for c.bytes > cacheBytes && len(c.oldest) > max(4, c.fewest) {
		c.bytes -= c.entries[c.oldest[0]].size()
		delete(c.entries, c.oldest[0])
		c.oldest = c.oldest[1:]
	}
}

// size is an estimate that counts once what consecutive steps share.
func (t *loadedTrace) size() (bytes int) {
	const perStep = 600
	var previous corpus.Request
	for _, s := range t.trace.Steps {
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
