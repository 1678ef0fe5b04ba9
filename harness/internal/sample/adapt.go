package sample

import (
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/translate"
)

// adapt returns a request as it is sent, but for its placebo. It comes after the journal's key is
// made, and is done for a saved sample too, so that the notes are the same.
func (s *Sampler) adapt(r corpus.Request, side gate.Side) corpus.Request {
	r, notes := translate.Fit(r)
	if side != judgeSide && s.dropsThinking(r) {
		if bare, changed := translate.DropThinking.Apply(r); changed {
			r, notes = bare, append(notes, translate.DropThinking.Note+" Baseline and candidate were treated alike.")
		}
	}
	s.note(notes...)
	return r
}

// dropsThinking holds if either side's model would refuse it. With no placebo the baseline could
// keep its own, but would then be the better informed. Only a model that is given a budget for
// thinking keeps it regardless, since without it that one would not think at all.
func (s *Sampler) dropsThinking(r corpus.Request) bool {
	otherSide := s.project.Config.Candidate.Model
	if r.Swap != nil {
		otherSide = r.Swap.From
	}
	return translate.BindsThinking(r.Model) || translate.BindsThinking(otherSide) && jsonx.Members(r.Params).Object("thinking").String("type") != "enabled"
}

// noteCut explains answers that met a limit which was not chosen for their model.
func (s *Sampler) noteCut(r corpus.Request, response corpus.Response) {
	if r.Swap != nil && response.HitTokenLimit() {
		s.note(fmt.Sprintf("Answers of %s were cut off at the limit on output tokens, which thinking counts against; raise it under candidate.params.", r.Model))
	}
}

func (s *Sampler) note(notes ...string) {
	if len(notes) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.adapted = lists.Union(s.adapted, notes)
	}
}

// adaptations is for when all calls have returned.
func (s *Sampler) adaptations() []string {
	notes := s.adapted
	for _, client := range s.clients {
		notes = lists.Union(notes, client.Notes())
	}
	return slices.Sorted(slices.Values(notes))
}
