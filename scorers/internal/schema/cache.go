package schema

import (
	"maps"
	"slices"
	"sync"

	"github.com/goldtape/goldtape/corpus"
)

// A Cache holds compiled schemas and parsed tool lists by their content, and a set
// of notes. Its zero value is ready, and safe for concurrent use.
type Cache struct {
	schemas memo[*Schema]
	lists   memo[map[string][]byte]

	mutex sync.Mutex
	notes map[string]bool
}

// Get returns the compiled form of a schema.
func (c *Cache) Get(source []byte) *Schema {
	return c.schemas.get(source, func() *Schema { return compile(string(source)) })
}

// Tool returns the schema of a tool's arguments, or nil if it has none. A tool is
// refused if the request offers others but not it.
func (c *Cache) Tool(request corpus.Request, name string) (s *Schema, refused bool) {
	listed := c.lists.get(request.Tools, func() map[string][]byte {
		return sources(corpus.Request{API: request.API, Tools: request.Tools})
	})
	source, offered := listed[name]
	if !offered {
		// An older form lists functions among the parameters. Those change with each
		// seed, so they are no use as a key.
		older := sources(corpus.Request{API: request.API, Params: request.Params})
		if source, offered = older[name]; !offered {
			return nil, len(listed)+len(older) > 0
		}
	}
	if source == nil {
		return nil, false
	}
	return c.Get(source), false
}

func sources(request corpus.Request) map[string][]byte {
	all := map[string][]byte{}
	for _, tool := range request.Functions() {
		all[tool.Name] = tool.Parameters
	}
	return all
}

// Note records something that could not be checked.
func (c *Cache) Note(note string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.notes == nil {
		c.notes = map[string]bool{}
	}
	c.notes[note] = true
}

// Notes returns each note once, sorted.
func (c *Cache) Notes() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Sorted(maps.Keys(c.notes))
}

// maxKeyBytes bounds memory where every trace has tools of its own.
const maxKeyBytes = 2 << 20

// A memo starts again when it is full.
type memo[V any] struct {
	mutex  sync.RWMutex
	values map[string]V
	size   int
}

func (m *memo[V]) get(key []byte, build func() V) V {
	m.mutex.RLock()
	value, ok := m.values[string(key)]
	m.mutex.RUnlock()
	if ok {
		return value
	}
	value = build()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.values == nil || m.size > maxKeyBytes {
		m.values, m.size = map[string]V{}, 0
	}
	m.values[string(key)] = value
	m.size += len(key)
	return value
}
