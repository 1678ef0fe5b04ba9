package meaning

import (
	"maps"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

// A pole is one end of a scale. The other end is its negative.
type pole int

// polesOf reads a scale from each line, with a slash between its ends.
func polesOf(scales string, fold func(string) string) map[string][]pole {
	poles, scale := map[string][]pole{}, pole(0)
	for line := range strings.Lines(scales) {
		scale++
		one, other, _ := strings.Cut(line, "/")
		for end, list := range map[pole]string{scale: one, -scale: other} {
			for word := range strings.FieldsSeq(list) {
				poles[fold(word)] = append(poles[fold(word)], end)
			}
		}
	}
	return poles
}

// root cuts less than stem, so that "increase" is not "increasingly" and "booking" is not "booked".
func root(word string) string {
	for _, ending := range []string{"ed", "es", "s", "e"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) > 2 {
			return rest
		}
	}
	return word
}

var (
	// outcomes leaves out pairs such as buy and sell, which may tell one event from its two sides.
	outcomes = polesOf(`approve approval accept grant / deny denied denial reject rejection decline refuse refusal
		refund reimburse credit / charge debit bill
		waive / charge
		confirm book / cancel cancelled cancelling canceling cancellation
		renew / cancel cancelled cancellation terminate
		increase raise / decrease reduce lower
		extend / shorten
		upgrade / downgrade
		add / remove delete deduct subtract
		create restore / delete
		deposit / withdraw withdrawn withdrew withdrawal
		enable activate / disable deactivate suspend
		open reopen / close
		start resume / stop stopped pause
		pause suspend / delete cancel cancelled terminate
		allow permit permitted / block forbid forbidden prohibit
		include / exclude
		succeed success successful pass / fail failure
		required mandatory / optional`, root)
	// relations mean the same when their two sides trade places, so what follows must agree.
	relations = polesOf(`before earlier / after later
		more higher above over / less fewer lower below under
		least minimum / most maximum`, strings.ToLower)

	// reversed matches a word that may be the opposite of its own ending.
	reversed     = lazy.Regexp(`^(?:(?:un|dis|non-?)(\pL{4,})|(?:in|im|il|ir)(\pL{2,}(?:ble|ent|ant|ive|al|ate|id|e(?:ct|te)|ure|ar)))$`)
	falseFriends = set(`unless invaluable inflammable indifferent discount discounts discounted discover discovered discovers
		display displayed displays dispatch dispatched disclose disclosed dismiss dismissed disease`)
	// hedges turn a state into a wish or a condition: what is locked must be unlocked.
	hedges = set("if unless until once must need needs should can could yet instead rather non only")
)

// opposites finds a word in the place of its opposite, in sentences that otherwise say the
// same. The model often takes two such sentences for one.
func (c *comparison) opposites() {
	for _, l := range c.links {
		if c.foreign || !l.mutual || l.golden.repeated || l.candidate.repeated || l.golden.qualifiers() != l.candidate.qualifiers() {
			continue
		}
		for _, g := range l.golden.wordsNotIn(l.candidate) {
			for _, f := range l.candidate.wordsNotIn(l.golden) {
				if l.opposes(g, f) && l.agreesBut(g, f) {
					c.rule(Contradicts, "the meaning is opposite: "+Versus(g, f))
					return
				}
			}
		}
	}
}

// qualifiers counts negations and hedges, since "not approved" is "denied".
func (s *sentence) qualifiers() [2]int {
	n := 0
	for _, word := range s.words.Words() {
		if hedges[word] {
			n++
		}
	}
	return [2]int{len(s.words.Negations()), n}
}

func (s *sentence) wordsNotIn(t *sentence) []string {
	return slices.DeleteFunc(slices.Clone(s.words.Words()), func(word string) bool { return slices.Contains(t.words.Words(), word) })
}

func (l link) opposes(g, f string) bool {
	if reverses(g, f) || reverses(f, g) {
		return true
	}
	if slices.ContainsFunc(relations[g], func(p pole) bool { return slices.Contains(relations[f], -p) }) && l.golden.termAfter(g) == l.candidate.termAfter(f) {
		return true
	}
	// What was "refunded" may well be a "charge", and what is "confirmed" a "cancellation".
	return participle(g) == participle(f) && slices.ContainsFunc(outcomes[root(g)], func(p pole) bool {
		return slices.Contains(outcomes[root(f)], -p) && !l.golden.reaches(-p) && !l.candidate.reaches(p)
	})
}

func reverses(long, short string) bool {
	m := reversed().FindStringSubmatch(long)
	return m != nil && m[1]+m[2] == short && !falseFriends[long]
}

func participle(word string) bool {
	return strings.HasSuffix(word, "ed") || slices.Contains([]string{"open", "withdrawn", "withdrew", "forbidden", "successful", "mandatory", "optional"}, word)
}

func (s *sentence) reaches(p pole) bool {
	return slices.ContainsFunc(s.words.Words(), func(word string) bool { return slices.Contains(outcomes[root(word)], p) })
}

func (s *sentence) termAfter(word string) string {
	all := s.words.Words()
	for _, next := range all[slices.Index(all, word)+1:] {
		if !functionWords[next] {
			return next
		}
	}
	return ""
}

// agreesBut reports whether the sentences are parallel without these two words.
func (l link) agreesBut(g, f string) bool {
	golden, candidate := maps.Clone(l.golden.terms), maps.Clone(l.candidate.terms)
	delete(golden, stem(g))
	delete(candidate, stem(f))
	return len(golden)+len(candidate) == 0 || overlap(golden, candidate) >= parallel
}
