package change

import (
	"cmp"
	"fmt"
	"slices"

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
	// was is the template that the trace's user messages were made from, or nil.
	was              *version
	program          bool
	recorded, edited []jsontext.Value
	// effect is what the edits so far mean for a step; its Request is unused.
	effect Step
}

func (h *historyEditor) apply(s *Step) {
	if h.user == nil && len(h.renames) == 0 {
		return
	}
	recorded := s.Request.Messages
	if !continues(recorded, h.recorded) {
		h.edited, h.effect = nil, Step{}
	}
	for _, message := range recorded[len(h.edited):] {
		h.edited = append(h.edited, h.edit(s.Request.API, message))
	}
	h.recorded = recorded
	s.Request.Messages = slices.Clip(h.edited)
	s.Changed |= h.effect.Changed
	s.Unknown = cmp.Or(s.Unknown, h.effect.Unknown)
	s.Guessed = s.Guessed || h.effect.Guessed
}

func (h *historyEditor) edit(api wire.API, message jsontext.Value) jsontext.Value {
	if m := api.Read(message); m.Role == wire.RoleUser && h.user != nil && m.Text != "" {
		edited := message
		if h.was != nil && slices.ContainsFunc(textsOf(message), func(text string) bool { return h.was.texts[0].Match(text) != nil }) {
			edited = editTexts(message, h.reword)
		} else if text := h.reword(m.Text); text != m.Text {
			edited = api.WithText(message, text)
		}
		if string(edited) != string(message) {
			message = edited
			h.effect.Changed |= User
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

// reword leaves alone a text that the recorded template did not make, or that the program has made with the new one.
func (h *historyEditor) reword(text string) string {
	now, kept := h.user.plain, map[string]string{wholeMessage: text}
	var place *prompt.Place
	score := 0
	if h.was != nil {
		if place = h.was.texts[0].Match(text); place == nil {
			return text
		}
		score = place.Score
	}
	if h.program {
		if made := now.texts[0].Match(text); made != nil && made.Score > score {
			return text
		}
	}
	var edited string
	var err error
	if place == nil {
		edited, err = h.refill(&h.effect, now.template, text, kept)
	} else {
		edited, err = place.Carry(now.texts[0], h.vars, kept)
		edited = inLineEndsOf(text, place.Before+edited+place.After)
	}
	if err != nil {
		h.effect.Unknown = cmp.Or(h.effect.Unknown, fmt.Errorf("%s: %w", h.user.File, err))
		return text
	}
	return edited
}

// madeUserMessages reports whether the user template fits any message of the trace.
func (ch *Change) madeUserMessages(t *corpus.Trace) bool {
	for _, step := range t.Steps {
		for _, message := range step.Request.Messages {
			m := step.Request.API.Read(message)
			if m.Role == wire.RoleUser && slices.ContainsFunc(append(textsOf(message), m.Text), func(text string) bool { return ch.user.plain.texts[0].Match(text) != nil }) {
				return true
			}
		}
	}
	return false
}
