package redact

import (
	"strings"
	"sync"
)

// A Golden passes all its texts through a redactor. It is a copy of a trace.
type Golden interface{ Redact(*Redactor) }

// For returns a redactor that spells a secret as the golden does: by an older goldtape's placeholder,
// or in the clear if no built-in rule found it then. It reads the golden only once it meets a secret.
func (r *Redactor) For(g Golden) *Redactor {
	d := r.derive()
	d.golden = &spellings{source: g}
	return d
}

// Beside is For for what a program or its files say by themselves. A placeholder made with another
// machine's key cannot be checked, so each is taken for the first unknown value that follows the
// same word. That would hide a wrong value in a model's answer.
func (r *Redactor) Beside(g Golden) *Redactor {
	d := r.For(g)
	d.golden.byPlace = true
	return d
}

// spellings is how one golden spells its secrets.
type spellings struct {
	source  Golden
	byPlace bool

	once sync.Once
	// clear holds the secrets that were left in it.
	clear, marks map[string]bool
	// after lists the keyed marks by the word before them.
	after map[string][]string

	mu sync.Mutex
	// bound maps a mark that the golden lacks to the one that it stands for, which is then taken.
	bound map[string]string
	taken map[string]bool
}

func (r *Redactor) readGolden() *spellings {
	g := r.golden
	g.once.Do(func() {
		g.clear, g.marks, g.after = map[string]bool{}, map[string]bool{}, map[string][]string{}
		g.bound, g.taken = map[string]string{}, map[string]bool{}
		reader := r.root().derive()
		reader.reading = g
		g.source.Redact(reader)
	})
	return g
}

// read takes in one text of the golden.
func (g *spellings) read(name, s string, found []span) {
	for _, at := range found {
		g.clear[strings.Clone(at.secret)] = true
	}
	eachMark(s, func(start, end int) {
		mark, place := s[start:end], placeOf(name, s[:start], end == len(s))
		if keyOf(mark) != "" {
			g.after[place] = append(g.after[place], strings.Clone(mark))
		}
		g.marks[strings.Clone(mark)] = true
	})
}

func eachMark(s string, visit func(start, end int)) {
	if hasMark(s) {
		for _, at := range marks().FindAllStringIndex(s, -1) {
			visit(at[0], at[1])
		}
	}
}

// placeOf returns the last word before a secret, or its member's name if it is the whole value.
func placeOf(name, before string, last bool) string {
	if before == "" && last {
		before = name
	}
	for skipped := 0; skipped < 8 && before != "" && !is(before[len(before)-1], letter); skipped++ {
		if before[len(before)-1] == ']' {
			return ""
		}
		before = before[:len(before)-1]
	}
	return strings.Clone(strings.ToLower(wordBefore(before)))
}

// choose returns the golden's mark for a secret, whose own is given.
func (g *spellings) choose(own, secret, place string) string {
	if old := hashed(secret); g.marks[old] && !g.marks[own] {
		return old
	}
	return g.bind(own, place)
}

// bind returns the mark of the golden's that one stands for, or that one itself.
func (g *spellings) bind(mark, place string) string {
	if !g.byPlace || keyOf(mark) == "" {
		return mark
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.marks[mark] {
		g.taken[mark] = true
		return mark
	}
	for _, theirs := range g.after[place] {
		if g.bound[mark] == "" && !g.taken[theirs] && theirs[0] == mark[0] && keyOf(theirs) != keyOf(mark) {
			mark := strings.Clone(mark)
			g.bound[mark], g.taken[theirs] = theirs, true
		}
	}
	if theirs := g.bound[mark]; theirs != "" {
		return theirs
	}
	return mark
}

// rebind puts the golden's marks in place of those that a text came with.
func (r *Redactor) rebind(name, s string) string {
	out, done := "", 0
	eachMark(s, func(start, end int) {
		out += s[done:start] + r.readGolden().bind(s[start:end], placeOf(name, s[:start], end == len(s)))
		done = end
	})
	return out + s[done:]
}
