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
	// A contradiction holds both ways, so the reverse is a second opinion where the first is open.
	var open []int
	claims = nil
	for i, r := range forward {
		if l := links[i]; r.Support < settled {
			open, claims = append(open, i), append(claims, Claim{l.candidate.text, l.golden.text})
		}
	}
	backward, err := c.ask(claims)
	if err != nil {
		return err
	}
	for i, r := range backward {
		forward[open[i]].Contradiction = (forward[open[i]].Contradiction + r.Contradiction) / 2
	}
	for i, l := range links {
		c.weigh(1-forward[i].Contradiction, Contradicts, func() string { return "the meaning differs: " + l.difference() })
	}
	return nil
}

// settled is the support above which a claim needs no second look.
const settled = 0.9

func (c *comparison) comparable(l link) bool {
	if len(c.golden.body) == 1 && len(c.candidate.body) == 1 {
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
	only := func(s, t *sentence) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(s.words.Words()), func(word string) bool {
			return slices.Contains(t.words.Words(), word)
		}), " ")
	}
	if g, c := only(l.golden, l.candidate), only(l.candidate, l.golden); g != "" && c != "" && l.overlap >= parallel {
		return versus(g, c) + ", in " + words.Quote(l.candidate.text)
	}
	return versus(l.golden.text, l.candidate.text)
}

// statements finds a sentence of the golden that the candidate does not say in any words.
// If it says none of them, it does not omit: it says something else.
func (c *comparison) statements() error {
	if len(c.golden.body) == 0 || c.golden.body[0].aside && c.candidate.body[0].aside {
		return nil
	}
	var doubtful []*sentence
	var claims []Claim
	support := map[*sentence]float64{}
	for _, s := range c.golden.body {
		premise, terms := s.passage()
		switch covered := coverage(s.terms, terms); {
		case s.repeated, !c.Cosine && (covered >= 0.5 || c.onlyFacts(s)):
			support[s] = 1
		case c.foreign && !c.Cosine:
			support[s] = min(1, covered*0.5/foreignCoverage)
		case c.Cosine && len(s.nearest) > 1:
			doubtful, claims = append(doubtful, s, s), append(claims, Claim{premise, s.text}, Claim{s.nearest[0].text, s.text})
		case c.Cosine:
			doubtful, claims = append(doubtful, s), append(claims, Claim{premise, s.text})
		default:
			// A fuller sentence does not follow from its own paraphrase, but the paraphrase follows from it.
			doubtful, claims = append(doubtful, s, s), append(claims, Claim{premise, s.text}, Claim{s.text, s.nearest[0].text})
			support[s] = covered
		}
	}
	readings, err := c.ask(claims)
	if err != nil {
		return err
	}
	for i, r := range readings {
		s := doubtful[i]
		if c.Cosine {
			support[s] = max(support[s], r.Support)
		} else if !s.nearest[0].repeated || claims[i].Hypothesis == s.text {
			support[s] = min(1, support[s]+r.Support)
		}
	}
	elsewhere := !c.candidate.body[0].aside && coverage(c.candidate.terms, c.golden.terms) < related &&
		!slices.ContainsFunc(c.golden.body, func(s *sentence) bool { return support[s] >= c.Threshold })
	for _, s := range c.golden.body {
		if elsewhere {
			c.weigh(support[s], Invents, func() string { return "the candidate says something else: " + versus(s.text, s.nearest[0].text) })
		} else {
			c.weigh(support[s], Omits, func() string { return "the candidate leaves out " + words.Quote(s.text) })
		}
	}
	return nil
}

// foreignCoverage is the share of a sentence's terms that scores 0.5 where the model cannot read.
const foreignCoverage = 0.4

// onlyFacts reports whether s is like "Total: $12", and the candidate has its values.
func (c *comparison) onlyFacts(s *sentence) bool {
	label, value, ok := strings.Cut(s.text, ": ")
	if !ok || len(strings.Fields(label)) > 3 {
		return false
	}
	return s.hasValue() && len(strings.Fields(value)) <= 6 && len(s.missing(c.candidate.facts)) == 0 ||
		coverage(termsOf(words.Read(value).Words()), c.candidate.terms) >= 0.5
}
