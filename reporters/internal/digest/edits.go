package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
)

// maxEdits bounds the lines for each kind of edit, so that no kind crowds out another.
const maxEdits = 10

const goldenKind = "golden"

// kinds is the order of edits. A kind that is not listed comes first.
var kinds = []string{"provider", "gate", "candidate", "tolerance", goldenKind}

// An Edit is a line that stands for Count of a change's edits to its own gate.
type Edit struct {
	Text  string `json:"text"`
	Count int    `json:"-"`
}

// Edited says how much of its own gate a change edits, and which side's the run used. It
// holds no untrusted text, and is empty if there are no edits.
func Edited(b *result.Base) string {
	if b == nil || len(b.Edits) == 0 {
		return ""
	}
	goldens := 0
	for _, e := range b.Edits {
		if e.Kind == goldenKind {
			goldens++
		}
	}
	var parts []string
	if settings := len(b.Edits) - goldens; settings > 0 {
		parts = append(parts, Count(settings, "setting"))
	}
	if goldens > 0 {
		parts = append(parts, Count(goldens, "golden"))
	}
	whose := "the change's own"
	if b.Trusted {
		whose = "the base's"
	}
	return "This change edits its own gate: " + strings.Join(parts, " and ") + ". The run used " + whose + " goldens and settings."
}

// Edits returns a line for each setting, and then one for the goldens that changed alike.
func Edits(b *result.Base, name, prose Escape) (lines []Edit) {
	if b == nil {
		return nil
	}
	rank := func(e result.GateEdit) int { return slices.Index(kinds, e.Kind) }
	edits := slices.SortedStableFunc(slices.Values(b.Edits), func(a, b result.GateEdit) int { return cmp.Compare(rank(a), rank(b)) })
	for _, kind := range GroupBy(edits, rank) {
		groups := GroupBy(kind, func(e result.GateEdit) result.GateEdit {
			if e.Kind == goldenKind {
				e.Name = ""
			}
			return e
		})
		left := len(kind)
		for _, g := range groups[:min(len(groups), maxEdits)] {
			names := few(g, func(e result.GateEdit) string { return name(e.Name) })
			lines = append(lines, Edit{names + " (" + prose(g[0].Kind) + "): " + prose(g[0].Change), len(g)})
			left -= len(g)
		}
		if left > 0 {
			lines = append(lines, Edit{More(left) + " (" + prose(kind[0].Kind) + ")", left})
		}
	}
	return lines
}
