package capture

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// A serverState mirrors the history that the Responses API keeps for its clients, so
// that a request which leans on it can be made whole.
type serverState struct {
	responses     map[string]*attempt
	items         map[string]storedItem
	conversations map[string]*storedConversation
}

type storedItem struct {
	raw  jsontext.Value
	from *attempt
}

type storedConversation struct {
	last *attempt
	// added holds the items that the client put in since.
	added []jsontext.Value
}

const previousID = "previous_response_id"

func newServerState() serverState {
	return serverState{map[string]*attempt{}, map[string]storedItem{}, map[string]*storedConversation{}}
}

var conversationPath = regexp.MustCompile(`^[^?]*/conversations(?:/([^/?]+)/items)?/?(?:\?|$)`)

// observe notes a conversation being made, or items being added to one.
func (s serverState) observe(e Exchange) {
	match := conversationPath.FindStringSubmatch(e.Path)
	if match == nil || e.Status/100 != 2 {
		return
	}
	body, _ := jsonx.Compact(e.Body) // no body adds no items
	items, _ := s.resolve(jsonx.Elements(jsonx.Members(body).Get("items")))
	if known := s.conversations[match[1]]; known != nil {
		known.added = append(known.added, items...)
	} else if id := jsonx.Members(e.Reply).String("id"); match[1] == "" && id != "" {
		s.conversations[id] = &storedConversation{added: items}
	}
}

// namedHistory leaves out references to single items, which resolve deals with.
func namedHistory(r wire.Request) (previous, conversation string) {
	r.Messages = nil
	return r.Continues()
}

// rebuild returns a request with its whole history, the step that it names as the one
// before, and what it leans on that no exchange showed.
func (s serverState) rebuild(r wire.Request) (whole wire.Request, parent *attempt, unseen []string) {
	previous, conversation := namedHistory(r)
	if r.API != wire.Responses {
		if conversation != "" {
			unseen = append(unseen, fmt.Sprintf("the cached content %q", conversation))
		}
		return r, nil, unseen
	}
	r.Messages, unseen = s.resolve(r.Messages)
	var added []jsontext.Value
	if previous != "" {
		if parent = s.responses[previous]; parent == nil {
			return r, nil, append(unseen, fmt.Sprintf("the earlier response %q", previous))
		}
	} else if conversation == "" {
		return r, nil, unseen
	} else if known := s.conversations[conversation]; known != nil {
		parent, added = known.last, known.added
	} else {
		unseen = append(unseen, fmt.Sprintf("the start of the conversation %q", conversation))
	}
	return afterStored(r, parent, added), parent, unseen
}

// afterStored puts a step's request and reply, and then more items, before r's own.
func afterStored(r wire.Request, parent *attempt, added []jsontext.Value) wire.Request {
	var was Step
	if parent != nil {
		was = parent.Step
	}
	earlier := slices.Concat(was.Request.Messages, was.Response.Messages, added)
	// The provider forgets instructions, but keeps a system item like any other.
	if r.System.Kind() == jsontext.KindBeginObject && len(earlier) > 0 {
		earlier, r.System = append(earlier, r.System), nil
	}
	if item := was.Request.System; item.Kind() == jsontext.KindBeginObject {
		if r.System == nil {
			r.System = item
		} else {
			earlier = slices.Insert(earlier, 0, item)
		}
	}
	r = r.WithHistory(earlier)
	if root := jsonx.Members(was.Request.Params).Get(previousID); !jsonx.Absent(root) {
		r = r.WithParams(jsonx.Object{{Name: previousID, Value: root}})
	}
	return r
}

// resolve replaces references with the items that they name, in place.
func (s serverState) resolve(items []jsontext.Value) (resolved []jsontext.Value, unseen []string) {
	for i, raw := range items {
		if !bytes.Contains(raw, []byte(`"item_reference"`)) && !bytes.HasPrefix(raw, []byte(`{"id":`)) {
			continue
		}
		item := jsonx.Members(raw)
		if item.String("type") != "item_reference" && len(item) > 1 {
			continue
		}
		if known, ok := s.items[item.String("id")]; ok {
			items[i] = known.raw
		} else {
			unseen = append(unseen, fmt.Sprintf("the item %q", item.String("id")))
		}
	}
	return items, unseen
}

// add notes what the provider stored of a step.
func (s serverState) add(c *attempt, conversation string) {
	if c.Request.API != wire.Responses {
		return
	}
	s.responses[wire.Responses.ResponseID(c.Response)] = c
	for _, raw := range c.Response.Messages {
		if id := jsonx.Members(raw).String("id"); id != "" {
			s.items[id] = storedItem{raw, c}
		}
	}
	c.stored = conversation
	if conversation != "" {
		s.conversations[conversation] = &storedConversation{last: c}
	}
}

func (s serverState) release(c *attempt) {
	if c.Request.API != wire.Responses || c.failure != nil {
		return
	}
	if id := wire.Responses.ResponseID(c.Response); s.responses[id] == c {
		delete(s.responses, id)
	}
	for _, raw := range c.Response.Messages {
		if id := jsonx.Members(raw).String("id"); s.items[id].from == c {
			delete(s.items, id)
		}
	}
	if known := s.conversations[c.stored]; known != nil && known.last == c {
		delete(s.conversations, c.stored)
	}
}
