package change

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/prompt"
	"github.com/goldtape/goldtape/internal/wire"
)

// wholeMessage is the placeholder for a user's message as it was recorded.
const wholeMessage = "recorded"

// A historyEditor rewrites the messages of one trace's steps. It remembers the last
// step's, so that a step which only adds to them costs only what it adds.
type historyEditor struct {
	*Change
	recordedTemplate string
	recorded, edited []jsontext.Value
	// effect is what the edits so far mean for a step; its Request is unused.
	effect Step
}

func (h *historyEditor) apply(s *Step, recorded corpus.Request) {
	s.Request.Messages = recorded.Messages
	if h.user == nil && len(h.renames) == 0 {
		return
	}
	if !h.continues(recorded.Messages) {
		h.edited, h.effect = nil, Step{}
	}
	for _, message := range recorded.Messages[len(h.edited):] {
		h.edited = append(h.edited, h.edit(recorded.API, message))
	}
	h.recorded = recorded.Messages
	s.Request.Messages = h.edited[:len(h.edited):len(h.edited)]
	s.Changed |= h.effect.Changed
	s.Unknown = cmp.Or(s.Unknown, h.effect.Unknown)
	s.Guessed = s.Guessed || h.effect.Guessed
}

func (h *historyEditor) continues(messages []jsontext.Value) bool {
	for i, m := range h.recorded {
		if i >= len(messages) || string(m) != string(messages[i]) {
			return false
		}
	}
	return true
}

func (h *historyEditor) edit(api wire.API, message jsontext.Value) jsontext.Value {
	m := api.Read(message)
	if m.Role == wire.RoleUser && h.user != nil && m.Text != "" {
		if values, made := h.valuesOf(m.Text); made {
			if text, changed := h.rewrite(&h.effect, h.user, m.Text, values); changed {
				message = api.WithText(message, text)
				h.effect.Changed |= User
			}
		}
	}
	if len(h.renames) > 0 {
		if renamed := api.RenameTools(message, h.renames); string(renamed) != string(message) {
			message = renamed
			h.effect.Changed |= Tools
		}
	}
	return message
}

// valuesOf reports false for a message that the recorded template did not make.
func (h *historyEditor) valuesOf(text string) (map[string]string, bool) {
	if h.recordedTemplate == "" {
		return map[string]string{wholeMessage: text}, true
	}
	values, ok := prompt.Parse(h.recordedTemplate).Match(prompt.Normalize(text))
	if _, named := values[wholeMessage]; ok && !named {
		values[wholeMessage] = text
	}
	return values, ok
}

// madeUserMessages reports whether the user template fits any message of the trace.
func (ch *Change) madeUserMessages(t *corpus.Trace) bool {
	for _, step := range t.Steps {
		for _, message := range step.Request.Messages {
			if m := step.Request.API.Read(message); m.Role == wire.RoleUser {
				if _, ok := ch.user.template.Match(prompt.Normalize(m.Text)); ok {
					return true
				}
			}
		}
	}
	return false
}
