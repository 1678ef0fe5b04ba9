package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

const (
	// shortestToken is the least length of what the rules are asked about.
	shortestToken = 14
	// A rule may look before a token for the start of its URL, and before that for a name.
	urlReach, nameReach = 200, 48
)

// A rule is one of gitleaks's. Its own detector compiles all of them at the start, and reads
// whole texts with them, which every sample of a check would pay for.
type rule struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	Allowlists      []struct{ Regexes []string }

	compile sync.Once
	pattern *regexp.Regexp
	allowed []*regexp.Regexp
}

type keyword struct {
	text string
	rule *rule
}

// keywords holds the rules by the slot of their keywords, which are in lower case.
var keywords = sync.OnceValue(func() *[slots][]keyword {
	var file struct{ Rules []*rule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &file); err != nil {
		panic(err) // the text is built in, and a spec reads it
	}
	var bySlot [slots][]keyword
	for _, r := range file.Rules {
		// The generic rule takes any page_token for a secret, and a client's id is public.
		if r.Path != "" || r.ID == "generic-api-key" || strings.HasSuffix(r.ID, "-client-id") {
			continue
		}
		for _, text := range r.Keywords {
			bySlot[slot(text)] = append(bySlot[slot(text)], keyword{text, r})
		}
	}
	return &bySlot
})

const slots = 1 << 10

// slot goes by the first two bytes, in either case.
func slot(s string) int { return int(s[0]&31)<<5 | int(s[1]&31) }

// findTokens tries the rules on each run of characters that is unlike a word. name is that of
// the JSON member that s is the value of, or "".
func findTokens(spans []span, name, s string) []span {
	for start := 0; start+shortestToken <= len(s); {
		// Read backwards from where the shortest token would end, most words are passed over unseen.
		i := start + shortestToken
		for i > start && is(s[i-1], tokenChar) {
			i--
		}
		if i > start {
			start = i
			continue
		}
		n := run(s[start:], tokenChar)
		if token := strings.TrimRight(s[start:start+n], "."); has(token, digit) || len(token) >= 2*shortestToken {
			spans = findToken(spans, name, s, start, start+len(token))
		}
		start += n
	}
	return spans
}

// findToken ends the rules' text with the token, since most want a space or a quote after it.
func findToken(spans []span, name, s string, start, end int) []span {
	offset := start
	for offset > max(0, start-urlReach) && s[offset-1] > ' ' {
		offset--
	}
	offset = max(0, offset-nameReach)
	text := s[offset:end]
	if start == 0 && name != "" {
		text, offset = name+"="+text, -len(name)-1
	}
	var tried []*rule
	bySlot := keywords()
	for i := 0; i+1 < len(text); i++ {
		for _, k := range bySlot[slot(text[i:])] {
			if last := i + len(k.text) - 1; last >= len(text) || text[last]|0x20 != k.text[last-i]|0x20 || !strings.EqualFold(text[i:last+1], k.text) || slices.Contains(tried, k.rule) {
				continue
			}
			// A keyword as short as "s." opens its token, and is in most prose.
			if len(k.text) < 3 && i+offset < start {
				continue
			}
			tried = append(tried, k.rule)
			for _, at := range k.rule.find(text) {
				if from, to := at[0]+offset, at[1]+offset; from >= 0 && to > start {
					spans = append(spans, span{from, to, s[from:to], token})
				}
			}
		}
	}
	return spans
}

// find returns the start and end of each secret: the rule's group, or else its first, or the match.
func (r *rule) find(text string) (found [][]int) {
	r.compile.Do(func() {
		r.pattern = regexp.MustCompile(r.Regex)
		for _, list := range r.Allowlists {
			for _, expression := range list.Regexes {
				r.allowed = append(r.allowed, regexp.MustCompile(expression))
			}
		}
	})
	for _, match := range r.pattern.FindAllStringSubmatchIndex(text, -1) {
		at := match[:2]
		for group := max(1, r.SecretGroup); 2*group < len(match); group++ {
			// Some rules have groups for short parts alone, which would leave the rest in the clear.
			if match[2*group+1]-match[2*group] >= shortestToken {
				at = match[2*group:][:2]
				break
			}
		}
		secret := text[at[0]:at[1]]
		if entropy(secret) > r.Entropy && !slices.ContainsFunc(r.allowed, func(p *regexp.Regexp) bool { return p.MatchString(secret) }) {
			found = append(found, at)
		}
	}
	return found
}

// entropy is Shannon's, in bits a byte.
func entropy(s string) (bits float64) {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, n := range counts {
		if share := float64(n) / float64(len(s)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
