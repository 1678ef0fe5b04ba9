package meaning

import (
	"strings"

	"github.com/goldtape/goldtape/scorers/internal/facts"
)

// A Sentence is also a list item, a heading or a row of a table.
type Sentence struct {
	Text string
	// Key is the same for sentences that differ only in case and punctuation.
	Key string
	// Words are in order and in lower case.
	Words []string
	Facts []facts.Fact
	// Aside marks a courtesy or a heading.
	Aside bool
	// Negative says that it denies something, and Asks that it is a question or a request.
	Negative, Asks bool
}

// Sentences splits prose, and takes its markdown away.
func Sentences(prose string) (all []Sentence) {
	for _, s := range read(prose).all {
		all = append(all, Sentence{s.text, s.key, s.words.Words(), s.facts, s.aside, s.negative(), request().MatchString(s.text)})
	}
	return all
}

// Opposed reports whether rules find that one of two sentences on one subject denies the
// other, has an opposite word or sign, or has its values in each other's places.
func Opposed(a, b string) bool {
	c := &comparison{golden: read(a), candidate: read(b)}
	c.links = align(c.golden, c.candidate, true)
	c.movedFacts()
	c.signs()
	c.negations()
	c.opposites()
	return c.verdict.Fault != None
}

// Declines reports whether the writer of a sentence says that it will not do something.
func Declines(sentence string) bool {
	found := refusal().FindString(sentence)
	return found != "" && !strings.HasSuffix(found, " wait")
}

// Term returns a word's stem, or "" if it only holds a sentence together.
func Term(word string) string {
	if functionWords[word] {
		return ""
	}
	return stem(word)
}
