package facts

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// notNames are written with a capital wherever they stand.
var notNames = table(`yes: i i'm i've i'll i'd id ids ok mr mrs ms dr am pm the a an вы вас вам ваш ваша ваше`)

// name reads one word of a name, so that "Ann Lee" and "Ann Ray" differ.
func (r *reader) name(i int) (Fact, int) {
	text := strings.ReplaceAll(strings.TrimSuffix(r.tokens[i].text, "'s"), ".", "")
	first, size := utf8.DecodeRuneInString(text)
	if !unicode.IsUpper(first) || size == len(text) || notNames[r.at(i)] != "" || r.inLabel(i) {
		return Fact{}, 0
	}
	opens := i == 0 || strings.ContainsAny(r.at(i-1), `.!?:"“«|-—`) || unicode.Is(unicode.So, []rune(r.at(i - 1))[0])
	return Fact{Kind: Name, Value: Fold(text), Weak: opens && !Code(text)}, i + 1
}

// inLabel finds the "Flight Number" of "Flight Number: 12".
func (r *reader) inLabel(i int) bool {
	const longest = 4
	for end := i + 1; end <= longest; end++ {
		if r.at(end) == ":" {
			return !Code(r.tokens[i].text)
		}
	}
	return false
}

// Code reports whether a name is all capitals, like JFK.
func Code(name string) bool { return len(name) > 2 && strings.ToUpper(name) == name }

// Fold takes the case and accents from a word.
func Fold(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) && r < 0x370 {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(word))
}
