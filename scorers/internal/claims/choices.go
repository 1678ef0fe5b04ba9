package claims

import (
	"maps"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
	"github.com/goldtape/goldtape/scorers/internal/shape"
)

// choices holds the options of a question of multiple choice, by their letters.
type choices map[string]string

var (
	optionStart = lazy.Regexp(`(?m)(?:^|\s)(?:\(([A-Ja-j])\)|([A-J])\))\s|^\s*([A-J])[.:]\s`)
	// leadingLetter matches an answer that begins with its option's letter, and namedLetter one that names it.
	leadingLetter = lazy.Regexp(`^(?i:option |choice )?(?:\(([A-Ja-j])\)|([A-J])(?:[.):,]|$| [-(]))`)
	namedLetter   = lazy.Regexp(`(?:^|[\s*])\(([A-J])\)|\b(?i:option|choice) ([A-J])\b`)
)

// choicesIn returns nil unless a question lists options from A on.
func choicesIn(question string) choices {
	options, last, from := choices{}, "", 0
	end := func(at int) {
		if last != "" {
			options[last], _, _ = strings.Cut(strings.TrimSpace(question[from:at]), "\n")
		}
	}
	for _, m := range optionStart().FindAllStringIndex(question, -1) {
		letter := strings.ToUpper(strings.Trim(question[m[0]:m[1]], " \t\r\n().:"))
		// A prompt with examples ends on the real question.
		if letter == "A" {
			options, last = choices{}, ""
		}
		if last == "" && letter == "A" || last != "" && letter[0] == last[0]+1 {
			end(m[0])
			last, from = letter, m[1]
		}
	}
	if end(len(question)); len(options) < 2 {
		return nil
	}
	return options
}

// letterOf returns the option that an answer gives, by its letter or by its text, or "".
func (c choices) letterOf(answer string) string {
	if m := leadingLetter().FindStringSubmatch(answer); m != nil && c[strings.ToUpper(m[1]+m[2])] != "" {
		return strings.ToUpper(m[1] + m[2])
	}
	for _, letter := range slices.Sorted(maps.Keys(c)) {
		if answer != "" && shape.SameValue(c[letter], answer) {
			return letter
		}
	}
	return c.onlyNamed(answer)
}

func (c choices) onlyNamed(text string) (letter string) {
	for _, m := range namedLetter().FindAllStringSubmatch(text, -1) {
		if named := m[1] + m[2]; c[named] != "" {
			if letter != "" && letter != named {
				return ""
			}
			letter = named
		}
	}
	return letter
}

// madeBy returns the option that a reply chooses, with its text, or "".
func (c choices) madeBy(r *reading) string {
	if c == nil || len(r.body) == 0 {
		return ""
	}
	letter := c.letterOf(r.stated())
	if letter == "" {
		// A reply may open with its answer, and go on to say why each other option is wrong.
		first, _, _ := strings.Cut(shape.Unmark(r.Prose), "\n")
		if m := announced().FindStringSubmatch(first); m != nil {
			first = m[2]
		}
		letter = c.letterOf(shape.Trim(first))
		if letter == "" || len(r.body) > 1 && !leadingLetter().MatchString(shape.Trim(first)) {
			letter = c.lastNamed(r)
		}
	}
	if letter == "" {
		return ""
	}
	return "(" + letter + ") " + shape.Trim(c[letter])
}

func (c choices) lastNamed(r *reading) string {
	for _, s := range slices.Backward(r.body[max(0, len(r.body)-closing):]) {
		if letter := c.onlyNamed(s.Text); letter != "" {
			return letter
		}
	}
	return ""
}
