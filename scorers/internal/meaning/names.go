package meaning

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/goldtape/goldtape/scorers/internal/facts"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

// names finds a name that has been replaced or invented. One thing has many names, so the
// model may excuse a new one, by finding that its sentence follows from the golden.
func (c *comparison) names() error {
	var claims []Claim
	var found []Verdict
	for _, s := range c.candidate.body {
		if s.repeated || s.aside {
			continue
		}
		v, sure := c.newName(s)
		if v.Fault == None {
			continue
		}
		premise, _ := s.passage()
		if sure || c.Cosine || c.foreign || premise == "" {
			c.rule(v.Fault, v.Reason)
			return nil
		}
		claims, found = append(claims, Claim{premise, s.text}), append(found, v)
	}
	readings, err := c.ask(claims)
	for i, r := range readings {
		c.weigh(r.Support, found[i].Fault, func() string { return found[i].Reason })
	}
	return err
}

// deeds finds a claim to have done something that neither the golden nor the context speaks of.
func (c *comparison) deeds() error {
	var claims []Claim
	var doers []*sentence
	for _, s := range c.candidate.body {
		m := deed().FindStringSubmatch(s.text)
		if m == nil || s.repeated || enquiry[m[1]] || c.golden.terms[stem(m[1])] || len(s.nearest) == 0 || s.nearest[0].nearest[0] == s {
			continue
		}
		bare := strings.TrimSuffix(m[1], "ed")
		told := slices.ContainsFunc([]string{m[1], bare, bare + "e", bare[:len(bare)-1]}, func(form string) bool {
			return c.Context.Has(facts.Fact{Kind: facts.Name, Value: form})
		})
		if premise, _ := s.passage(); !told {
			claims, doers = append(claims, Claim{premise, s.text}), append(doers, s)
		}
	}
	readings, err := c.ask(claims)
	for i, r := range readings {
		c.weigh(r.Support, Invents, func() string { return "neither the golden nor the context has " + words.Quote(doers[i].written) })
	}
	return err
}

// newName is sure of a code such as SFO in the place of another.
func (c *comparison) newName(s *sentence) (v Verdict, sure bool) {
	var twin *sentence
	if len(s.nearest) > 0 && !s.nearest[0].repeated {
		twin = s.nearest[0]
	}
	for _, f := range s.facts {
		if f.Kind != facts.Name || f.Weak || c.golden.names(f, s) {
			continue
		}
		if twin != nil {
			for _, g := range twin.facts {
				if g.Kind == facts.Name && !g.Weak && besideSameWord(g, f) && !c.candidate.names(g, twin) {
					codes := facts.Code(g.Written) && facts.Code(f.Written) && len(g.Value) == len(f.Value)
					return Verdict{Fault: Contradicts, Reason: Versus(g.Written, f.Written)}, codes
				}
			}
		}
		// Other languages give capitals to more than names, and inflect them.
		if v.Fault == None && !c.foreign && !c.Context.Has(f) {
			v = Verdict{Fault: Invents, Reason: "neither the golden nor the context has " + words.Quote(f.Written)}
		}
	}
	return v, false
}

// names reports whether r has a name from the other reply's sentence s: as it is, or near
// that sentence in another spelling or as initials.
func (r *reply) names(f facts.Fact, s *sentence) bool {
	if r.facts.Has(f) {
		return true
	}
	return slices.ContainsFunc(s.nearest, func(t *sentence) bool {
		for _, g := range t.facts {
			if g.Kind == facts.Name && (respelled(f, g) || abbreviates(g, s) && strings.Contains(g.Value, f.Value[:1])) {
				return true
			}
		}
		return abbreviates(f, t)
	})
}

// respelled allows BOS for Boston, and one edit in four letters, as between two transliterations.
func respelled(a, b facts.Fact) bool {
	for _, pair := range [][2]facts.Fact{{a, b}, {b, a}} {
		if short, long := pair[0], pair[1]; facts.Code(short.Written) && !facts.Code(long.Written) && strings.HasPrefix(long.Value, short.Value) {
			return true
		}
	}
	shorter := min(len([]rune(a.Value)), len([]rune(b.Value)))
	if shorter < 5 || len(a.Value)+len(b.Value) > longest || facts.Code(a.Written) && facts.Code(b.Written) {
		return false
	}
	return levenshtein.ComputeDistance(a.Value, b.Value) <= shorter/4
}

func abbreviates(short facts.Fact, s *sentence) bool {
	if short.Written != strings.ToUpper(short.Written) {
		return false
	}
	var initials []rune
	for _, f := range s.facts {
		if f.Kind == facts.Name {
			initials = append(initials, firstRune(f.Value))
		}
	}
	return strings.Contains(string(initials), short.Value)
}
