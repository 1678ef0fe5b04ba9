package redact

import (
	"net/url"
	"strings"
)

// Classes of bytes. The scan is written by hand because an unanchored regular expression
// reads some tens of megabytes a second, and every sample of a check passes through.
const (
	letter = 1 << iota
	digit
	dash // - and _
	base64Mark
	tokenMark

	alnum      = letter | digit
	word       = alnum | dash
	base64Char = word | base64Mark
	tokenChar  = base64Char | tokenMark
)

// A shape is a well-known prefix and the least run of one class that follows it.
type shape struct {
	prefix       string
	class, least int
}

var shapes = []shape{
	{"sk-", word, 20},                                              // OpenAI, Anthropic
	{"AIza", word, 35}, {"ya29.", word, 20}, {"GOCSPX-", word, 20}, // Google
	{"AKIA", alnum, 16}, {"ASIA", alnum, 16}, // AWS
	{"ghp_", alnum, 30}, {"gho_", alnum, 30}, {"ghu_", alnum, 30}, {"ghs_", alnum, 30}, {"ghr_", alnum, 30}, {"github_pat_", word, 30},
	{"xoxb-", word, 10}, {"xoxp-", word, 10}, {"xoxa-", word, 10}, {"xoxr-", word, 10}, {"xoxs-", word, 10}, {"xapp-", word, 10}, // Slack
	{"sk_live_", alnum, 16}, {"sk_test_", alnum, 16}, {"rk_live_", alnum, 16}, {"rk_test_", alnum, 16}, {"whsec_", alnum, 24}, // Stripe
	{"hf_", alnum, 30}, {"gsk_", alnum, 30}, // Hugging Face, Groq
}

// classes holds each byte's classes, and starts the pairs of bytes at which a shape may start.
var classes, starts = func() (classes [256]uint8, starts [1 << 16]bool) {
	for class, members := range map[uint8]string{
		letter: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789", dash: "-_", base64Mark: "+/=", tokenMark: ".~%",
	} {
		for _, c := range []byte(members) {
			classes[c] |= class
		}
	}
	prefixes := []string{"eyJ", "Bearer", "bearer", "Basic", "-----"}
	for _, s := range shapes {
		prefixes = append(prefixes, s.prefix)
	}
	for _, prefix := range prefixes {
		starts[pair(prefix, 0)] = true
	}
	for c := range 256 {
		starts['='<<8|c], starts[':'<<8|c] = true, true
	}
	return classes, starts
}()

func pair(s string, i int) uint16 { return uint16(s[i])<<8 | uint16(s[i+1]) }

func is(c byte, class int) bool { return int(classes[c])&class != 0 }

// run returns how many bytes at the start of s are of a class.
func run(s string, class int) (n int) {
	for n < len(s) && is(s[n], class) {
		n++
	}
	return n
}

func has(s string, class int) bool {
	for i := range len(s) {
		if is(s[i], class) {
			return true
		}
	}
	return false
}

func findShapes(s string) (spans []span) {
	for i := 0; i+shortest <= len(s); i++ {
		if !starts[pair(s, i)] {
			continue
		}
		var at span
		switch {
		case strings.HasPrefix(s[i:], "://"):
			at = userinfo(s, i+len("://"))
		case s[i] == '=' || s[i] == ':':
			at = assigned(s, i)
		case opensWord(s, i):
			at = key(s, i)
		}
		if at.end > at.start {
			spans, i = append(spans, at), at.end-1
		}
	}
	return spans
}

// opensWord also holds after an escape, such as \n or %20.
func opensWord(s string, i int) bool {
	return i == 0 || !is(s[i-1], alnum) || i >= 2 && s[i-2] == '\\' || i >= 3 && s[i-3] == '%'
}

func key(s string, i int) span {
	if n := keyLength(s[i:]); n > 0 {
		return span{i, i + n, s[i : i+n], credential}
	}
	if start := i + schemeLength(s[i:]); start > i {
		token := strings.TrimRight(s[start:start+run(s[start:], tokenChar)], ".")
		// "Basic" opens sentences too, so it needs the header's name before it.
		isBasic := s[i+1] == 'a'
		if isBasic && strings.HasSuffix(strings.TrimRight(s[:i], `:= "'`), "uthorization") && len(token) >= shortest || !isBasic && isOdd(token, 12) {
			return span{start, start + len(token), token, credential}
		}
	}
	return span{}
}

func schemeLength(s string) int {
	for _, scheme := range []string{"Bearer ", "bearer ", "Basic ", "Token "} {
		if strings.HasPrefix(s, scheme) {
			return len(scheme)
		}
	}
	return 0
}

// keyLength returns the length of the well-known key that s opens with, or 0.
func keyLength(s string) int {
	if strings.HasPrefix(s, "eyJ") {
		return jwtLength(s)
	} else if strings.HasPrefix(s, "-----BEGIN ") {
		return blockLength(s)
	}
	for _, shape := range shapes {
		if rest, ok := strings.CutPrefix(s, shape.prefix); ok {
			if n := run(rest, shape.class); n >= shape.least && !isPhrase(rest[:n]) {
				return len(shape.prefix) + n
			}
		}
	}
	return 0
}

// isPhrase tells a slug, such as sk-learn-for-beginners-guide, from a key.
func isPhrase(s string) bool {
	for part := range strings.SplitSeq(s, "-") {
		if len(part) >= 16 || len(part) >= shortest && has(part, digit) {
			return false
		}
	}
	return !strings.ContainsAny(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") || !has(s, digit)
}

func jwtLength(s string) int {
	n := run(s, word)
	for range 2 {
		if n < shortest || !strings.HasPrefix(s[n:], ".") {
			return 0
		}
		n += 1 + run(s[n+1:], word)
	}
	return n
}

// blockLength takes a private key that was cut short as far as its encoded lines go.
func blockLength(s string) int {
	const dashes = "-----"
	label, body, ok := strings.Cut(s[len("-----BEGIN "):], dashes)
	if !ok || len(label) > 40 || !strings.Contains(label, "PRIVATE KEY") {
		return 0
	}
	head, footer := len(s)-len(body), "-----END "+label+dashes
	if n := strings.Index(body, footer); n >= 0 {
		return head + n + len(footer)
	}
	n := 0
	for n < len(body) && (is(body[n], base64Char) || strings.IndexByte("\r\n\\", body[n]) >= 0) {
		n++
	}
	if n < 16 {
		return 0
	}
	return head + n
}

// userinfo finds a URL's password, or a token that stands as its user.
func userinfo(s string, start int) span {
	authority := s[start:]
	if n := strings.IndexAny(authority, "/?#\"\\<> \t\r\n"); n >= 0 {
		authority = authority[:n]
	}
	end := strings.LastIndexByte(authority, '@')
	if end < 0 {
		return span{}
	}
	user, password, _ := strings.Cut(authority[:end], ":")
	switch {
	case keyLength(user) > 0 && password != "":
		return span{start, start + end, authority[:end], credential}
	case password != "":
		return span{start + len(user) + 1, start + end, unescaped(password), credential}
	case isOdd(user, 16):
		return span{start, start + len(user), unescaped(user), credential}
	}
	return span{}
}

func unescaped(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
