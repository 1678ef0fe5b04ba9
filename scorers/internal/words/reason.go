package words

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goldtape/goldtape/scorers/internal/facts"
)

// A reason quotes at most this many things from a text, of this many characters each.
const (
	maxQuotes = 6
	maxQuoted = 60
)

// Disagreement says how the facts or negations of two texts differ, or returns "".
func Disagreement(golden, candidate *Text) string {
	switch {
	case len(golden.words) > 0 && len(candidate.words) == 0:
		return "the candidate says nothing"
	case len(golden.words) == 0 && len(candidate.words) > 0:
		return "the golden says nothing"
	}
	return FactDisagreement(golden, candidate)
}

// FactDisagreement is Disagreement, but has nothing against a text with no words.
func FactDisagreement(golden, candidate *Text) string {
	if reason := contrast(golden.factsMissingFrom(candidate), candidate.factsMissingFrom(golden)); reason != "" {
		return "numbers or ids differ: " + reason
	}
	if first, second, found := swapped(golden, candidate); found {
		return fmt.Sprintf("%s and %s have changed places", Quote(first.Written), Quote(second.Written))
	}
	if phrase := candidate.deniedOnlyHere(golden); phrase != "" {
		return "a negation differs: only the candidate has " + Quote(phrase)
	}
	if phrase := golden.deniedOnlyHere(candidate); phrase != "" {
		return "a negation differs: only the golden has " + Quote(phrase)
	}
	return ""
}

// factsMissingFrom ignores how often a fact is said.
func (t *Text) factsMissingFrom(other *Text) (written []string) {
	known := facts.NewSet()
	known.Add("", other.facts)
	for _, f := range t.facts {
		if !known.Has(f) {
			written = append(written, f.Written)
			known.Add("", []facts.Fact{f})
		}
	}
	return written
}

// swapped finds two facts that have changed places, as in "from 10 to 20" and
// "from 20 to 10". It goes by words that come before one fact only.
func swapped(golden, candidate *Text) (first, second facts.Fact, found bool) {
	g, c := golden.factsByWord(), candidate.factsByWord()
	moves := map[[2]string]facts.Fact{}
	for _, f := range golden.facts {
		other := c[f.Before]
		if g[f.Before] == "" || other == "" || other == f.Key() {
			continue
		}
		if back, ok := moves[[2]string{other, f.Key()}]; ok {
			return back, f, true
		}
		moves[[2]string{f.Key(), other}] = f
	}
	return first, second, false
}

// factsByWord leaves out "and" and "or", around which facts may change places and mean the same.
func (t *Text) factsByWord() map[string]string {
	values := map[string]string{"and": "", "or": ""}
	for _, f := range t.facts {
		if earlier, seen := values[f.Before]; seen && earlier != f.Key() {
			values[f.Before] = ""
		} else {
			values[f.Before] = f.Key()
		}
	}
	return values
}

// Unshared quotes the first words that only one of the texts has.
func Unshared(golden, candidate *Text) string {
	return contrast(surplus(golden.words, candidate.words), surplus(candidate.words, golden.words))
}

// FirstDifference quotes two unequal texts from the word where they part.
func FirstDifference(golden, candidate string) string {
	at := 0
	for at < min(len(golden), len(candidate)) && golden[at] == candidate[at] {
		at++
	}
	start := max(strings.LastIndexAny(golden[:at], " \n")+1, at-maxQuoted/2)
	for start > 0 && start < len(golden) && !utf8.RuneStart(golden[start]) {
		start--
	}
	return fmt.Sprintf("the golden has %s where the candidate has %s", Quote(golden[start:]), Quote(candidate[start:]))
}

func contrast(golden, candidate []string) string {
	var parts []string
	if len(golden) > 0 {
		parts = append(parts, "only the golden has "+List(golden))
	}
	if len(candidate) > 0 {
		parts = append(parts, "only the candidate has "+List(candidate))
	}
	return strings.Join(parts, "; ")
}

// List quotes the first few texts.
func List(all []string) string {
	var quotes []string
	for _, text := range all[:min(len(all), maxQuotes)] {
		quotes = append(quotes, Quote(text))
	}
	if len(all) > maxQuotes {
		return fmt.Sprintf("%s and %d more", strings.Join(quotes, ", "), len(all)-maxQuotes)
	}
	return strings.Join(quotes, ", ")
}

// Quote quotes the start of a text.
func Quote(text string) string {
	if utf8.RuneCountInString(text) > maxQuoted {
		text = fmt.Sprintf("%.*s…", maxQuoted, text)
	}
	return strconv.Quote(text)
}
