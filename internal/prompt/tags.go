package prompt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

// readTag says what a tag does. One whose body is not printed as it stands takes that body in.
func readTag(m mark, source string) mark {
	opener, inner := m.raw[:2], m.raw[2:len(m.raw)-2]
	if opener != "<%" {
		m.tightBefore = strings.IndexAny(inner, "-~") == 0
		m.tightAfter = strings.HasSuffix(inner, "-") || strings.HasSuffix(inner, "~")
		if body, long := strings.CutPrefix(inner, "!--"); long {
			m.tightAfter = strings.HasSuffix(body, "~")
		}
		inner = strings.Trim(inner, "-~+")
	}
	m.text = strings.Join(strings.Fields(inner), " ")
	switch opener {
	case "{#":
		m.kind = comment
	case "{{":
		m.kind = mustacheKind(m.text)
	case "<%":
		m.kind = scriptKind(strings.TrimRight(m.text, "-_ "))
	default:
		return readStatement(m, source)
	}
	if strings.HasPrefix(m.text, "#*inline") || strings.HasPrefix(m.text, "define ") {
		// Where such a part ends is not worked out, so all that follows counts as logic.
		m.kind, m.text, m.to = statement, source[m.from:], len(source)
	}
	return m
}

// mustacheKind knows Handlebars, Mustache and Go, and takes all else for an expression.
func mustacheKind(text string) kind {
	word, rest, _ := strings.Cut(text, " ")
	switch {
	case strings.HasPrefix(text, "!"), strings.HasPrefix(text, "/*"):
		return comment
	case text == "else", text == "^":
		return otherwise
	case word == "else":
		return branch
	case text == "end", strings.HasPrefix(text, "/"):
		return end
	case rest != "" && slices.Contains([]string{"#if", "#unless", "#with", "#ifEquals", "#unlessEquals", "if", "with", "block"}, word), strings.HasPrefix(text, "^"):
		return condition
	case strings.HasPrefix(text, "#"), word == "range" && rest != "":
		return loop
	case strings.HasPrefix(rest, ":= "):
		return statement
	}
	return value
}

var scriptLoop = lazy.Regexp(`^(for|while)\b|\.(each\w*|forEach|map|times)\b.*[{|o]$`)

// scriptKind knows ERB and EJS.
func scriptKind(text string) kind {
	code := strings.TrimLeft(text, "_} ")
	word, _, _ := strings.Cut(strings.ReplaceAll(code, "(", " "), " ")
	switch {
	case strings.HasPrefix(text, "#"):
		return comment
	case strings.IndexAny(text, "=-") == 0:
		return value
	case word == "elsif", strings.HasPrefix(code, "else if"):
		return branch
	case word == "else":
		return otherwise
	case code == "end", strings.Contains(text, "}") && strings.Trim(code, ");") == "":
		return end
	case word == "if", word == "unless":
		return condition
	case scriptLoop().MatchString(code):
		return loop
	}
	return statement
}

// readStatement knows Jinja, Nunjucks, Django and Liquid.
func readStatement(m mark, source string) mark {
	word, _, _ := strings.Cut(strings.ReplaceAll(m.text, "(", " "), " ")
	switch word {
	case "if", "unless", "case":
		m.kind = condition
	case "for", "tablerow":
		m.kind = loop
	case "elif", "elsif", "elseif", "when":
		m.kind = branch
	case "else", "empty":
		m.kind = otherwise
	case "include", "render", "echo", "cycle":
		m.kind = value
	default:
		if strings.HasPrefix(word, "end") {
			m.kind = end
			return m
		}
		return readBlock(m, word, source)
	}
	return m
}

func readBlock(m mark, word, source string) mark {
	m.kind = statement
	if !strings.Contains(source[m.to:], "end"+word) || word == "set" && strings.Contains(m.text, "=") {
		return m
	}
	closer := regexp.MustCompile(`\{%[-+]?\s*end` + regexp.QuoteMeta(strings.ToValidUTF8(word, "")) + `\b[^%]*%\}`).FindStringIndex(source[m.to:])
	if closer == nil {
		return m
	}
	body, to := source[m.to:m.to+closer[0]], m.to+closer[1]
	switch word {
	case "raw", "verbatim":
		m.kind, m.text = literal, body
	case "comment":
		m.kind = comment
	case "filter", "call":
		m.kind, m.text = value, m.text+body
	case "macro", "set", "capture":
		m.text += body
	default:
		m.kind = condition
		return m
	}
	m.to, m.tightAfter = to, strings.HasSuffix(source[:to], "-%}")
	return m
}
