package capture

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/wire"
)

// A messagePool holds one copy of each message, prompt and tool list of the open threads.
// Every request repeats its whole history, which is thus read and kept only once.
type messagePool map[uint64]*pooled

type pooled struct {
	raw     jsontext.Value
	sum     uint64
	meaning *meaning
	users   int
}

func (p messagePool) get(raw jsontext.Value) *pooled {
	sum := maphash.Bytes(digestSeed, raw)
	if p[sum] == nil || !bytes.Equal(p[sum].raw, raw) {
		p[sum] = &pooled{raw: bytes.Clone(raw), sum: sum}
	}
	return p[sum]
}

// intern frees an attempt's request from the body that it was cut from, and returns its
// history. keep must follow.
func (p messagePool) intern(c *attempt) []*pooled {
	r := &c.Request
	for _, part := range []*jsontext.Value{&r.System, &r.Tools, &r.Params, &r.Transport} {
		if len(*part) > 0 {
			shared := p.get(*part)
			shared.users++
			*part, c.held = shared.raw, append(c.held, shared)
		}
	}
	history := make([]*pooled, len(r.Messages))
	for i, raw := range r.Messages {
		history[i] = p.get(raw)
		if history[i].meaning == nil {
			history[i].meaning = readMeaning(r.API, history[i].raw)
		}
	}
	return history
}

// keep makes history the attempt's messages. Where that only adds to its parent's, the
// two share one array, without which the lists alone would grow with the square.
func (p messagePool) keep(c *attempt, history []*pooled) {
	var before []jsontext.Value
	if c.parent != nil {
		before = c.parent.Request.Messages
	}
	same := 0
	for same < min(len(before), len(history)) && bytes.Equal(before[same], history[same].raw) {
		same++
	}
	messages := before[:same:same]
	if same > 0 && same == len(before) && c.failure == nil && !c.parent.continued {
		messages = before
	}
	messages = slices.Grow(messages, len(history)-same)
	for _, m := range history[same:] {
		m.users++
		messages, c.held = append(messages, m.raw), append(c.held, m)
	}
	c.Request.Messages = messages
	if c.failure != nil {
		c.Request.Messages = nil
	}
}

func (p messagePool) release(c *attempt) {
	for _, m := range c.held {
		m.users--
		if m.users == 0 && p[m.sum] == m {
			delete(p, m.sum)
		}
	}
}

// identityOf is equal for requests that are the same but for white space.
func identityOf(r wire.Request, history []*pooled, conversation string) uint64 {
	sum := digest([...]string{conversation, string(r.API), r.Model, string(r.System), string(r.Tools), string(r.Params)})
	for _, m := range history {
		sum = digest([...]uint64{sum, m.sum})
	}
	return sum
}
