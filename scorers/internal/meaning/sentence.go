package meaning

import (
	"maps"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goldtape/goldtape/internal/lazy"
	"github.com/goldtape/goldtape/scorers/internal/facts"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

// A sentence is also a list item, a heading or a row of a table.
type sentence struct {
	// text is what the model reads, and written what a reason quotes.
	text, written string
	// key is the same for sentences that differ only in case and punctuation.
	key   string
	words *words.Text
	terms map[string]bool
	facts []facts.Fact
	// aside marks a courtesy or a heading, which a reply may add or drop.
	aside bool
	// repeated says that the other reply has this very sentence.
	repeated bool
	// nearest holds the other reply's sentences that are most like it, best first.
	nearest []*sentence
	place   int
}

type reply struct {
	all []*sentence
	// body is all but the asides, unless there is nothing else.
	body    []*sentence
	facts   *facts.Set
	terms   map[string]bool
	foreign bool
}

func read(text string) *reply {
	r := &reply{facts: facts.NewSet(), terms: map[string]bool{}}
	items, english, other := 0, 0, 0
	for line := range strings.Lines(facts.Plain(text)) {
		line = strings.TrimSpace(line)
		isHeading := heading().MatchString(line)
		line = unmark(line, &items)
		for _, part := range split(line) {
			s := newSentence(part)
			if s.key == "" {
				continue
			}
			s.aside = (isHeading || introduces(part) || courteous(part)) && !s.hasValue()
			s.place = len(r.all)
			if !s.aside {
				r.body = append(r.body, s)
			}
			r.all = append(r.all, s)
			r.facts.Add(s.text, s.facts)
			maps.Copy(r.terms, s.terms)
			e, o := LanguageVotes(s.words.Words())
			english, other = english+e, other+o
		}
	}
	r.foreign = other > english
	if len(r.body) == 0 {
		r.body = r.all
	}
	return r
}

func newSentence(text string) *sentence {
	s := &sentence{text: text, written: text, words: words.Read(text), facts: facts.Read(text)}
	s.terms = termsOf(s.words.Words())
	var key []string
	for field := range strings.FieldsSeq(text) {
		if !strings.Contains(field, "/") {
			field = strings.ToLower(field)
		}
		if field = strings.TrimRight(strings.TrimLeft(field, `"“'(`), `.,;:!"”')。`); field != "" {
			key = append(key, field)
		}
	}
	s.key = strings.Join(key, " ")
	return s
}

// respell writes facts as another reply does, since neither the model nor the overlap
// of words knows that "15:00" is "3 PM". Reasons still quote facts as they were written.
func (r *reply) respell(like *facts.Set) {
	for _, s := range r.body {
		var text strings.Builder
		done := 0
		for _, f := range s.facts {
			text.WriteString(s.text[done:f.Start] + like.Spelling(f))
			done = f.Start + len(f.Written)
		}
		if text.WriteString(s.text[done:]); text.String() != s.text {
			other := newSentence(text.String())
			s.text, s.key, s.words, s.terms = other.text, other.key, other.words, other.terms
			maps.Copy(r.terms, s.terms)
		}
	}
}

// hasValue reports whether there is a fact other than a name.
func (s *sentence) hasValue() bool {
	for _, f := range s.facts {
		if f.Kind != facts.Name && !f.Weak {
			return true
		}
	}
	return false
}

var (
	heading  = lazy.Regexp(`^#{1,6}\s`)
	bullet   = lazy.Regexp(`^(?:(?:#{1,6}|>+|[-*+•])\s+)+`)
	numbered = lazy.Regexp(`^(\d{1,3})(?:[.)]\s+|、)(\S.*)`)
	ruler    = lazy.Regexp("^(?:[-=*_|: ]{3,}|```\\w*)$")
	hyperref = lazy.Regexp(`!?\[([^\]]*)\]\(([^)\s]*)\)`)
	emphasis = lazy.Regexp("\\*\\*|__|`|\\B\\*\\b|\\b\\*\\B")
)

// unmark takes the markdown from a line. items counts the numbered lines so far,
// since a number out of sequence is a fact.
func unmark(line string, items *int) string {
	if ruler().MatchString(line) {
		return ""
	}
	line = emphasis().ReplaceAllString(hyperref().ReplaceAllString(bullet().ReplaceAllString(line, ""), "$1 $2 "), "")
	if m := numbered().FindStringSubmatch(line); m != nil {
		if n, _ := strconv.Atoi(m[1]); n <= *items+1 {
			*items, line = max(*items, n), m[2]
		}
	}
	if strings.HasPrefix(line, "|") {
		line = strings.Replace(strings.ReplaceAll(strings.Trim(line, "| "), " |", ";"), ";", ":", 1)
	}
	return line
}

var (
	stop = lazy.Regexp(`[.!?؟]+["”')]*\s+|[。।]+\s*|[!?]+`)
	// abbreviation matches text whose full stop ends no sentence.
	abbreviation = lazy.Regexp(`(?:^|[\s.(])(?:\p{Lu}|(?i:mrs?|ms|dr|prof|st|vs|e\.g|i\.e|approx|rs|inc|ltd|jr|jan|feb|aug|sept?|oct|nov|dec))$`)
)

// longest is the bytes in a sentence. What runs on is cut into pieces, so the model sees all of it.
const longest = 500

// split does not use Unicode's sentence rules, which end a sentence at "Mr." and at an initial.
func split(line string) (parts []string) {
	start := 0
	for _, m := range stop().FindAllStringIndex(line, -1) {
		mark, next := line[m[0]:m[1]], firstRune(line[m[1]:])
		inToken := strings.Trim(mark, "!?") == "" && next < unicode.MaxLatin1
		shortened := mark[0] == '.' && abbreviation().MatchString(line[max(start, m[0]-len(" approx")):m[0]])
		if !inToken && !shortened && !unicode.IsLower(next) && (!unicode.IsDigit(next) || !strings.HasSuffix(line[:m[0]], "No")) {
			parts, start = append(parts, pieces(line[start:m[1]])...), m[1]
		}
	}
	return append(parts, pieces(line[start:])...)
}

func pieces(text string) (parts []string) {
	for len(text) > longest {
		end := max(strings.LastIndex(text[:longest], ", "), strings.LastIndex(text[:longest], "; ")) + 1
		if end < longest/2 {
			end = strings.LastIndexAny(text[:longest], " ,、")
		}
		if end < longest/2 {
			for end = longest; !utf8.RuneStart(text[end]) && end > longest-utf8.UTFMax; {
				end--
			}
		}
		parts, text = append(parts, strings.TrimSpace(text[:end])), text[end:]
	}
	return append(parts, strings.TrimSpace(text))
}

func firstRune(text string) rune {
	for _, r := range text {
		return r
	}
	return 0
}
