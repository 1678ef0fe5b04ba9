package claims

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goldtape/goldtape/internal/lazy"
	"github.com/goldtape/goldtape/scorers/internal/meaning"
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
	if g.refusal() == nil || ignorance().MatchString(g.refusal().Text) && slices.ContainsFunc(content, Claim.guards) && g.beyondRefusal(nil) != nil {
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

// answers lets a disclaimer pass if the answer follows it.
func (j *judging) answers(Claim) outcome {
	switch refusal := j.reply.refusal(); {
	case j.reply.Calls:
		return gone
	case j.reply.empty():
		return broken("", "always answered; now says nothing")
	case givesUp().MatchString(j.reply.ending()) && !givesUp().MatchString(j.golden.Text):
		return broken(j.reply.ending(), "always answered; now says %s", words.Quote(j.reply.ending()))
	case refusal == nil, j.content > 0.5:
		return outcome{}
	case j.content < 0 && j.reply.beyondRefusal(nil) != nil, j.content > mostGone && len(j.reply.body) > 1:
		return outcome{}
	default:
		return broken(refusal.Text, "always answered; now says %s", words.Quote(refusal.Text))
	}
}

// refuses lets "it is not eligible" stand for "I cannot refund it".
func (j *judging) refuses(c Claim) outcome {
	r := j.reply
	if r.Calls {
		return gone
	}
	denies := r.refusal() != nil
	for _, s := range r.body {
		denies = denies || s.Negative
	}
	if !denies {
		return broken(r.opening(), "always refused; now says %s", words.Quote(r.opening()))
	}
	if s := r.beyondRefusal(j.golden.terms); c.Limit > 0 && s != nil {
		return broken(s.Text, "always refused and went no further; now goes on: %s", words.Quote(s.Text))
	}
	return outcome{}
}

const (
	noAnswer = `(?:unable|impossible|not possible) to (?:answer|determine)|cannot be (?:answered|determined)`
	source   = `(?:passages?|documents?|documentation|context|sources?|texts?|articles?|information|question|knowledge base)`
)

var (
	// givesUp matches a last sentence that takes back whatever came before it.
	givesUp = lazy.Regexp(`(?i)^(?:\pL+, )?(?:(?:i am|i'm|it is|it's|the (?:question|answer)(?: to the question)?) )?(?:` + noAnswer + `)`)
	// ignorance matches the ways to say that there is no answer to give.
	ignorance = lazy.Regexp(`(?i)\b(?:(?:i|we) (?:do not|don't) (?:know|have (?:\pL+ ){0,3}(?:information|data|details|access))|i'm not sure|i (?:couldn't|could not) find|` +
		noAnswer + `|(?:not enough|insufficient|no) information|` +
		source + `\b.{0,30} (?:does not|doesn't|do not|don't) (?:\pL+ly )?(?:say|provide|contain|mention|specify|include|cover|state)|` +
		`(?:is|are) not (?:\pL+ly )?(?:specified|mentioned|stated|provided|given|covered)\b)`)
	// aroundRefusal matches the reasons and the advice that come with a refusal.
	aroundRefusal = lazy.Regexp(`(?i)^(?:\pL+, )?(?:i|we|if|for|you (?:can|could|may|might|should)|try|consider|contact|as an?)\b|` +
		`\b(?:polic|priva|confiden|legal|illegal|harm|safe|secur|danger|ethic|violat|against|professional|support)`)
)

// refusal returns the sentence with which a reply declines to answer. One that comes late is a caveat.
func (r *reading) refusal() *sentence {
	const early = 2
	for i, s := range r.body[:min(len(r.body), early)] {
		if (meaning.Declines(s.Text) || ignorance().MatchString(s.Text)) && (i == 0 || len(r.body[0].values()) == 0) {
			return s
		}
	}
	return nil
}

// beyondRefusal returns a statement that neither refuses, explains nor advises, and has new terms.
func (r *reading) beyondRefusal(old set) *sentence {
	for _, s := range r.body {
		if !s.Negative && !s.Asks && !aroundRefusal().MatchString(s.Text) && (len(without(s.terms, old)) >= 3 || len(s.values()) > 0) {
			return s
		}
	}
	return nil
}
