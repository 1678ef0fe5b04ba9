package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/translate"
	"github.com/goldtape/goldtape/internal/wire"
)

// A Step is a golden step's request after the change.
type Step struct {
	Request corpus.Request
	// Changed is zero if the request is the recorded one.
	Changed Parts
	// Unknown says why the request could not be learned, or is nil.
	Unknown error
	// Guessed means that a placeholder had no kept value, and one was read from the
	// recorded text with the new template.
	Guessed bool
	// Inferred means that the agent was not seen to make this request, only an earlier one.
	Inferred bool
	// Ahead means that it differs from a base's request only in parts that are as recorded.
	Ahead bool
	// Lost lists what a translation to another API could not carry over.
	Lost []string
}

// Apply returns the candidate for each step of a trace. It starts from what the agent
// was observed to ask, if that is not nil, and lays the config's candidate over it.
func (ch *Change) Apply(t *corpus.Trace, observed []Observation) ([]Step, error) {
	steps := make([]Step, len(t.Steps))
	history := historyEditor{Change: ch, recordedTemplate: t.UserTemplate}
	// A step that was offered no tools, in a run that has some, is a call of another kind.
	toolless := !slices.ContainsFunc(t.Steps, func(s corpus.Step) bool { return s.Request.Tools != nil })
	var head Step
	for i, golden := range t.Steps {
		start := Step{Request: golden.Request}
		if observed != nil {
			start = ch.infer(t, i, observed)
		}
		if i == 0 || observed != nil || !sameHead(golden, t.Steps[i-1]) {
			head = start
			if err := ch.applyPrompt(&head, t, golden); err != nil {
				return nil, err
			}
			ch.applySettings(&head, toolless)
		}
		steps[i] = head
		history.apply(&steps[i], start.Request)
		if ch.translates(head.Request) {
			ch.translate(&steps[i])
		}
	}
	return steps, nil
}

// sameHead reports whether two steps differ only in their messages.
func sameHead(a, b corpus.Step) bool {
	x, y := a.Request, b.Request
	return a.Agent == b.Agent && x.API == y.API && x.Model == y.Model && maps.Equal(a.Vars, b.Vars) &&
		string(x.System) == string(y.System) && string(x.Tools) == string(y.Tools) &&
		string(x.Params) == string(y.Params) && string(x.Transport) == string(y.Transport)
}

func (ch *Change) applySettings(s *Step, toolless bool) {
	recorded, r := s.Request, s.Request
	if len(ch.renames) > 0 {
		r = r.WithToolsRenamed(ch.renames)
	}
	if ch.tools != nil && (toolless || r.Tools != nil) {
		r = r.WithFunctions(ch.tools)
	}
	if len(ch.params) > 0 && !ch.translates(r) {
		r = r.WithParams(ch.params)
	}
	if ch.model != "" && ch.model != r.Model {
		s.Request.Model, s.Request.Swap = ch.model, ch.swapFrom(r.Model)
		s.Changed |= Model
	}
	if !jsonx.Equal(r.Tools, recorded.Tools) {
		s.Request.Tools = r.Tools
		s.Changed |= Tools
	}
	if !jsonx.Equal(r.Params, recorded.Params) {
		s.Request.Params = r.Params
		s.Changed |= Params
	}
	if ch.elsewhere {
		s.Changed |= Provider
	}
}

func (ch *Change) translates(r corpus.Request) bool { return ch.api != "" && ch.api != r.API }

// translate comes before the candidate's parameters, which are in the new API's names.
func (ch *Change) translate(s *Step) {
	r, lost, err := translate.Request(s.Request, ch.api)
	if s.Changed |= Provider; err != nil {
		s.Unknown = cmp.Or(s.Unknown, err)
		return
	}
	r.Swap = cmp.Or(s.Request.Swap, ch.swapFrom(r.Model))
	s.Request, s.Lost = r, slices.Concat(s.Lost, lost)
	if len(ch.params) > 0 {
		s.Request = r.WithParams(ch.params)
		s.Changed |= Params
	}
}

// reached notes that a prompt file stands in for what the agent could not be seen to ask.
func (s *Step) reached() {
	if Unreached(s.Unknown) {
		s.Unknown = nil
	}
}

// swapFrom marks a request, so that the parameters which its new model refuses are adapted as it is sent.
func (ch *Change) swapFrom(model string) *wire.Swap {
	return &wire.Swap{From: model, Chosen: ch.params}
}
