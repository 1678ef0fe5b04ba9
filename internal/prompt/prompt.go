// Package prompt fills {{name}} placeholders in prompt files, and recovers their values
// from recorded text. It imports nothing from this module.
package prompt

import (
	"regexp"
	"slices"
	"strings"
)

var placeholder = regexp.MustCompile(`\{\{[ \t]*([\pL_][\pL\pN_.-]*)[ \t]*\}\}`)

// A Template is text with placeholders. Values are never read as templates themselves.
type Template struct {
	// There is one more literal than names: each name stands between two.
	literals, names []string
}

// Parse finds the placeholders in text. Any other braces are plain text.
func Parse(text string) Template {
	var t Template
	at := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		t.literals = append(t.literals, text[at:m[0]])
		t.names = append(t.names, text[m[2]:m[3]])
		at = m[1]
	}
	t.literals = append(t.literals, text[at:])
	return t
}

// Normalize removes what editors change by themselves: line ends and final newlines.
func Normalize(text string) string {
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	return strings.TrimRight(text, "\n")
}

// Names lists the placeholders, each once.
func (t Template) Names() []string { return slices.Compact(slices.Sorted(slices.Values(t.names))) }

// Fill returns the text with the first value that the maps hold for each placeholder,
// and the names that none of them holds.
func (t Template) Fill(values ...map[string]string) (text string, missing []string) {
	parts := make([]string, 0, 2*len(t.literals))
	for i, name := range t.names {
		holder := slices.IndexFunc(values, func(m map[string]string) bool { _, ok := m[name]; return ok })
		switch {
		case holder >= 0:
			parts = append(parts, t.literals[i], values[holder][name])
		case !slices.Contains(missing, name):
			missing = append(missing, name)
		}
	}
	return strings.Join(append(parts, t.literals[len(t.names)]), ""), missing
}

// Match returns the values with which the template gives exactly this text. Where
// several would, earlier placeholders take the shortest.
func (t Template) Match(text string) (map[string]string, bool) {
	rest, ok := strings.CutPrefix(text, t.literals[0])
	if !ok {
		return nil, false
	}
	m := matcher{Template: t, values: map[string]string{}, tries: maxTries}
	if !m.match(0, rest) {
		return nil, false
	}
	return m.values, true
}

// maxTries bounds the search, which a name that appears twice can make exponential.
const maxTries = 10000

type matcher struct {
	Template
	values map[string]string
	tries  int
}

func (m *matcher) match(i int, text string) bool {
	if i == len(m.names) {
		return text == ""
	}
	name, literal := m.names[i], m.literals[i+1]
	if value, known := m.values[name]; known {
		rest, ok := strings.CutPrefix(text, value+literal)
		return ok && m.match(i+1, rest)
	}
	if i == len(m.names)-1 {
		value, ok := strings.CutSuffix(text, literal)
		if ok {
			m.values[name] = value
		}
		return ok
	}
	for from := 0; from <= len(text) && m.tries > 0; from++ {
		found := strings.Index(text[from:], literal)
		if found < 0 {
			break
		}
		m.tries--
		from += found
		m.values[name] = text[:from]
		if m.match(i+1, text[from+len(literal):]) {
			return true
		}
	}
	delete(m.values, name)
	return false
}

// Recover returns the values that it can find in text that was made from this template
// or an earlier wording of it. If the whole does not match, a value is taken from a
// line of the template that has words of its own and fits exactly one line of the text.
func (t Template) Recover(text string) map[string]string {
	if values, ok := t.Match(text); ok {
		return values
	}
	values := map[string]string{}
	for line := range strings.SplitSeq(t.String(), "\n") {
		part := Parse(line)
		if len(part.names) == 0 || strings.TrimSpace(strings.Join(part.literals, "")) == "" {
			continue
		}
		var fits []map[string]string
		for recorded := range strings.SplitSeq(text, "\n") {
			if found, ok := part.Match(recorded); ok {
				fits = append(fits, found)
			}
		}
		if len(fits) == 1 {
			for name, value := range fits[0] {
				if _, known := values[name]; !known {
					values[name] = value
				}
			}
		}
	}
	return values
}

// String returns the template's text, with placeholders spelt {{name}}.
func (t Template) String() string {
	var b strings.Builder
	for i, name := range t.names {
		b.WriteString(t.literals[i] + "{{" + name + "}}")
	}
	return b.String() + t.literals[len(t.names)]
}
