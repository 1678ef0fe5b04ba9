package claims

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goldtape/goldtape/internal/lazy"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

// parts are what a reply can have, by the words that name them in a claim.
var parts = []struct {
	name string
	in   func(*reading) bool
}{
	{"an image", func(r *reading) bool { return r.Image }},
	{"audio", func(r *reading) bool { return r.Audio }},
	{"JSON", func(r *reading) bool { return r.JSON != "" && !r.Bare }},
	{"JSON and nothing else", func(r *reading) bool { return r.Bare }},
	{"code", func(r *reading) bool { return r.Code != "" }},
}

// formClaims are the golden's, before the baseline is asked.
func (l learning) formClaims(content []Claim) (all []Claim) {
	g := l.golden
	if g.Stopped == "" {
		all = append(all, Claim{Kind: Ends, Text: "ends normally"})
	}
	for _, part := range parts {
		if part.in(g) {
			all = append(all, Claim{Kind: Has, Text: "has " + part.name, Value: part.name})
		}
	}
	if g.Calls || g.empty() {
		return all
	}
	// To plead ignorance and then answer is no refusal.
	if g.refusal() == nil || g.disclaims(slices.ContainsFunc(content, Claim.guards)) {
		all = append(all, Claim{Kind: Answers, Text: "answers, and does not refuse"})
	} else {
		refuses := Claim{Kind: Refuses, Text: "refuses", Value: g.refusal().Text}
		only := refuses
		only.Text, only.Limit = "refuses, and goes no further", 1
		if g.beyondRefusal(nil) == nil && len(l.dissenters(only)) == 0 {
			refuses = only
		}
		all = append(all, refuses)
	}
	if g.language != "" && g.language != unknownLanguage {
		all = append(all, Claim{Kind: Language, Text: "is in " + g.language, Value: g.language})
	}
	if g.Prose != "" && !g.breaksOff() {
		shortest := len(g.Text)
		for _, j := range l.samples {
			shortest = min(shortest, len(j.reply.Text))
		}
		all = append(all, Claim{Kind: EndsInWhole, Text: "ends on a whole sentence", Limit: shortest})
	}
	return all
}

func (j *judging) ends(Claim) outcome {
	if j.reply.Stopped == "" {
		return outcome{}
	}
	return broken("", "always ended normally; now %s", j.reply.Stopped)
}

// endsInWhole finds a reply that something other than the provider has cut: one that stops in
// the middle of a sentence, well short of any of the baseline's.
func (j *judging) endsInWhole(c Claim) outcome {
	r := j.reply
	if r.Stopped != "" || !r.breaksOff() || 2*len(r.Text) > c.Limit || j.content == 1 {
		return outcome{}
	}
	fields := strings.Fields(r.Prose)
	last := strings.Join(fields[len(fields)-shortestSentence:], " ")
	return broken(last, "always ended on a whole sentence; now breaks off at %s", words.Quote(last))
}

const shortestSentence = 6

var listItem = lazy.Regexp(`^\s*(?:[-*+•#|>]|\d+[.)])`)

func (r *reading) breaksOff() bool {
	line := r.Prose[strings.LastIndex(r.Prose, "\n")+1:]
	last, _ := utf8.DecodeLastRuneInString(r.Text)
	return (unicode.IsLetter(last) || last == ',') && r.readable() && len(strings.Fields(line)) >= shortestSentence && !listItem().MatchString(line)
}

func (j *judging) has(c Claim) outcome {
	for _, part := range parts {
		// Bare JSON serves whoever took it out of a fence.
		if part.name == c.Value && (part.in(j.reply) || c.Value == "JSON" && j.reply.Bare) {
			return outcome{}
		}
	}
	if j.reply.Calls && !j.golden.Calls {
		return gone
	}
	return broken(j.reply.opening(), "always had %s; now does not", c.Value)
}

func (r *reading) empty() bool {
	return !r.Image && !r.Audio && !strings.ContainsFunc(r.Text, func(c rune) bool { return !unicode.IsSpace(c) && !strings.ContainsRune(".…", c) })
}
