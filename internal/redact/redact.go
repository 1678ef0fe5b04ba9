// Package redact replaces secrets with placeholders that depend on the secret alone, so
// that redacted texts still compare. What holds no secret comes back as it is, with no
// allocation. It imports config, jsonx and wire.
package redact

import (
	"cmp"
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/wire"
)

// A Redactor is safe for concurrent use. The zero value knows secrets by their shapes and
// names alone.
type Redactor struct {
	patterns []*regexp.Regexp
	// quoting holds those patterns that may reach across the tokens of JSON.
	quoting []*regexp.Regexp
	// known is only appended to, under learning.
	known    atomic.Pointer[[]spelling]
	learning sync.Mutex
}

// New returns a redactor for well-known keys, the config's patterns, and the secrets in
// environ, which is as os.Environ gives it. The patterns must compile, as loaded ones do.
func New(c *config.Config, environ []string) *Redactor {
	r := &Redactor{}
	for _, p := range c.Redact {
		pattern := regexp.MustCompile(p.Expression)
		r.patterns = append(r.patterns, pattern)
		if strings.Contains(p.Expression, `"`) {
			r.quoting = append(r.quoting, pattern)
		}
	}
	r.learnSettings(c, environ)
	return r
}

// Text returns s without its secrets. If s is JSON or JSON Lines, so is the result.
func (r *Redactor) Text(s string) string {
	if isJSON(s) {
		if out := r.tokens(s); out != nil {
			return string(out)
		}
		return s
	}
	// A placeholder makes new word boundaries, so only a fixed point is idempotent.
	for {
		out := replace(s, r.find(s))
		if out == s {
			return s
		}
		s = out
	}
}

// Request returns a request without its secrets.
func (r *Redactor) Request(q wire.Request) wire.Request {
	q.Model, q.System, q.Messages = r.Text(q.Model), r.JSON(q.System), r.each(q.Messages)
	q.Tools, q.Params, q.Transport = r.JSON(q.Tools), r.JSON(q.Params), r.JSON(q.Transport)
	return q
}

// Response returns a response without its secrets.
func (r *Redactor) Response(a wire.Response) wire.Response {
	a.Messages, a.Model, a.Finish, a.Extra = r.each(a.Messages), r.Text(a.Model), r.Text(a.Finish), r.JSON(a.Extra)
	return a
}

func (r *Redactor) each(values []jsontext.Value) []jsontext.Value {
	out, copied := values, false
	for i, v := range values {
		if clean := r.JSON(v); view(clean) != view(v) {
			if !copied {
				out, copied = slices.Clone(values), true
			}
			out[i] = clean
		}
	}
	return out
}

// A span is where a text spells a secret.
type span struct {
	start, end int
	secret     string
}

func (r *Redactor) find(s string) []span {
	return findPatterns(r.findKnown(findShapes(s), s), s, r.patterns)
}

func findPatterns(spans []span, s string, patterns []*regexp.Regexp) []span {
	for _, pattern := range patterns {
		if !pattern.MatchString(s) {
			continue
		}
		for _, at := range pattern.FindAllStringSubmatchIndex(s, -1) {
			if len(at) > 2 && at[2] >= 0 {
				at = at[2:]
			}
			if at[0] < at[1] {
				spans = append(spans, span{at[0], at[1], s[at[0]:at[1]]})
			}
		}
	}
	return spans
}

const (
	opening = "[redacted-"
	// A hash is spelt in letters, which patterns for numbers and hex ids pass by.
	hashLetters = "bcdfghjkmnpqrstv"
	hashLength  = 12
)

var placeholders = regexp.MustCompile(regexp.QuoteMeta(opening) + "[" + hashLetters + `]{12}\]`)

func placeholder(secret string) string {
	sum := sha256.Sum256([]byte("goldtape redaction\n" + secret))
	out := []byte(opening)
	for _, b := range sum[:hashLength/2] {
		out = append(out, hashLetters[b>>4], hashLetters[b&15])
	}
	return string(append(out, ']'))
}

// replace joins spans that overlap, so that no part of either is left.
func replace(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	spans = sparePlaceholders(s, spans)
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		at := spans[i]
		for i++; i < len(spans) && spans[i].start < at.end; i++ {
			if end := spans[i].end; end > at.end {
				at.end, at.secret = end, s[at.start:end]
			}
		}
		out.WriteString(s[done:at.start])
		out.WriteString(placeholder(at.secret))
		done = at.end
	}
	return out.String() + s[done:]
}

// sparePlaceholders drops the spans that cut a placeholder, or hold nothing else.
func sparePlaceholders(s string, spans []span) []span {
	if !strings.Contains(s, opening) {
		return spans
	}
	old := placeholders.FindAllStringIndex(s, -1)
	cuts := func(at int) bool {
		i, _ := slices.BinarySearchFunc(old, at, func(p []int, at int) int { return p[0] - at })
		return i > 0 && at < old[i-1][1]
	}
	return slices.DeleteFunc(spans, func(at span) bool {
		return cuts(at.start) || cuts(at.end) || placeholders.ReplaceAllLiteralString(s[at.start:at.end], "") == ""
	})
}

// Holds reports whether a text has a placeholder in it.
func Holds(text string) bool { return strings.Contains(text, opening) }
