package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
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
	if reason := contrast(golden.factsMissingFrom(candidate), candidate.factsMissingFrom(golden)); reason != "" {
		return "numbers or ids differ: " + reason
	}
	// A sign on one side only may be spelled out on the other, as in "5 dollars".
	g, c := distinct(golden.units), distinct(candidate.units)
	if lost, added := surplus(g, c), surplus(c, g); lost != nil && added != nil {
		return "units differ: " + contrast(lost, added)
	}
	if first, second, found := swapped(golden, candidate); found {
		return fmt.Sprintf("%s and %s have changed places", Quote(first.written), Quote(second.written))
	}
	if phrase := candidate.deniedOnlyHere(golden); phrase != "" {
		return "a negation differs: only the candidate has " + Quote(phrase)
	}
	if phrase := golden.deniedOnlyHere(candidate); phrase != "" {
		return "a negation differs: only the golden has " + Quote(phrase)
	}
	return ""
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

func distinct(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }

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
