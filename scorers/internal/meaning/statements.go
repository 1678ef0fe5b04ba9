package meaning

import (
	"slices"

	"github.com/goldtape/goldtape/scorers/internal/facts"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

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
		case !s.repeated && !c.Cosine && !c.foreign && c.shortens(s, terms):
			doubtful, claims = append(doubtful, s), append(claims, Claim{premise, s.text})
		case s.repeated, !c.Cosine && covered >= 0.5:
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
			c.weigh(support[s], Invents, func() string { return "the candidate says something else: " + Versus(s.written, s.nearest[0].written) })
		} else {
			c.weigh(support[s], Omits, func() string { return "the candidate leaves out " + words.Quote(s.written) })
		}
	}
	return nil
}

// foreignCoverage is the share of a sentence's terms that scores 0.5 where the model cannot read.
const foreignCoverage = 0.4

// shortens reports whether the candidate drops a name or a clause of s and has no words in its place.
func (c *comparison) shortens(s *sentence, passage map[string]bool) bool {
	if coverage(passage, c.golden.terms) < 1 {
		return false
	}
	return len(s.terms)-shared(s.terms, c.candidate.terms) > 1 || slices.ContainsFunc(s.facts, func(f facts.Fact) bool {
		// A name that stands alone is the reader's.
		return f.Kind == facts.Name && !f.Weak && f.Before != "" && !c.candidate.names(f, s)
	})
}
