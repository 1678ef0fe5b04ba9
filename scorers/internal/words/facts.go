package words

import (
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/lazy"
)

// A fact is a number, id, email address or URL.
type fact struct {
	// value is the same for all its spellings.
	value, written string
	// after is the word before it.
	after string
}

const (
	// Scripts written without spaces, or with particles joined on, are left out, so that
	// an id ends where their words begin.
	alnum   = `\p{Latin}\p{Cyrillic}\p{Greek}\d`
	address = `(?i:https?://|www\.)[` + alnum + `\-._~:/?#@!$&*+,;=%]+`
	email   = `[` + alnum + `][` + alnum + `._%+\-]*@[` + alnum + `\-]+(?:\.[` + alnum + `\-]+)+`
	token   = `-?\p{Sc}?-?\.?[` + alnum + `]+(?:[-_/][` + alnum + `]+|[.,:]\d[` + alnum + `]*)*`
)

var (
	factLike = lazy.Regexp(`(` + address + `)|(` + email + `)|` + token)
	// A number with a leading zero is an id, except before a decimal point.
	amount = lazy.Regexp(`^(-?)(\p{Sc}?)(-?)((?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d*|0)(?:\.\d+)?|\.\d+)` +
		`(?:st|nd|rd|th|(am|pm|kg|mg|km|cm|mm|ml|lbs?|oz|[kmgt]b|ms|min|usd|eur|gbp)|-(\pL{3,}))?$`)
	span = lazy.Regexp(`^(\p{Sc}?[1-9]\d{0,2}(?:\.\d+)?)-([1-9]\d{0,2}(?:\.\d+)?)$`)
)

// readField reads a run of text that has no white space.
func (t *Text) readField(field string) {
	if !strings.ContainsAny(field, "0123456789@/") && !strings.Contains(field, "www.") {
		t.readWords(field)
		return
	}
	done := 0
	for _, m := range factLike().FindAllStringSubmatchIndex(field, -1) {
		found := field[m[0]:m[1]]
		isAddress, isEmail := m[2] >= 0, m[4] >= 0
		if !isAddress && !isEmail && !strings.ContainsAny(found, "0123456789") {
			continue
		}
		before := field[done:m[0]]
		t.readWords(before)
		switch {
		case isAddress:
			found = strings.TrimRight(found, ".,;:!?*_/")
			t.addFact(LowerHost(found), found)
		case isEmail:
			t.addFact(strings.ToLower(found), found)
		case done > 0 && before == "", strings.HasSuffix(before, "%"), strings.HasSuffix(before, "."):
			// The mark in $10-$20, 5%-10% or "so...5" is no sign or decimal point.
			t.readToken(strings.TrimLeft(found, "-."))
		default:
			t.readToken(found)
		}
		done = m[1]
	}
	t.readWords(field[done:])
}

// LowerHost keeps the case of a URL's path, which servers tell apart.
func LowerHost(url string) string {
	start := strings.Index(url, "//") + len("//")
	if end := strings.IndexAny(url[start:], "/?#"); end >= 0 {
		return strings.ToLower(url[:start+end]) + url[start+end:]
	}
	return strings.ToLower(url)
}

func (t *Text) readToken(written string) {
	lower := strings.ToLower(written)
	if m := amount().FindStringSubmatch(lower); m != nil {
		sign := max(m[1], m[3])
		t.addFact(jsonx.Number(sign+strings.ReplaceAll(m[4], ",", "")), written)
		t.readWords(m[2] + m[5] + m[6])
	} else if m := span().FindStringSubmatch(lower); m != nil {
		t.readToken(m[1])
		t.readToken(m[2])
	} else {
		t.addFact(strings.TrimLeft(lower, "."), written)
	}
}

func (t *Text) addFact(value, written string) {
	f := fact{value: value, written: written}
	if len(t.words) > 0 {
		f.after = t.words[len(t.words)-1]
	}
	t.facts, t.words = append(t.facts, f), append(t.words, value)
}

// factsMissingFrom ignores how often a fact is said.
func (t *Text) factsMissingFrom(other *Text) (written []string) {
	known := map[string]bool{}
	for _, f := range other.facts {
		known[f.value] = true
	}
	for _, f := range t.facts {
		if !known[f.value] {
			written, known[f.value] = append(written, f.written), true
		}
	}
	return written
}

// swapped finds two facts that have changed places, as in "from 10 to 20" and
// "from 20 to 10". It goes by words that come before one fact only.
func swapped(golden, candidate *Text) (first, second fact, found bool) {
	g, c := golden.factsByWord(), candidate.factsByWord()
	moves := map[[2]string]fact{}
	for _, f := range golden.facts {
		other := c[f.after]
		if g[f.after] == "" || other == "" || other == f.value {
			continue
		}
		if back, ok := moves[[2]string{other, f.value}]; ok {
			return back, f, true
		}
		moves[[2]string{f.value, other}] = f
	}
	return first, second, false
}

func (t *Text) factsByWord() map[string]string {
	values := map[string]string{}
	for _, f := range t.facts {
		if earlier, seen := values[f.after]; seen && earlier != f.value || slices.Contains(conjunctions, f.after) {
			values[f.after] = ""
		} else {
			values[f.after] = f.value
		}
	}
	return values
}

// Facts may change places around these words and mean the same.
var conjunctions = []string{"and", "or"}
