package nli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A ReadFunc answers claims, in order.
type ReadFunc func(ctx context.Context, claims []Claim) ([]Entailment, error)

// Cached remembers read's answers to the size claims last asked. A claim that another
// caller is already reading is waited for.
func Cached(read ReadFunc, size int) ReadFunc {
	entries, err := simplelru.NewLRU[key, *entry](size, nil)
	if err != nil {
		panic(err) // size is not positive
	}
	return (&cache{read: read, entries: entries}).answer
}

type key [sha256.Size]byte

func keyOf(c Claim) key {
	return sha256.Sum256(fmt.Appendf(nil, "%d %s%s", len(c.Premise), c.Premise, c.Hypothesis))
}

// An entry's other fields are set before ready is closed.
type entry struct {
	ready  chan struct{}
	answer Entailment
	failed bool
}

type cache struct {
	read    ReadFunc
	mu      sync.Mutex
	entries *simplelru.LRU[key, *entry]
}

func (c *cache) answer(ctx context.Context, claims []Claim) ([]Entailment, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries := make([]*entry, len(claims))
	var fresh []Claim
	var mine []*entry
	for i, claim := range claims {
		var added bool
		entries[i], added = c.entry(keyOf(claim))
		if added {
			fresh, mine = append(fresh, claim), append(mine, entries[i])
		}
	}
	if err := c.fill(ctx, fresh, mine); err != nil {
		return nil, err
	}
	out := make([]Entailment, len(claims))
	for i, e := range entries {
		select {
		case <-e.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if e.failed { // for a reason that may be its caller's alone
			return c.answer(ctx, claims)
		}
		out[i] = e.answer
	}
	return out, nil
}

func (c *cache) entry(k key) (e *entry, added bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries.Get(k); ok && !e.failed {
		return e, false
	}
	e = &entry{ready: make(chan struct{})}
	c.entries.Add(k, e)
	return e, true
}

func (c *cache) fill(ctx context.Context, claims []Claim, entries []*entry) error {
	if len(claims) == 0 {
		return nil
	}
	answers, err := c.read(ctx, claims)
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, e := range entries {
		e.failed = err != nil
		if !e.failed {
			e.answer = answers[i]
		}
		close(e.ready)
	}
	return err
}
