package facts

import (
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

const (
	alnum    = `[\p{Latin}\p{Cyrillic}\p{Greek}\d]`
	numerals = `〇零一二两兩三四五六七八九十百千万萬亿億`
	numeral  = `[\d` + numerals + `]`
)

var lexeme = lazy.Regexp("^(?:" + strings.Join([]string{
	`(?i:https?://|www\.)[\w\-.~:/?#@!$&+,;=%]*[\w#=%\-]`,
	`[\w.%+\-]+@[\w\-]+(?:\.[\w\-]+)+`,
	`\d{4}-\d\d-\d\d(?:T|\b)`,
	`\d{1,4}/\d{1,2}/\d{1,4}\b`,
	`(?:` + numeral + `{4} ?年 ?)?` + numeral + `{1,2} ?月(?: ?` + numeral + `{1,3} ?[日号號])?`,
	`\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?Z?`,
	`\d+\^(?:-?\d+|[({]-?\d+[)}])`,
	`[<>=!]=+`,
	`\d{1,3}(?: \d{3})+(?:,\d\d)?\b`,
	`(?:\d+(?:\.\d+)?[十百千万萬亿億]|[` + numerals + `])` + `[` + numerals + `]*(?:\d+[十百千万萬]*)*`,
	`(?i:[ap]\.m\b\.?|per cent\b)`,
	`(?:\p{Lu}\.){2,}`,
	`\.\d+`,
	alnum + `+(?:[-_]` + alnum + `+|[.,]\d` + alnum + `*)*(?:'\p{Ll}+)?`,
	`美元|欧元|日元|小时|分钟|个月|個月|工作日|公斤|公里|\p{Han}`,
	`[\pL\pM]+`,
	`\S`,
}, "|") + ")")

type token struct {
	text, lower string
	start, end  int
}

// A reader walks the tokens of a sentence. Each of its methods for a kind of fact
// returns the fact at token i and the index after it, or 0 if there is none.
type reader struct {
	sentence string
	tokens   []token
}

// at returns a token in lower case, or "" beyond either end.
func (r *reader) at(i int) string {
	if i < 0 || i >= len(r.tokens) {
		return ""
	}
	return r.tokens[i].lower
}

// joined reports whether no space comes before token i.
func (r *reader) joined(i int) bool {
	return i > 0 && i < len(r.tokens) && r.tokens[i-1].end == r.tokens[i].start
}

func (r *reader) add(start, end int) {
	text := r.sentence[start:end]
	r.tokens = append(r.tokens, token{text, strings.ToLower(text), start, end})
}

var (
	// A compound such as "24-hour" or "3-5" comes apart, and an id such as "A-1001" does not.
	compoundPart = lazy.Regexp(`^(?:(?:0|[1-9][\d,]*)(?:\.\d+)?(?:st|nd|rd|th|[ap]m)?|\pL\p{Ll}[\pL']*)$`)
	suffixed     = lazy.Regexp(`^([\d.,]*\d)(\pL+)$`)
)

// lexemeSize spares the pattern plain words and marks, which are most of a long context.
func lexemeSize(text string, at int) int {
	const marks = " \n\"{}[](),:;"
	rest := text[at:]
	if strings.IndexByte(marks, rest[0]) >= 0 || rest[0] == '.' && at > 0 && strings.IndexByte(marks+"$-", text[at-1]) < 0 {
		return 1
	}
	size := len(rest) - len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	if size > 0 && (size == len(rest) || strings.IndexByte(marks, rest[size]) >= 0) {
		if word := rest[:size]; !strings.EqualFold(word, "per") && !strings.HasPrefix(strings.ToLower(word), "http") {
			return size
		}
	}
	// Matching takes time for all that it is shown, and only short lexemes have spaces in them.
	const spaced, longest = 32, 2048
	if rest = rest[:min(len(rest), longest)]; len(rest) > spaced {
		if stop := strings.IndexAny(rest[spaced:], ` "`); stop >= 0 {
			rest = rest[:spaced+stop]
		}
	}
	return len(lexeme().FindString(rest))
}

func lex(sentence string) *reader {
	r := &reader{sentence: sentence}
	for end := 0; end < len(sentence); {
		start := end
		end += max(1, lexemeSize(sentence, start))
		text := sentence[start:end]
		if strings.TrimSpace(text) == "" {
			continue
		}
		if !strings.ContainsAny(text, "0123456789-") || text == "-" || strings.Contains(text, "^") {
			r.add(start, end)
			continue
		}
		parts := strings.Split(text, "-")
		for _, part := range parts {
			if len(parts) > 1 && (!compoundPart().MatchString(part) || isoDate().MatchString(text)) {
				parts = []string{text}
				break
			}
		}
		for _, part := range parts {
			if s := suffixed().FindStringSubmatch(part); s != nil && isSuffix(s[2]) {
				r.add(start, start+len(s[1]))
				r.add(start+len(s[1]), start+len(part))
			} else {
				r.add(start, start+len(part))
			}
			start += len(part) + len("-")
		}
	}
	return r
}

// Read returns the facts of a sentence that has been through Plain.
func Read(sentence string) (found []Fact) {
	r := lex(sentence)
	kinds := []func(int) (Fact, int){r.address, r.date, r.time, r.number, r.id, r.name, r.sign}
	for i := 0; i < len(r.tokens); i++ {
		for _, kind := range kinds {
			if f, next := kind(i); next > 0 {
				f.Start, f.Written = r.tokens[i].start, sentence[r.tokens[i].start:r.tokens[next-1].end]
				f.Before, f.After = r.neighbour(i-1, -1), r.neighbour(next, 1)
				found, i = append(found, f), next-1
				break
			}
		}
	}
	return found
}

var skipped = table(`skip: the a an : # " ' ( ) = - $`)

func (r *reader) neighbour(i, step int) string {
	for skipped[r.at(i)] != "" {
		i += step
	}
	if word := r.at(i); !strings.ContainsAny(word, ".,;!?|。、") {
		return word
	}
	return ""
}

func (r *reader) address(i int) (Fact, int) {
	switch lower := r.at(i); {
	case strings.Contains(lower, "://"), strings.HasPrefix(lower, "www."):
		url := lowerHost(r.tokens[i].text)
		if _, rest, ok := strings.Cut(url, "://"); ok {
			url = rest
		}
		return Fact{Kind: URL, Value: strings.TrimPrefix(url, "www.")}, i + 1
	case len(lower) > 1 && strings.Contains(lower, "@"):
		return Fact{Kind: Email, Value: lower}, i + 1
	}
	return Fact{}, 0
}

// lowerHost keeps the case of a URL's path, which servers tell apart.
func lowerHost(url string) string {
	start := strings.Index(url, "//") + len("//")
	if end := strings.IndexAny(url[start:], "/?#"); end >= 0 {
		return strings.ToLower(url[:start+end]) + url[start+end:]
	}
	return strings.ToLower(url)
}

func (r *reader) id(i int) (Fact, int) {
	// A capital on its own may be the answer to a question of multiple choice.
	if text := r.tokens[i].text; len(text) == 1 && text >= "A" && text <= "Z" && text != "I" && (text != "A" || r.neighbour(i+1, 1) == "") {
		return Fact{Kind: ID, Value: r.at(i), Weak: true}, i + 1
	}
	if !strings.ContainsAny(r.at(i), "0123456789") {
		return Fact{}, 0
	}
	return Fact{Kind: ID, Value: strings.ReplaceAll(strings.TrimSuffix(r.at(i), "'s"), "-", "")}, i + 1
}

var signs = table(`<: <; >: >; <=: <= ≤; >=: >= ≥; ==: == ===; !=: != !== ≠`)

// sign takes "<" and ">" only before a number, since they are also brackets and arrows.
func (r *reader) sign(i int) (Fact, int) {
	value := signs[r.at(i)]
	if value == "" || i == 0 || r.at(i-1) == "-" {
		return Fact{}, 0
	}
	if _, next := r.number(i + 1); len(value) == 1 && next == 0 {
		return Fact{}, 0
	}
	return Fact{Kind: Sign, Value: value, Weak: true}, i + 1
}
