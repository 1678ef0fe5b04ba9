package words

import (
	"strings"
	"unicode/utf8"
)

// A Negation is a word such as "not".
type Negation struct {
	// Of is the first word after it that carries meaning, or "".
	Of string
	// Phrase is the words around it.
	Phrase string
}

var (
	negators = count(strings.Fields(`not no never none neither nor nothing nobody without unable
		nicht kein keine keinen keinem keiner nie pas jamais aucun aucune non nunca ningún ninguna não niet geen inte ikke
		не нет ні değil không tidak bukan नहीं لا لم لن ليس לא δεν 不 没 沒 未 无 無 안 못`))
	// Japanese and Korean negate inside a word, and kana come apart one by one.
	negatingKana  = count([]string{"せん", "ない", "なか"})
	negatingParts = "않없못"
	// courtesies are what a negator comes before when it denies nothing.
	courtesies = count(strings.Fields("hesitate problem worries worry only 客 过"))
	fillers    = count(strings.Fields("a an the any be been being to yet have has had able currently longer"))
)

// Negations returns the negations in order.
func (t *Text) Negations() []Negation { return t.negations }

func (t *Text) findNegations() {
	for i, word := range t.words {
		if !t.negates(i, word) {
			continue
		}
		next := i + 1
		for next < len(t.words) && fillers[t.words[next]] > 0 {
			next++
		}
		n := Negation{Phrase: strings.Join(t.words[max(i-2, 0):min(next+1, len(t.words))], " ")}
		if next < len(t.words) {
			n.Of = t.words[next]
		}
		if courtesies[n.Of] == 0 {
			t.negations = append(t.negations, n)
		}
	}
}

func (t *Text) negates(i int, word string) bool {
	if listed := negators[word] > 0; listed || word == "" || word[0] < utf8.RuneSelf {
		return listed
	}
	const kanaSize = len("な")
	return len(word) == kanaSize && i > 0 && negatingKana[t.words[i-1]+word] > 0 || strings.ContainsAny(word, negatingParts)
}

// deniedOnlyHere returns a phrase that t negates and other does not, or "". That is a
// negation too many, or one of a word that the other text affirms in its place.
func (t *Text) deniedOnlyHere(other *Text) string {
	if len(t.negations) == 0 {
		return ""
	}
	denied := map[string]int{}
	for _, n := range other.negations {
		denied[n.Of]++
	}
	here, there := count(t.words), count(other.words)
	for _, n := range t.negations {
		if denied[n.Of]--; denied[n.Of] >= 0 {
			continue
		}
		if len(t.negations) > len(other.negations) || n.Of != "" && there[n.Of] >= here[n.Of] {
			return n.Phrase
		}
	}
	return ""
}
