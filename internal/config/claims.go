package config

import "github.com/goldtape/goldtape/internal/yamltree"

// A ClaimEdit corrects what was learned of one step, or of all of a trace's.
type ClaimEdit struct {
	// Trace is an id or a glob, and Step zero for every step.
	Trace string
	Step  int
	// Add holds what every reply must say, and Drop claims as calibrate lists them.
	Add, Drop []string
	Origin    string `json:"-"`
}

var claimKeys = newSection("claims", section[ClaimEdit]{
	"trace": func(v value, e *ClaimEdit) { e.Trace = v.name("a trace's id or a glob") },
	"step":  func(v value, e *ClaimEdit) { e.Step = v.whole(1) },
	"add":   func(v value, e *ClaimEdit) { e.Add = v.claims() },
	"drop":  func(v value, e *ClaimEdit) { e.Drop = v.claims() },
})

func (v value) claims() (texts []string) {
	for _, item := range v.oneOrMore() {
		texts = append(texts, item.text("text, or a list of texts"))
	}
	return texts
}

func readClaims(v value) (all []ClaimEdit) {
	if v.Kind == yamltree.Null {
		return nil
	}
	for _, item := range v.oneOrMore() {
		e, problems := ClaimEdit{Origin: item.origin()}, len(v.file.problems)
		claimKeys.read(item, &e)
		switch {
		case len(v.file.problems) > problems:
		case e.Trace == "" || e.Add == nil && e.Drop == nil:
			item.fail("needs a trace and a claim; write {trace: ID, step: 2, add: TEXT}, or drop in place of add")
		case e.Add != nil && e.Step == 0:
			item.fail("adds a claim to no step; add `step: N` beside it")
		}
		all = append(all, e)
	}
	return all
}
