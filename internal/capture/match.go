package capture

import (
	"container/list"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// digestSeed is new in each process, so no digest may reach a trace.
var digestSeed = maphash.MakeSeed()

func digest[T comparable](v T) uint64 { return maphash.Comparable(digestSeed, v) }

// A meaning is what is left of a message however an SDK writes it back: with other null
// fields, cache markers or white space, with no reasoning, or split in several.
type meaning struct {
	system, assistant bool
	// text has no white space.
	text string
	// acts has a digest for each tool call or result, and ids one for each call's id.
	acts, ids []uint64
}

func readMeaning(api wire.API, raw jsontext.Value) *meaning {
	read := api.Read(raw)
	m := &meaning{system: read.Role == wire.RoleSystem, assistant: read.Role == wire.RoleAssistant}
	if m.assistant {
		read.Text = api.Output([]jsontext.Value{raw}).Text
	}
	m.text = strings.Join(strings.Fields(read.Text), "")
	for _, call := range read.Calls {
		m.acts = append(m.acts, digest([...]string{call.Name, jsonx.Key(call.Arguments)}))
		m.ids = append(m.ids, digest(call.ID))
	}
	for _, result := range read.Results {
		m.acts = append(m.acts, digest(jsonx.Key(result.Content)))
	}
	return m
}

func (m *meaning) equal(other *meaning) bool {
	return m.assistant == other.assistant && m.text == other.text && slices.Equal(m.acts, other.acts)
}

// A trail digests a conversation as it grows. Messages in a row from one side are one
// run, so it does not matter where they were split. System messages count for nothing.
type trail struct {
	conversation, persona uint64
	// past covers all runs before the open one, and last only the latest of them.
	past, last uint64
	assistant  bool
	text       maphash.Hash
	acts, ids  uint64
	runs       int
}

func newTrail(conversation string, p persona) *trail {
	t := &trail{conversation: digest(conversation), persona: digest(p)}
	t.text.SetSeed(digestSeed)
	return t
}

func (t *trail) open() uint64 { return digest([...]uint64{t.text.Sum64(), t.acts}) }

func (t *trail) add(m *meaning) {
	if m.system {
		return
	}
	if m.assistant != t.assistant {
		t.last = t.open()
		t.past = digest([...]uint64{t.past, t.last})
		t.assistant, t.acts, t.ids = m.assistant, 0, 0
		t.text.Reset()
		t.runs++
	}
	_, _ = t.text.WriteString(m.text) // a hash takes everything
	for _, act := range m.acts {
		t.acts = digest([...]uint64{t.acts, act})
	}
	for _, id := range m.ids {
		t.ids = digest([...]uint64{t.ids, id})
	}
}

// An ending is a point of a conversation just after a reply.
type ending struct{ conversation, past, text, calls, ids, persona, last uint64 }

func (t *trail) ending() ending {
	return ending{t.conversation, t.past, t.text.Sum64(), t.acts, t.ids, t.persona, t.last}
}

// keys returns ever looser forms of an ending. Call ids and the agent only choose
// between conversations that are otherwise alike. So does the text beside tool calls,
// which some SDKs drop.
func (e ending) keys() []ending {
	anyAgent := e
	anyAgent.persona = 0
	if e.calls == 0 {
		return []ending{e, anyAgent}
	}
	anyText, anyIDs := anyAgent, anyAgent
	anyText.text, anyIDs.ids = 0, 0
	anyCalls := anyText
	anyCalls.ids = 0
	return []ending{e, anyAgent, anyText, anyIDs, anyCalls}
}

// trimmed is what remains of an ending in a history whose start was dropped.
func (e ending) trimmed() ending {
	e.past, e.persona = 0, 0
	return e
}

// An endIndex finds steps by how they ended. In each list, those that nothing has
// continued come first, so that conversations which open alike get a step each.
type endIndex map[ending]*list.List

type listing struct {
	key   ending
	place *list.Element
}

// parent adds a history to an empty trail, and returns the step that it continues, or nil.
func (x endIndex) parent(t *trail, history []*pooled) *attempt {
	var endings []ending
	runs := 0
	for _, m := range history {
		if t.add(m.meaning); m.meaning.assistant {
			endings, runs = append(endings, t.ending()), t.runs
		}
	}
	for i, e := range slices.Backward(endings) {
		for _, key := range e.keys() {
			if steps := x[key]; steps != nil {
				return steps.Front().Value.(*attempt)
			}
		}
		// An agent that trims or condenses its history still ends it with the last exchange.
		if steps := x[e.trimmed()]; steps != nil && i == len(endings)-1 {
			if c := steps.Front().Value.(*attempt); !c.continued && runs <= c.runs && c.parent != nil {
				return c
			}
		}
	}
	return nil
}

// add lists a step whose request and reply are on the trail.
func (x endIndex) add(c *attempt, t *trail) {
	if p := c.parent; p != nil && !p.continued {
		p.continued = true
		for _, l := range p.listed {
			x[l.key].MoveToBack(l.place)
		}
	}
	c.runs = t.runs
	e := t.ending()
	for _, key := range append(e.keys(), e.trimmed()) {
		if x[key] == nil {
			x[key] = list.New()
		}
		c.listed = append(c.listed, listing{key, x[key].PushFront(c)})
	}
}

func (x endIndex) release(c *attempt) {
	for _, l := range c.listed {
		if x[l.key].Remove(l.place); x[l.key].Len() == 0 {
			delete(x, l.key)
		}
	}
}
