package claims

import (
	"slices"
	"strings"

	"github.com/goldtape/goldtape/scorers/internal/facts"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

// A name is a run of words with capitals.
type name struct {
	start, end    int
	words         []string
	before, after string
}

// namesIn leaves out a single capital that opens a sentence, unless it is all of it.
func namesIn(found []facts.Fact) (all []name) {
	weak := false
	for i, f := range found {
		if f.Kind != facts.Name {
			continue
		}
		terms := termsOf(words.Read(f.Written).Words())
		if last := len(all) - 1; i > 0 && last >= 0 && all[last].end+1 == f.Start {
			all[last].end, all[last].after, all[last].words = f.Start+len(f.Written), f.After, append(all[last].words, terms...)
			weak = false
			continue
		}
		if weak {
			all = all[:len(all)-1]
		}
		all, weak = append(all, name{f.Start, f.Start + len(f.Written), terms, f.Before, f.After}), f.Weak && f.After != ""
	}
	if weak {
		all = all[:len(all)-1]
	}
	return slices.DeleteFunc(all, func(n name) bool { return len(n.words) == 0 })
}

// name takes a part of a name for the whole, unless another word stands in for the rest.
func (j *judging) name(c Claim) outcome {
	found := count(c.Words, j.reply.terms)
	if found == len(c.Words) || j.reply.abbreviates(c.Value) {
		return outcome{}
	}
	home := j.golden.sentenceOf(c)
	names := namesIn(home.Facts)
	if at := slices.IndexFunc(names, func(n name) bool { return home.Text[n.start:n.end] == c.Value }); at >= 0 {
		// A reply may repeat any part of the question.
		if now := j.inPlaceOf(names[at], home); now != "" && (!c.Minor || !strings.Contains(j.Question, now)) {
			return replaced(c.Value, now)
		}
	}
	if found > 0 {
		return outcome{lost: 0.25}
	}
	return gone
}

// inPlaceOf returns the new name that stands where the golden has one that is lost. One thing has many
// names, so where the place is not plainly the same the model may excuse it.
func (j *judging) inPlaceOf(want name, home *sentence) string {
	lost := len(without(want.words, j.reply.terms))
	for _, s := range j.reply.body {
		for _, n := range namesIn(s.Facts) {
			shared := count(n.words, setOf(want.words))
			rest := overlap(without(home.terms, setOf(want.words)), without(s.terms, setOf(n.words)))
			if len(without(n.words, j.golden.terms)) == 0 {
				continue
			}
			partly := len(n.words) == len(want.words) && shared == len(n.words)-1 && shared > 0 && overlap(home.terms, s.terms) >= parallel
			if partly || lost == len(want.words) && want.before == n.before && want.after == n.after && rest >= parallel {
				return s.Text[n.start:n.end]
			}
			beside := want.before != "" && want.before == n.before || want.after != "" && want.after == n.after
			if lost+shared < len(want.words) || !beside && shared == 0 || rest < 0.5 {
				continue
			}
			if r, asked := j.ask(OfFact, home.Text, s.Text); asked && r.Contradiction >= supported {
				return s.Text[n.start:n.end]
			}
		}
	}
	return ""
}

// abbreviates reports whether the reply has a name's initials, or spells out a name that is initials.
func (r *reading) abbreviates(written string) bool {
	initials := func(text string) (letters string) {
		for _, f := range facts.Read(text) {
			letters += string([]rune(f.Written)[:1])
		}
		return letters
	}
	short := strings.ReplaceAll(written, ".", "")
	for _, s := range r.body {
		for _, n := range namesIn(s.Facts) {
			other := s.Text[n.start:n.end]
			if len(short) > 1 && initials(other) == short || len(other) > 1 && strings.ReplaceAll(other, ".", "") == initials(written) {
				return true
			}
		}
	}
	return false
}
