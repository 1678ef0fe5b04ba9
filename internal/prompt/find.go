package prompt

import (
	"slices"
	"strings"
)

// A Place is where a Text stands in what a program made of it.
type Place struct {
	// Before and After are the rest of that, with line feeds for line ends.
	Before, After string
	// Score counts the bytes that are the Text's own.
	Score int

	reading *reading
	visits  []visit
	// doubtful holds the blocks whose way could not be told from another.
	doubtful []fork
	// opens and closes say that only white space is before or after it.
	opens, closes bool
	worded        bool
}

// A visit is one pass through a run, with a value for each of its placeholders.
type visit struct {
	run    int
	values []string
}

// Find returns the place that accounts for the most of a text, or nil if none has any of t's words.
func (t *Text) Find(text string) *Place {
	if p := t.find(text, false); p != nil && p.worded {
		return p
	}
	return nil
}

// Match is Find for a place that is all of the text. It needs no words.
func (t *Text) Match(text string) *Place { return t.find(text, true) }

func (t *Text) find(text string, whole bool) (best *Place) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	inner := strings.Trim(text, space)
	padding := len(text) - len(strings.TrimLeft(text, space))
	for _, r := range t.readings() {
		if len(inner) < r.shortest {
			continue
		}
		s := search{reading: r, text: inner, whole: whole, moves: map[state]move{}, stops: map[int][]int{}}
		if p := s.place(); p != nil && (best == nil || p.Score > best.Score) {
			best = p
		}
	}
	if best != nil {
		best.Before, best.After = text[:padding]+best.Before, best.After+text[padding+len(inner):]
	}
	return best
}

// A search finds the way through a reading that matches the most literal text. The first way that fits
// would not do: a value matches anything, and so could swallow a branch that was edited.
type search struct {
	*reading
	text  string
	whole bool
	moves map[state]move
	// stops holds, for a value, the places where what follows it may begin.
	stops map[int][]int
}

// maxStates bounds a search, in time and memory. Past it the text counts as not found.
const maxStates = 1 << 18

// lead stands, as a token's index, for what precedes the place.
const lead = -1

type state struct {
	token, at int
	// idle means that a turn of a loop has begun, and has matched nothing yet.
	idle bool
}

// A move is the best way on from a state. Its score is negative if there is none, and counts two for a
// byte and one for a good ending.
type move struct {
	next  state
	score int
	tied  bool
}

func (s *search) best(from state) int {
	m, known := s.moves[from]
	if !known {
		m = move{score: -1}
		if len(s.moves) < maxStates {
			s.moves[from] = m // so that the states under way count too
			m = s.choose(from)
			s.moves[from] = m
		}
	}
	return m.score
}

func (s *search) choose(from state) move {
	m := move{score: -1}
	try := func(next state, gain int) {
		switch score := s.best(next); {
		case score < 0:
		case score+gain > m.score:
			m = move{next: next, score: score + gain}
		case score+gain == m.score:
			m.tied = true
		}
	}
	switch i, at := from.token, from.at; {
	case i == len(s.tokens):
		m.score = s.ending(at)
	case i == lead || s.tokens[i].isValue():
		if i != lead || s.breaksAt(at) {
			try(state{i + 1, at, from.idle}, 0)
		}
		if stop, ok := s.stopAfter(i, at); ok && (i != lead || !s.whole) {
			try(state{i, stop, false}, 0)
		}
	case s.tokens[i].kind == literal:
		if n, ok := s.literalAt(s.tokens[i].text, at); ok {
			try(state{i + 1, at + n, from.idle && n == 0}, 2*n)
		}
	case !s.forks[i].repeats || !from.idle:
		for n, to := range s.forks[i].to {
			try(state{to, at, from.idle || n == 0 && (s.forks[i].repeats || s.tokens[i].kind == loop)}, 0)
		}
	}
	return m
}

// ending prefers the end of the text, or of a line if the last token shows where it is.
func (s *search) ending(at int) int {
	switch {
	case at == len(s.text):
		return 1
	case s.whole || !s.breaksAt(at):
		return -1
	case s.text[at] == '\n' && len(s.tokens) > 0 && s.tokens[len(s.tokens)-1].kind == literal:
		return 1
	}
	return 0
}

// breaksAt is false inside a word. Scripts without spaces have no such place.
func (s *search) breaksAt(at int) bool {
	inWord := func(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }
	return at == 0 || at == len(s.text) || !inWord(s.text[at-1]) || !inWord(s.text[at])
}

// literalAt allows for the white space that was cut from the ends of the text.
func (s *search) literalAt(literal string, at int) (length int, ok bool) {
	if at == 0 {
		literal = strings.TrimLeft(literal, space)
	}
	rest := s.text[at:]
	return min(len(literal), len(rest)), strings.HasPrefix(rest, literal) || rest == strings.TrimRight(literal, space)
}

func (s *search) stopAfter(i, at int) (int, bool) {
	if s.stops[i] == nil {
		stops := append(s.starts(i+1, map[int]bool{}), len(s.text))
		s.stops[i] = slices.Compact(slices.Sorted(slices.Values(stops)))
	}
	n, _ := slices.BinarySearch(s.stops[i], at+1)
	if n == len(s.stops[i]) {
		return 0, false
	}
	return s.stops[i][n], true
}

// starts lists where the first literal from token i on may stand.
func (s *search) starts(i int, seen map[int]bool) (found []int) {
	if i == len(s.tokens) || seen[i] {
		return nil
	}
	seen[i] = true
	t := s.tokens[i]
	if t.isValue() {
		return s.starts(i+1, seen)
	}
	for _, to := range s.forks[i].to {
		found = append(found, s.starts(to, seen)...)
	}
	if t.kind != literal {
		return found
	}
	if rest, ok := strings.CutSuffix(s.text, strings.TrimRight(t.text, space)); ok {
		found = append(found, len(rest))
	}
	for at := 0; len(found) < maxStates; at++ {
		n := strings.Index(s.text[at:], t.text)
		if n < 0 {
			break
		}
		at += n
		found = append(found, at)
	}
	return found
}

func (s *search) place() *Place {
	now := state{token: lead}
	score := s.best(now)
	if score < 0 || len(s.moves) >= maxStates {
		return nil
	}
	p := &Place{Score: score / 2, reading: s.reading, visits: []visit{{}}}
	for from := 0; now.token < len(s.tokens); now = s.moves[now].next {
		m, last := s.moves[now], &p.visits[len(p.visits)-1]
		switch {
		case m.next.token == now.token && m.next.at > now.at:
			continue
		case now.token == lead:
			p.Before, p.opens = s.text[:now.at], now.at == 0
		case s.tokens[now.token].isValue():
			last.values = append(last.values, s.text[from:now.at])
		case s.tokens[now.token].isLogic():
			p.visits = append(p.visits, visit{run: s.run[m.next.token]})
			if f := s.forks[now.token]; m.tied || f.repeats && !slices.ContainsFunc(s.tokens[f.opener:now.token], func(t token) bool { return t.kind == literal }) {
				p.doubtful = append(p.doubtful, f)
			}
		default:
			p.worded = p.worded || s.tokens[now.token].isWorded()
		}
		from = m.next.at
	}
	p.After, p.closes = s.text[now.at:], now.at == len(s.text)
	return p
}
