package redact

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Noting returns a redactor, for one goroutine, that remembers the values of fields for Spreading.
func (r *Redactor) Noting() *Redactor {
	d := r.derive()
	d.noted = map[string]string{}
	return d
}

// protocolWords would spoil a message if they were replaced.
var protocolWords = []string{"user", "assistant", "system", "developer", "model", "tool", "function", "text", "message", "stop", "password"}

// note keeps what only its label gave away, unless it is so short as to be in any text.
func (r *Redactor) note(at span, text, mark string) {
	if r.noted != nil && at.kind > token && len(text) >= 4 && !slices.Contains(protocolWords, text) {
		r.noted[strings.Clone(text)] = mark
	}
}

// Spreading returns a redactor that removes the noted values wherever else they stand, as a password
// does in the message that gave it, or nil if there are none. spared names the words that a program
// says by itself, and would go on saying.
func (r *Redactor) Spreading(spared func(value string) bool) *Redactor {
	maps.DeleteFunc(r.noted, func(value, _ string) bool { return spared(value) })
	if len(r.noted) == 0 {
		return nil
	}
	d := &Redactor{settings: settings{spread: map[string][]spreadValue{}}}
	for _, value := range slices.Backward(slices.Sorted(maps.Keys(r.noted))) { // a longer value comes before its own start
		d.spread[value[:4]] = append(d.spread[value[:4]], spreadValue{value, r.noted[value]})
	}
	return d
}

// Noted returns how many values have been noted.
func (r *Redactor) Noted() int { return len(r.noted) }

type spreadValue struct{ text, mark string }

// spreadOver replaces whole words.
func (r *Redactor) spreadOver(s string) string {
	var out []byte
	done := 0
	for i := 0; i+4 <= len(s); i++ {
		if i > 0 && is(s[i-1], word) {
			continue
		}
		for _, value := range r.spread[s[i:i+4]] {
			if end := i + len(value.text); strings.HasPrefix(s[i:], value.text) && (end == len(s) || !is(s[end], word)) {
				out, done, i = append(append(out, s[done:i]...), value.mark...), end, end-1
				break
			}
		}
	}
	if out == nil {
		return s
	}
	return string(out) + s[done:]
}

// A Tally counts the distinct personal values that a redactor left in the clear.
type Tally struct{ seen sync.Map }

type tallied struct {
	kind  kind
	value string
}

// Count has the redactor fill a tally. It is for before its first use.
func (r *Redactor) Count() *Tally {
	r.tally = new(Tally)
	return r.tally
}

var personalKinds = map[kind]string{
	email: "email", phone: "phone number", iban: "IBAN", personName: "name", birthDate: "birth date", street: "street",
}

// Counts is by the kind's name, such as "phone number".
func (t *Tally) Counts() map[string]int {
	counts := map[string]int{}
	for value := range t.seen.Range {
		counts[personalKinds[value.(tallied).kind]]++
	}
	return counts
}
