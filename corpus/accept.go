package corpus

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// Accept adds an answer to those that count as right, unless the step has that very one.
func (s *Step) Accept(messages []jsontext.Value) {
	if !s.accepts(messages) {
		s.Accepted = append(slices.Clip(s.Accepted), messages)
	}
}

func (s *Step) accepts(messages []jsontext.Value) bool {
	return slices.ContainsFunc(s.Accepted, func(known []jsontext.Value) bool { return slices.EqualFunc(known, messages, jsonx.Equal) })
}

// inheritAccepted takes the golden's accepted answers at each step where t brings no
// other, since they tell of a later review and not of the run.
func (t *Trace) inheritAccepted(golden *Trace) {
	for i := range min(len(t.Steps), len(golden.Steps)) {
		if !slices.ContainsFunc(t.Steps[i].Accepted, func(answer []jsontext.Value) bool { return !golden.Steps[i].accepts(answer) }) {
			t.Steps[i].Accepted = golden.Steps[i].Accepted
		}
	}
}
