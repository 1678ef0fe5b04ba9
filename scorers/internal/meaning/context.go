package meaning

import (
	"crypto/sha256"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/goldtape/goldtape/scorers/internal/facts"
)

const (
	chunkSize    = 4 << 10
	cachedChunks = 1024
)

// Contexts remembers the facts of contexts chunk by chunk, so the steps of a conversation
// share the work on their common start. It is safe for concurrent use.
type Contexts struct {
	chunks *lru.Cache[[sha256.Size]byte, *facts.Set]
}

// NewContexts returns an empty cache of bounded size.
func NewContexts() Contexts {
	chunks, _ := lru.New[[sha256.Size]byte, *facts.Set](cachedChunks) // fails only for a size under 1
	return Contexts{chunks}
}

// A Context is what the model had been told. It is read only as far as a question needs.
type Context struct {
	cache  Contexts
	chunks []string
	sets   []*facts.Set
}

// Of cuts a text into chunks, at line ends where it can.
func (c Contexts) Of(text string) *Context {
	var chunks []string
	for len(text) > 2*chunkSize {
		end := chunkSize
		for _, mark := range []string{"\n", `",`, ". ", " "} {
			if at := strings.Index(text[chunkSize:2*chunkSize], mark); at >= 0 {
				end += at + len(mark)
				break
			}
		}
		chunks, text = append(chunks, text[:end]), text[end:]
	}
	chunks = append(chunks, text)
	return &Context{c, chunks, make([]*facts.Set, len(chunks))}
}

// has looks at the latest chunks first, where a reply's facts mostly come from.
func (c *Context) has(f facts.Fact) bool {
	for i, chunk := range slices.Backward(c.chunks) {
		if c.sets[i] == nil {
			key := sha256.Sum256([]byte(chunk))
			c.sets[i], _ = c.cache.chunks.Get(key)
			if c.sets[i] == nil {
				c.sets[i] = facts.Index(chunk)
				c.cache.chunks.Add(key, c.sets[i])
			}
		}
		if c.sets[i].Has(f) {
			return true
		}
	}
	return false
}
