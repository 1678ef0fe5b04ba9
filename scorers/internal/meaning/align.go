package meaning

import (
	"cmp"
	"maps"
	"slices"
)

// A link joins two sentences that seem to be on one subject, and are not the same.
type link struct {
	golden, candidate *sentence
	// overlap is 2 × shared terms / all terms.
	overlap float64
	// mutual says that each is the other's nearest.
	mutual bool
}

const (
	// related is the least overlap of a link, and parallel that of two sentences which say one thing.
	related  = 0.3
	parallel = 0.6
	// A term in more sentences than this finds none, which keeps alignment linear.
	commonTerm = 50
)

// align links each sentence to its nearest, so there are no more links than sentences.
// Two sentences that are alone are linked whatever their overlap.
func align(golden, candidate *reply, alone bool) (links []link) {
	findNearest(golden, candidate)
	findNearest(candidate, golden)
	add := func(g, c *sentence) {
		l := link{g, c, overlap(g.terms, c.terms), g.nearest[0] == c && c.nearest[0] == g}
		if alone || l.overlap >= related {
			links = append(links, l)
		}
	}
	for _, g := range golden.body {
		if !g.repeated && len(g.nearest) > 0 {
			add(g, g.nearest[0])
		}
	}
	for _, c := range candidate.body {
		if !c.repeated && len(c.nearest) > 0 && (c.nearest[0].repeated || c.nearest[0].nearest[0] != c) {
			add(c.nearest[0], c)
		}
	}
	return links
}

func findNearest(from, to *reply) {
	if len(to.body) == 0 {
		return
	}
	byKey, byTerm := map[string]*sentence{}, map[string][]*sentence{}
	for _, t := range to.all {
		byKey[t.key] = t
	}
	for _, t := range to.body {
		for term := range t.terms {
			byTerm[term] = append(byTerm[term], t)
		}
	}
	for i, s := range from.body {
		if same := byKey[s.key]; same != nil {
			s.repeated, s.nearest = true, []*sentence{same}
			continue
		}
		// The sentence in the same place stands in if no term finds another.
		scores := map[*sentence]float64{}
		beside := to.body[i*len(to.body)/len(from.body)]
		scores[beside] = overlap(s.terms, beside.terms)
		for term := range s.terms {
			if holders := byTerm[term]; len(holders) <= commonTerm {
				for _, t := range holders {
					if _, seen := scores[t]; !seen {
						scores[t] = overlap(s.terms, t.terms)
					}
				}
			}
		}
		distance := func(t *sentence) int { return max(t.place-beside.place, beside.place-t.place) }
		ranked := slices.SortedFunc(maps.Keys(scores), func(a, b *sentence) int {
			return cmp.Or(cmp.Compare(scores[b], scores[a]), distance(a)-distance(b), a.place-b.place)
		})
		s.nearest = slices.Clone(ranked[:min(len(ranked), 3)])
	}
}

func shared(a, b map[string]bool) (n int) {
	for term := range a {
		if b[term] {
			n++
		}
	}
	return n
}

func overlap(a, b map[string]bool) float64 {
	return 2 * float64(shared(a, b)) / float64(max(len(a)+len(b), 1))
}

// coverage is the share of a's terms that b has.
func coverage(a, b map[string]bool) float64 {
	return float64(shared(a, b)) / float64(max(len(a), 1))
}

// passage returns the nearest sentences in their own order, as one text and one set of terms.
func (s *sentence) passage() (text string, terms map[string]bool) {
	terms = map[string]bool{}
	for _, t := range slices.SortedFunc(slices.Values(s.nearest), func(a, b *sentence) int { return a.place - b.place }) {
		if t == s.nearest[0] || shared(s.terms, t.terms) > 0 {
			text += " " + t.text
			maps.Copy(terms, t.terms)
		}
	}
	if text == "" {
		return "", terms
	}
	return text[1:], terms
}
