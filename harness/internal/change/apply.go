package change

import (
	"cmp"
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
	// Guessed means that the trace keeps no version of a file, and a placeholder's value was read from
	// what an older one gave.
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
	ch = ch.beside(t)
	starts := recordedSteps(t)
	for i := 0; observed != nil && i < len(starts); i++ {
		starts[i] = ch.infer(t, i, observed)
	}
	l := ch.newLayer(t, starts, observed != nil)
	steps := make([]Step, len(starts))
	for i := range steps {
		var err error
		steps[i], err = l.over(starts[i], &t.Steps[i])
		if err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// Over lays the config's candidate over a running program's request, which takes the place of a step of t.
func (ch *Change) Over(t *corpus.Trace, like corpus.Step, request corpus.Request) (Step, error) {
	l := ch.beside(t).newLayer(t, recordedSteps(t), true)
	l.prompts.forking = true
	return l.over(Step{Request: request}, &like)
}

// A layer lays the candidate over the requests of one trace, in order.
type layer struct {
	*Change
	prompts *promptEditor
	history historyEditor
	// toolless is false in a run that has tools, where a step that was offered none is a call of another kind.
	toolless bool
	// head has the model, tools and parameters for a request like last, under lastEdit.
	head     Step
	last     corpus.Request
	lastEdit edit
}

func (ch *Change) newLayer(t *corpus.Trace, starts []Step, program bool) *layer {
	return &layer{
		Change: ch, prompts: ch.newPromptEditor(t, starts, program), history: historyEditor{Change: ch, was: ch.version(t.UserTemplate, nil), program: program},
		toolless: !slices.ContainsFunc(t.Steps, func(s corpus.Step) bool { return s.Request.Tools != nil }),
	}
}

func (l *layer) over(start Step, golden *corpus.Step) (Step, error) {
	s := start
	done, err := l.prompts.apply(&s, golden)
	if err != nil {
		return s, err
	}
	if l.prompts.program || done != l.lastEdit || !sameHead(start.Request, l.last) {
		l.head, l.last, l.lastEdit = Step{Request: start.Request}, start.Request, done
		l.carrySettings(&l.head, done, done.file != nil && l.prompts.asked(&start) && !done.file.fromFlag())
		l.applySettings(&l.head, l.toolless)
	}
	s.Request.Model, s.Request.Tools, s.Request.Params = l.head.Request.Model, l.head.Request.Tools, l.head.Request.Params
	s.Request.Swap = l.head.Request.Swap
	s.Changed, s.Unknown = s.Changed|l.head.Changed, cmp.Or(s.Unknown, l.head.Unknown)
	l.history.apply(&s)
	if l.translates(s.Request) {
		l.translate(&s)
	}
	return s, nil
}

// sameHead reports whether two requests differ only in their words.
func sameHead(x, y corpus.Request) bool {
	return x.API == y.API && x.Model == y.Model && string(x.Tools) == string(y.Tools) && string(x.Params) == string(y.Params)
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
	s.Changed |= Provider
	if err != nil {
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

// swapFrom marks a request, so that the parameters which its new model refuses are adapted as it is sent.
func (ch *Change) swapFrom(model string) *wire.Swap {
	return &wire.Swap{From: model, Chosen: ch.params}
}
