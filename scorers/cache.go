package scorers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/natefinch/atomic"
	"golang.org/x/sync/singleflight"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// A scoreCache computes each score once, however many ask at a time. It keeps no errors,
// and of the texts only a hash.
type scoreCache struct {
	// dir is "" to keep scores in memory only.
	dir     string
	known   sync.Map
	flights singleflight.Group
}

func (c *scoreCache) get(ctx context.Context, content []string, compute func() (Score, error)) (Score, error) {
	key := fmt.Sprintf("%x", digestOf(content...))
	for {
		led := false
		found, err, _ := c.flights.Do(key, func() (any, error) {
			led = true
			if score, ok := c.known.Load(key); ok {
				return score, nil
			}
			score, ok := c.load(key)
			if !ok {
				var err error
				if score, err = compute(); err != nil {
					return Score{}, err
				}
				c.save(key, score)
			}
			c.known.Store(key, score)
			return score, nil
		})
		// The end of another caller's context is no reason to fail this one.
		if led || ctx.Err() != nil || !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
			return found.(Score), err
		}
	}
}

func (c *scoreCache) path(key string) string { return filepath.Join(c.dir, key[:2], key[2:]+".json") }

// load takes a damaged file for a missing one.
func (c *scoreCache) load(key string) (Score, bool) {
	if c.dir == "" {
		return Score{}, false
	}
	data, err := os.ReadFile(c.path(key))
	if err != nil {
		return Score{}, false
	}
	score, err := decodeScore(data, 0)
	return score, err == nil
}

// save drops errors, since a folder that cannot be written costs only another call.
func (c *scoreCache) save(key string, s Score) {
	if c.dir == "" || os.MkdirAll(filepath.Dir(c.path(key)), 0o755) != nil {
		return
	}
	ignore := filepath.Join(c.dir, ".gitignore")
	if _, err := os.Stat(ignore); err != nil {
		_ = os.WriteFile(ignore, []byte("*\n"), 0o644)
	}
	_ = atomic.WriteFile(c.path(key), bytes.NewReader(jsonx.Marshal(scoreJSON{&s.Match, &s.Score, s.Reason, s.Fault, s.Unsure})))
}

func digestOf(texts ...string) [sha256.Size]byte {
	h := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(h, "%d:", len(text))
		_, _ = io.WriteString(h, text) // a hash never fails
	}
	return [sha256.Size]byte(h.Sum(nil))
}
