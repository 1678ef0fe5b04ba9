package claims

import (
	"slices"
	"strings"
	"unicode"

	"github.com/goldtape/goldtape/scorers/internal/meaning"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

const (
	english         = "English"
	otherLatin      = "a language other than English"
	unknownLanguage = "an unknown language"
)

var scripts = []string{"Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Bengali", "Tamil", "Thai", "Hangul", "Hiragana", "Han"}

// languageOf tells English from other languages, and those only by their script.
// It returns "" for a text that has too few words to tell.
func languageOf(sentences []*sentence) string {
	var all []string
	text, plain := "", 0
	for _, s := range sentences {
		all, text = append(all, s.Words...), text+s.Text
		if !strings.Contains(s.Text, ",") {
			plain = max(plain, len(slices.DeleteFunc(strings.Fields(s.Text), func(field string) bool { return !unicode.IsLower([]rune(field)[0]) })))
		}
	}
	forEnglish, against := meaning.LanguageVotes(all)
	for _, word := range all {
		if filler[meaning.Term(word)] {
			forEnglish++
		}
	}
	switch {
	case against > forEnglish:
		for _, script := range scripts {
			if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Scripts[script], r) }) {
				return "the " + script + " script"
			}
		}
		return otherLatin
	case forEnglish > 0:
		return english
	case plain >= 3, text != "" && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return unknownLanguage
	}
	return ""
}

func (r *reading) readable() bool { return r.language == english || r.language == "" }

// sameLanguage does not judge a few words, which may be a name.
func (j *judging) sameLanguage(c Claim) outcome {
	r := j.reply
	if r.language == c.Value || r.language == "" || r.language == unknownLanguage || r.label() != "" {
		return outcome{}
	}
	return broken(r.opening(), "always wrote in %s; now writes in %s: %s", c.Value, r.language, words.Quote(r.opening()))
}

// wording stands in for a statement that the scorers cannot read: all they can see is that it differs.
func (j *judging) wording(c Claim) outcome {
	for _, want := range readReply(Reply{Text: c.Value}).all {
		if slices.ContainsFunc(j.reply.all, func(s *sentence) bool { return s.Key == want.Key }) {
			continue
		}
		now := j.reply.opening()
		if twin, _ := j.reply.nearest(want.terms); twin != nil {
			now = twin.Text
		}
		o := replaced(c.Value, now)
		o.reason += ", and the scorers cannot read whether that means the same"
		return o
	}
	return outcome{}
}
