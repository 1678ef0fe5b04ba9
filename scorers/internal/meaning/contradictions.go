package meaning

import (
	"slices"
	"strings"

	"github.com/goldtape/goldtape/scorers/internal/facts"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

// contradictions asks the model about linked sentences. It calls many unrelated sentences
// contradictions, so it is asked only about those that stand in each other's place.
func (c *comparison) contradictions() error {
	if c.foreign || c.Cosine {
		return nil
	}
	links := slices.DeleteFunc(slices.Clone(c.links), func(l link) bool { return !c.comparable(l) })
	var claims []Claim
	for _, l := range links {
		claims = append(claims, Claim{l.golden.text, l.candidate.text})
	}
	forward, err := c.ask(claims)
	if err != nil {
		return err
	}
	// A contradiction holds both ways, but the model may see it only in one.
	var open []int
	claims = nil
	for i, r := range forward {
		if l := links[i]; r.Support < settled && (!c.alone() || 1-r.Contradiction >= c.Threshold) {
			open, claims = append(open, i), append(claims, Claim{l.candidate.text, l.golden.text})
		}
	}
	backward, err := c.ask(claims)
	if err != nil {
		return err
	}
	for i, r := range backward {
		// A long reply gives the model many chances to err, so there one direction is not enough.
		if first := &forward[open[i]].Contradiction; c.alone() {
			*first = max(*first, r.Contradiction)
		} else {
			*first = (*first + r.Contradiction) / 2
		}
	}
	for i, l := range links {
		c.weigh(1-forward[i].Contradiction, Contradicts, func() string { return "the meaning differs: " + l.difference() })
	}
	return nil
}

// settled is the support above which a claim needs no second look.
const settled = 0.9

// alone reports whether each text is one sentence, courtesies aside.
func (c *comparison) alone() bool { return len(c.golden.body) == 1 && len(c.candidate.body) == 1 }

func (c *comparison) comparable(l link) bool {
	if c.alone() {
		return true
	}
	// Sentences that each have a value of their own are about different things: the rules
	// have found that neither value replaces the other.
	apart := func(s, t *sentence) bool {
		return slices.ContainsFunc(s.facts, func(f facts.Fact) bool { return !f.Weak && f.Kind != facts.Name && !t.has(f) })
	}
	if apart(l.golden, l.candidate) && apart(l.candidate, l.golden) {
		return false
	}
	return l.mutual || l.overlap >= 0.5
}

func (l link) difference() string {
	only := func(s, t *sentence) string { return strings.Join(s.wordsNotIn(t), " ") }
	if g, c := only(l.golden, l.candidate), only(l.candidate, l.golden); g != "" && c != "" && l.overlap >= parallel {
		return Versus(g, c) + ", in " + words.Quote(l.candidate.written)
	}
	return Versus(l.golden.written, l.candidate.written)
}
