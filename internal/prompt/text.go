package prompt

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Masks lists the spans of a text that vary by themselves, in order.
type Masks func(text string) [][2]int

// A Text is a prompt in any template language, or in none. It is safe for concurrent use.
type Text struct {
	source string
	masks  Masks
	read   sync.Map
	// readings holds one for each different way to read it.
	readings func() []*reading
}

// NewText takes masks that may be nil.
func NewText(source string, masks Masks) *Text {
	t := &Text{source: Normalize(source), masks: masks}
	t.readings = sync.OnceValue(func() (all []*reading) {
		for _, s := range t.syntaxes() {
			r := t.as(s)
			if r != nil && !slices.ContainsFunc(all, func(known *reading) bool { return slices.EqualFunc(known.tokens, r.tokens, token.is) }) {
				all = append(all, r)
			}
		}
		return all
	})
	return t
}

func (t *Text) syntaxes() (all []syntax) {
	all = append(all, syntax{marks: tags, trimming: keepSpace})
	if slices.ContainsFunc(tags.scan(t.source), func(m mark) bool { return m.kind >= comment }) {
		all = append(all, syntax{trimming: dropLine}, syntax{trimming: dropNewline}, syntax{trimming: dropBoth})
	}
	for m := none; m <= homemade; m++ {
		all = append(all, syntax{marks: m})
	}
	if t.masks != nil && len(t.masks(t.source)) > 0 {
		for _, s := range all {
			s.masked = true
			all = append(all, s)
		}
	}
	return all
}

// Worded reports whether it has words of its own, by which it could be found.
func (t *Text) Worded() bool { return slices.ContainsFunc(t.readings()[0].tokens, token.isWorded) }

// Shortest is the fewest bytes that a text which holds it can have.
func (t *Text) Shortest() int {
	return slices.MinFunc(t.readings(), func(a, b *reading) int { return a.shortest - b.shortest }).shortest
}

func (t token) isWorded() bool {
	return t.kind == literal && strings.ContainsFunc(t.text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// as returns nil if the tags do not pair up in that syntax.
func (t *Text) as(s syntax) *reading {
	known, ok := t.read.Load(s)
	if !ok {
		tokens := s.tokens(t.source)
		if s.masked {
			tokens = withMasks(tokens, t.masks)
		}
		known, _ = t.read.LoadOrStore(s, newReading(s, tokens))
	}
	return known.(*reading)
}

// A reading is a text's tokens in one syntax. A run is the literals and values between two tags of logic.
type reading struct {
	syntax
	tokens []token
	runs   [][]token
	// run numbers the run that each token is in or ends, and has an entry past the last.
	run []int
	// forks holds, for each tag of logic, the ways on from it.
	forks    map[int]fork
	shortest int
}

type fork struct {
	to []int
	// repeats means that the first way leads back to the start of a loop.
	repeats bool
	// opener and closer are the tags of its block.
	opener, closer int
}

func newReading(s syntax, tokens []token) *reading {
	r := &reading{syntax: s, tokens: tokens, runs: [][]token{nil}, forks: map[int]fork{}}
	var open [][]int
	for i, t := range tokens {
		last, inner := len(r.runs)-1, len(open)-1
		r.run = append(r.run, last)
		if !t.isLogic() {
			r.runs[last] = append(r.runs[last], t)
			if t.kind == literal && inner < 0 {
				r.shortest += len(strings.Trim(t.text, space))
			}
			continue
		}
		r.runs = append(r.runs, nil)
		switch {
		case t.kind == statement:
			r.forks[i] = fork{to: []int{i + 1}}
		case t.kind == condition, t.kind == loop:
			open = append(open, []int{i})
		case inner < 0:
			return nil
		case t.kind == end:
			r.link(append(open[inner], i))
			open = open[:inner]
		default:
			open[inner] = append(open[inner], i)
		}
	}
	if len(open) > 0 {
		return nil
	}
	r.run = append(r.run, len(r.runs)-1)
	return r
}

// link takes the tags of one block.
func (r *reading) link(block []int) {
	opener, closer := block[0], block[len(block)-1]
	var ways []int
	for n, i := range block[1:] {
		ways = append(ways, block[n]+1)
		r.forks[i] = fork{[]int{closer + 1}, false, opener, closer}
	}
	if r.tokens[block[len(block)-2]].kind != otherwise {
		ways = append(ways, closer+1)
	}
	r.forks[opener] = fork{ways, false, opener, closer}
	if r.tokens[opener].kind == loop {
		r.forks[block[1]] = fork{[]int{opener + 1, closer + 1}, true, opener, closer}
	}
}
