// Package words reads prose as a bag of words, facts and negations, in time linear
// in its length. It knows nothing of meaning. It imports facts and lazy.
package words

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	segment "github.com/clipperhouse/uax29/v2/words"

	"github.com/goldtape/goldtape/internal/lazy"
	"github.com/goldtape/goldtape/scorers/internal/facts"
)

// A Text is prose that has been read.
type Text struct {
	// words is in order and in lower case. Each fact is also one word.
	words     []string
	facts     []facts.Fact
	negations []Negation
}

// Read splits prose.
func Read(prose string) *Text {
	t := &Text{words: make([]string, 0, len(prose)/4)}
	items := 0
	for line := range strings.Lines(facts.Plain(prose)) {
		// A number out of sequence, as in "42. That is the total", is a fact.
		if m := listNumber().FindStringSubmatch(line); m != nil {
			if n, _ := strconv.Atoi(m[1]); n <= items+1 {
				items, line = max(items, n), m[2]
			}
		}
		done := 0
		for _, f := range facts.Read(line) {
			if isValue(f) {
				t.readFields(line[done:f.Start])
				t.addFact(f)
				done = f.Start + len(f.Written)
			}
		}
		t.readFields(line[done:])
	}
	t.findNegations()
	return t
}

// isValue leaves names, weekdays and "one", which is as often a pronoun, to be words.
func isValue(f facts.Fact) bool {
	return f.Kind == facts.URL || f.Kind == facts.Email || f.Kind == facts.Sign || f.Kind == facts.Number && f.Value != "1" || strings.ContainsAny(f.Written, "0123456789")
}

func (t *Text) addFact(f facts.Fact) {
	t.facts, t.words = append(t.facts, f), append(t.words, f.Key())
	if f.Unit != "" && !f.Money() {
		t.readWords(f.Unit)
	}
}

func (t *Text) readFields(text string) {
	for field := range strings.FieldsSeq(text) {
		t.readWords(field)
	}
}

var listNumber = lazy.Regexp(`^[\s#>*_(]*(\d{1,3})(?:[.)][*_]*[ \t]+|、)(\S(?s:.*))`)

// Words returns the words in order and in lower case, with "n't" as "not".
func (t *Text) Words() []string { return t.words }

var unspaced = []*unicode.RangeTable{unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

func (t *Text) readWords(text string) {
	text = strings.ToLower(text)
	// Most fields are one plain word, and need no segmenter.
	if word := strings.TrimRight(text, ".,"); word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		t.addWord(word)
		return
	}
	previous := ""
	for tokens := segment.FromString(text); tokens.Next(); {
		word := strings.Trim(tokens.Value(), "_")
		switch first, _ := utf8.DecodeRuneInString(word); {
		case word == "":
		case first >= utf8.RuneSelf && unicode.In(first, unspaced...):
			// These scripts come apart into letters, which any two texts share.
			t.words, previous = append(t.words, previous+word), word
		case unicode.IsLetter(first) || unicode.IsNumber(first) || unicode.Is(unicode.So, first):
			t.addWord(word)
		}
	}
}

var irregular = map[string]string{"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall"}

func (t *Text) addWord(word string) {
	if verb, ok := irregular[word]; ok {
		t.words = append(t.words, verb, "not")
	} else if verb, ok := strings.CutSuffix(word, "n't"); ok {
		t.words = append(t.words, verb, "not")
	} else {
		t.words = append(t.words, strings.ReplaceAll(word, "'", ""))
	}
}

// Similarity is 2 × shared words / all words, and 1 if neither text has any.
func Similarity(a, b *Text) float64 {
	all := len(a.words) + len(b.words)
	if all == 0 {
		return 1
	}
	return float64(2*(len(a.words)-len(surplus(a.words, b.words)))) / float64(all)
}

// surplus returns what is left of a after taking out each element of b once.
func surplus(a, b []string) (left []string) {
	counts := count(b)
	for _, word := range a {
		if counts[word]--; counts[word] < 0 {
			left = append(left, word)
		}
	}
	return left
}

func count(words []string) map[string]int {
	counts := make(map[string]int, len(words))
	for _, word := range words {
		counts[word]++
	}
	return counts
}
