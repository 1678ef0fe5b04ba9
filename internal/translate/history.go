package translate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// arrange brings the turns into a shape that every API takes: leading system messages are
// the prompt, no turn is empty, a reply is one turn, and every call has one result.
func (f *form) arrange() {
	var turns []turn
	var prompt []part
	var waiting [][]*call
	for _, t := range f.turns {
		t.parts = f.tidy(t, waiting)
		last := len(turns) - 1
		switch {
		case len(t.parts) == 0:
		case t.role == wire.RoleSystem && last < 0:
			prompt = append(prompt, t.parts...)
		case t.role == wire.RoleAssistant && last >= 0 && turns[last].role == t.role && !answered(turns[last]):
			turns[last].parts = append(turns[last].parts, t.parts...)
			waiting[len(waiting)-1] = turns[last].calls()
		default:
			turns = append(turns, t)
			if t.role == wire.RoleAssistant {
				waiting = append(waiting, t.calls())
			}
		}
	}
	for _, c := range slices.Concat(waiting...) {
		if c.result == nil {
			f.lose("tool calls that had no result were given one that says so")
			c.result = &result{parts: []part{{text: "[no result was recorded]"}}}
		}
	}
	f.system, f.turns = textOf(prompt, "\n\n"), turns
	if n := len(turns); n > 0 && turns[n-1].role == wire.RoleAssistant && !answered(turns[n-1]) {
		f.lose("the conversation ends with the model's own words, which some models continue, some answer and some refuse")
	}
}

func answered(t turn) bool {
	return slices.ContainsFunc(t.calls(), func(c *call) bool { return c.result != nil })
}

// tidy returns what stays of a turn, after handing its results to the waiting calls.
func (f *form) tidy(t turn, waiting [][]*call) []part {
	var parts []part
	for _, p := range t.parts {
		switch last := len(parts) - 1; {
		case p.result != nil:
			p.result.parts = f.carried(p.result.parts)
			if c := askedFor(p.result, waiting); c != nil {
				c.result = p.result
				continue
			}
			f.lose("tool results with no call before them became plain messages")
			parts = append(append(parts, part{text: "[tool result]"}), p.result.parts...)
		case p.call != nil && t.role != wire.RoleAssistant:
			f.lose("tool calls outside the model's messages were left out")
		case p.media != nil && t.role != wire.RoleUser:
			f.lose("attachments in system and assistant messages were left out")
		case p.text != "" && t.role == wire.RoleAssistant && last >= 0 && parts[last].text != "":
			// Streams and citations cut a reply in mid-sentence.
			parts[last].text += p.text
		default:
			parts = append(parts, p)
		}
	}
	parts = f.carried(parts)
	if len(parts) == 0 && t.role == wire.RoleUser && !slices.ContainsFunc(t.parts, func(p part) bool { return p.result != nil }) {
		return []part{f.filler()}
	}
	return parts
}

// filler is the text of a user's turn that must be there and has nothing to say.
func (f *form) filler() part {
	f.lose(`a missing or empty user message became "[empty]"`)
	return part{text: "[empty]"}
}

// askedFor finds a result's call. Ids may be absent or reused, so the latest reply comes
// first, and within it the name and then the order decide.
func askedFor(r *result, waiting [][]*call) *call {
	for _, sameID := range []bool{true, false} {
		for _, calls := range slices.Backward(waiting) {
			for _, c := range calls {
				named := r.name == "" || r.name == c.name
				switch {
				case c.result != nil:
				case sameID && r.id != "" && c.id == r.id && (named || !hasTwin(c, calls)):
					return c
				case !sameID && named && (r.id == "" || c.id == ""):
					return c
				}
			}
		}
	}
	return nil
}

func hasTwin(c *call, calls []*call) bool {
	return slices.ContainsFunc(calls, func(other *call) bool { return other != c && other.id == c.id })
}

var validID = regexp.MustCompile(`^[\w-]+$`)

// nameCalls gives every call an id of its own that the target takes. A new id depends
// only on the calls before it.
func (f *form) nameCalls(longest int) {
	used := map[string]bool{}
	for _, t := range f.turns {
		for _, c := range t.calls() {
			for n := len(used) + 1; used[c.id] || len(c.id) > longest || !validID.MatchString(c.id); n++ {
				f.lose("tool call ids that were missing, reused or not valid in the target API were replaced")
				c.id = "call_" + strconv.Itoa(n)
			}
			used[c.id] = true
		}
	}
}

// asDialogue is for APIs that have only the user and the model, with the user first.
// A later system message keeps its place, since moving it would change the start of the
// request and so spoil the provider's cache.
func (f *form) asDialogue() {
	for i, t := range f.turns {
		if t.role == wire.RoleSystem {
			f.lose("system messages within the conversation became user messages in <system> tags")
			f.turns[i] = turn{wire.RoleUser, []part{{text: "<system>\n" + textOf(t.parts, "\n\n") + "\n</system>"}}}
		}
	}
	if len(f.turns) == 0 || f.turns[0].role != wire.RoleUser {
		f.turns = slices.Insert(f.turns, 0, turn{wire.RoleUser, []part{f.filler()}})
	}
}

// callsLast is for APIs in which a reply's text cannot follow its calls.
func (f *form) callsLast() {
	rank := func(p part) int {
		if p.call != nil {
			return 1
		}
		return 0
	}
	order := func(a, b part) int { return rank(a) - rank(b) }
	for _, t := range f.turns {
		if !slices.IsSortedFunc(t.parts, order) {
			f.lose("text that followed a reply's tool calls moved before them")
			slices.SortStableFunc(t.parts, order)
		}
	}
}

// argumentObject returns a call's arguments for APIs that take only an object.
func (f *form) argumentObject(c *call) jsontext.Value {
	if strings.TrimSpace(c.arguments) == "" {
		return object()
	}
	if v, err := jsonx.Compact([]byte(c.arguments)); err == nil && v.Kind() == jsontext.KindBeginObject {
		return v
	}
	f.lose(`tool arguments that were not a JSON object were wrapped as {"arguments": TEXT}`)
	return object("arguments", c.arguments)
}

// displaced returns a user's turn with the attachments of results, for APIs whose
// results hold only text. It has no parts if there are none.
func (f *form) displaced(calls []*call) turn {
	t := turn{role: wire.RoleUser}
	for _, c := range calls {
		for _, p := range c.result.parts {
			if p.media != nil {
				f.lose("attachments in tool results moved to a user message after them")
				t.parts = append(t.parts, part{text: "[attachment from " + c.name + "]"}, p)
			}
		}
	}
	return t
}
