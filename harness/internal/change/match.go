package change

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/mask"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// A Matcher finds the step that a running program's request stands for, by content and
// never by position. Steps count from 0. It is not safe for concurrent use.
type Matcher struct {
	trace   *corpus.Trace
	masks   mask.Masks
	renames map[string]string
	used    []bool
	// sketches is filled when a request first fails to match exactly.
	sketches *sketcher
}

// NewMatcher returns a matcher with no step used.
func NewMatcher(t *corpus.Trace, c *config.Config) *Matcher {
	return &Matcher{trace: t, masks: mask.New(c.Masks), renames: c.Renames(), used: make([]bool, len(t.Steps))}
}

// Use takes a step out of the matching.
func (m *Matcher) Use(index int) { m.used[index] = true }

// Unused lists the steps that are left.
func (m *Matcher) Unused() (steps []int) {
	for i, used := range m.used {
		if !used {
			steps = append(steps, i)
		}
	}
	return steps
}

// Recorded returns a step's request, with its tools under their present names.
func (m *Matcher) Recorded(index int) corpus.Request {
	r := m.trace.Steps[index].Request
	if len(m.renames) > 0 {
		r = r.WithToolsRenamed(m.renames)
		r.Messages = RenamedIn(r.API, r.Messages, m.renames)
	}
	return r
}

// Reply returns a step's response, with its tools under their present names.
func (m *Matcher) Reply(index int) corpus.Response {
	s := m.trace.Steps[index]
	s.Response.Messages = RenamedIn(s.Request.API, s.Response.Messages, m.renames)
	return s.Response
}

// Exact returns an unused step with the same request under the masks. Of several, it is
// the first of that agent's, or else the first.
func (m *Matcher) Exact(now corpus.Request, agent string) (index int, ok bool) {
	for _, i := range m.Unused() {
		step := m.trace.Steps[i]
		if len(step.Request.Messages) != len(now.Messages) || ok && step.Agent != agent {
			continue
		}
		if was := m.Recorded(i); len(Differences(m.Align(now, was), was)) == 0 {
			if index, ok = i, true; agent == "" || step.Agent == agent {
				break
			}
		}
	}
	return index, ok
}

// Align puts back the recorded ids, the recorded values under the masks, and the recorded spelling of a
// reply that an SDK has written back with other empty members.
func (m *Matcher) Align(now, was corpus.Request) corpus.Request {
	now = withRecordedIDs(now, was)
	now.System, now.Tools = m.masks.JSON(now.System, was.System), m.masks.JSON(now.Tools, was.Tools)
	now.Params, now.Transport = m.masks.JSON(now.Params, was.Params), m.masks.JSON(now.Transport, was.Transport)
	if len(m.masks) > 0 {
		now.Messages = jsonx.Elements(m.masks.JSON(jsonx.Array(now.Messages), jsonx.Array(was.Messages)))
	}
	for i, message := range now.Messages[:min(len(now.Messages), len(was.Messages))] {
		if string(message) != string(was.Messages[i]) && now.API.Read(message).Role == wire.RoleAssistant && jsonx.Equal(pruned(message), pruned(was.Messages[i])) {
			now.Messages[i] = was.Messages[i]
		}
	}
	return now
}

// pruned leaves out a message's empty members, and those of the objects in its lists.
func pruned(v jsontext.Value) jsontext.Value {
	switch v.Kind() {
	case jsontext.KindBeginArray:
		elements := jsonx.Elements(v)
		for i, e := range elements {
			elements[i] = pruned(e)
		}
		return jsonx.Array(elements)
	case jsontext.KindBeginObject:
		var kept jsonx.Object
		for _, member := range jsonx.Members(v) {
			if member.Value.Kind() == jsontext.KindBeginArray {
				member.Value = pruned(member.Value)
			}
			if !slices.Contains([]string{"null", `""`, "[]"}, string(member.Value)) {
				kept = append(kept, member)
			}
		}
		return kept.Value()
	}
	return v
}

// A Difference is one part of a request, as recorded and as it is now.
type Difference struct {
	Part     string
	Was, Now jsontext.Value
}

// Differences lists the parts in which two requests differ. Of the messages it has those
// from the first that differs.
func Differences(now, was corpus.Request) (all []Difference) {
	same := 0
	for same < min(len(now.Messages), len(was.Messages)) && jsonx.Equal(now.Messages[same], was.Messages[same]) {
		same++
	}
	return slices.DeleteFunc([]Difference{
		{"API", jsonx.Quote(string(was.API)), jsonx.Quote(string(now.API))},
		{"model", jsonx.Quote(was.Model), jsonx.Quote(now.Model)},
		{"prompt", was.System, now.System},
		{"tools", was.Tools, now.Tools},
		{"parameters", was.Params, now.Params},
		{"transport", was.Transport, now.Transport},
		{"messages", jsonx.Array(was.Messages[same:]), jsonx.Array(now.Messages[same:])},
	}, func(d Difference) bool { return jsonx.Equal(d.Was, d.Now) })
}
