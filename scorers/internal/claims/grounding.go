package claims

import (
	"maps"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/scorers/internal/facts"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

// The Values of a claim that values are grounded.
const (
	everyValue = "value"
	// Where a reply may draw on what the model knows, only these must not be made up.
	costlyValue = "amount, link or address"
)

// groundingClaims hold only if the baseline draws its words from the context.
func (l learning) groundingClaims(content []Claim) []Claim {
	if len(l.golden.body) == 0 || slices.ContainsFunc(content, func(c Claim) bool { return c.Kind == Conclusion && c.guards() }) {
		return nil
	}
	// The golden is judged against an empty one, so that it cannot vouch for itself.
	golden := l.judging(readReply(Reply{}), l.golden, nil)
	told, all := 0, 0
	for _, j := range append([]*judging{golden}, l.samples...) {
		for term := range j.reply.terms {
			if !l.echoes[term] {
				all++
				if l.Context.HasTerm(term) {
					told++
				}
			}
		}
	}
	sourced := all > 0 && float64(told) >= 0.7*float64(all)
	values := func(which string) Claim {
		return Claim{Kind: GroundedValues, Text: "gives no " + which + " that its context lacks", Value: which}
	}
	var claims []Claim
	if c := values(everyValue); sourced && golden.groundedValues(c).held() && len(l.dissenters(c)) == 0 {
		claims = append(claims, c)
	} else {
		claims = l.steady([]Claim{values(costlyValue)}, 0)
	}
	if !sourced || !l.golden.readable() {
		return claims
	}
	c := Claim{Kind: GroundedStatements, Text: "states only what its context holds"}
	for _, j := range l.samples {
		_, terms := j.unsourced(nil)
		c.Limit = max(c.Limit, terms)
		c.Words = slices.AppendSeq(c.Words, maps.Keys(j.reply.terms))
	}
	slices.Sort(c.Words)
	c.Words = slices.DeleteFunc(slices.Compact(c.Words), l.Context.HasTerm)
	return append(claims, c)
}

func (j *judging) groundedValues(c Claim) outcome {
	for _, s := range j.reply.body {
		for _, f := range s.values() {
			costly := f.Money() || f.Kind == facts.URL || f.Kind == facts.Email
			// A small count is often the reply's own, and "May" is often a verb.
			small := f.Kind == facts.Number && f.Unit == "" && len(f.Value) == 1 || f.Kind == facts.Date && !strings.ContainsAny(f.Written, "0123456789")
			if small || c.Value == costlyValue && !costly || j.golden.facts.Has(f) || j.known.Has(f) || j.told(f) {
				continue
			}
			return broken(f.Written, "always kept to its context; now says %s, which is not there", words.Quote(f.Written))
		}
	}
	return outcome{}
}

// told lets a link be the start of one in the context, and a number have another unit than it has there.
func (j *judging) told(f facts.Fact) bool {
	if j.Context.Has(f) || f.Kind == facts.URL && j.Context.Contains(f.Value) {
		return true
	}
	f.Unit = ""
	return f.Kind == facts.Number && j.Context.Has(f)
}

// unsourced returns the sentences that bring terms from neither the context nor the baseline,
// the worst first, and how many such terms they have. Rewording scatters new terms among old ones,
// and does not count. An invention is mostly new, or has its new terms in a row.
func (j *judging) unsourced(usual set) (found []*sentence, terms int) {
	fresh, seen := map[*sentence]int{}, set{}
	for _, s := range j.reply.body {
		var own []string
		row, longest := 0, 0
		for _, term := range s.terms {
			if row++; j.golden.terms[term] || usual[term] || j.Context.HasTerm(term) {
				row = 0
			} else {
				own, longest = append(own, term), max(longest, row)
			}
		}
		mostly := len(own) >= 3 && 2*len(own) >= len(s.terms)
		if s.Asks || ignorance().MatchString(s.Text) || !mostly && longest < 4 {
			continue
		}
		found, fresh[s] = append(found, s), len(own)
		maps.Copy(seen, setOf(own))
	}
	slices.SortStableFunc(found, func(a, b *sentence) int { return fresh[b] - fresh[a] })
	return found, len(seen)
}

func (j *judging) groundedStatements(c Claim) outcome {
	found, terms := j.unsourced(setOf(c.Words))
	if !j.reply.readable() || terms < c.Limit+6 {
		return outcome{}
	}
	s := found[0]
	if r, _ := j.ask(OfGrounding, j.Context.Passage(s.terms, modelBytes/2), s.Text); r.Support >= supported {
		return outcome{}
	}
	return broken(s.Text, "always kept to its context; now says %s, which is not there", words.Quote(s.Text))
}
