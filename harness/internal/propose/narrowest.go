package propose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lazy"
)

const semantic = "semantic"

// These match a path as wordsOf spells it.
var (
	nonceName  = lazy.Regexp(`(^| )(nonce|idempotency|(idempotency|dedup|dedupe|deduplication|request|req|correlation|trace|span) (id|key|token|uuid)|client token)$`)
	proseName  = lazy.Regexp(`(^| )(notes?|reason|reasoning|message|body|summary|description|comments?|subject|title|text|memo|explanation|thoughts?|details)$`)
	targetName = lazy.Regexp(`(^| )(to|cc|bcc|recipients?|payee|account|address|destination|target|amount|price|total|sql|command)( |$)`)
	idName     = lazy.Regexp(`(^| )(ids?|number|no|code|zip|phone|year|account|order|sku|key)$`)
	timeName   = lazy.Regexp(`(^| )(at|time|timestamp|ts|date|since|until|expires)$`)

	hump    = lazy.Regexp(`(\p{Ll})(\p{Lu})`)
	nonWord = lazy.Regexp(`[^\pL\d]+`)
)

// wordsOf spells $.items[*].requestID as "items request id".
func wordsOf(name string) string {
	return strings.ToLower(strings.TrimSpace(nonWord().ReplaceAllString(hump().ReplaceAllString(name, "$1 $2"), " ")))
}

// narrowest returns a line with no Kind if the differences are other answers and not
// noise. harmless means that the field is plainly a nonce or free text.
func (f field) narrowest(docs documents) (l Line, harmless bool) {
	name, fresh := wordsOf(f.path), f.fresh(docs)
	covering := func(rule config.Rule, covered field, what string) Line {
		evidence := covered.evidence(what, docs)
		if rest := f.where(func(c change) bool { return !slices.Contains(covered.changes, c) }); len(rest.changes) > 0 {
			evidence += ". Still a miss: " + rest.seen()
		}
		return Line{Rule: rule, Evidence: evidence}
	}
	const anew = "the value was a new one"
	if fresh && nonceName().MatchString(name) {
		return covering(f.shape(), f, anew), !targetName().MatchString(name)
	}
	if rule, covered := f.window(timeName().MatchString(name)); len(covered.changes) > 0 {
		return covering(rule, covered, "the time was a little off"), false
	}
	if rule, covered := f.bound(); len(covered.changes) > 0 && !idName().MatchString(name) && !timeName().MatchString(name) {
		return covering(rule, covered, "the number was a little off"), false
	}
	if prose := f.where(func(c change) bool { return wordCount(c.golden) >= 2 && wordCount(c.got) >= 2 }); 2*prose.samples() > f.samples() {
		// A few words under "reason" may be one of a fixed set.
		long := slices.ContainsFunc(prose.changes, func(c change) bool { return max(wordCount(c.golden), wordCount(c.got)) >= 4 })
		if long || proseName().MatchString(name) || strings.HasSuffix(name, "query") {
			rule := config.Rule{Kind: "text", Text: config.Text{Scorer: semantic}}
			return covering(rule, prose, "the wording differed"), long && proseName().MatchString(name) && !targetName().MatchString(name)
		}
	}
	if fresh && !slices.ContainsFunc(f.changes, func(c change) bool { return !isString(c.got) }) {
		return covering(f.shape(), f, anew), false
	}
	return Line{}, false
}

// fresh reports whether the model makes the value up each time. It allows for a model's
// habit of making up the same one now and then.
func (f field) fresh(docs documents) bool {
	values := map[string]bool{}
	for _, c := range f.changes {
		if c.told {
			return false
		}
		values[c.got] = true
	}
	return len(values) >= 3 && 2*len(values) >= f.samples() && 5*f.samples() >= 4*docs.samplesAt(f.place)
}

// wordCount takes two characters for a word in the scripts that have no spaces.
func wordCount(value string) int {
	if !isString(value) {
		return 0
	}
	text, unspaced := textOf(value), 0
	for _, r := range text {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			unspaced++
		}
	}
	return max(len(strings.Fields(text)), unspaced/2)
}
