package prompt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

// A syntax is one way to read a file. Which one a program uses shows in what it sent.
type syntax struct {
	marks    marks
	trimming trimming
	// masked makes a value of each span that a mask covers.
	masked bool
}

// marks are what a family of template languages takes out of the text.
type marks uint8

const (
	// tags are those of Jinja, Liquid, Handlebars, Mustache, Go, ERB and EJS.
	tags marks = iota
	none
	names
	// format is Python's str.format, where doubled braces stand for one.
	format
	dollars
	percents
	// usual is for a file that no recording tells anything about.
	usual
	homemade
)

const (
	tag   = `(?s:\{\{!--.*?--~?\}\}|\{\{\{.*?\}\}\}|\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|<%.*?%>)`
	field = `\$?\{[A-Za-z_]\w*\}`
)

var patterns = map[marks]func() *regexp.Regexp{
	tags:     lazy.Regexp(tag),
	names:    func() *regexp.Regexp { return placeholder },
	format:   lazy.Regexp(`\{\{|\}\}|\{(?:[\pL\pN_][\pL\pN_.\[\]]*)?(?:![rsa])?(?::[^{}\s"]*)?\}`),
	dollars:  lazy.Regexp(`\$\$|\$\{[^{}\n]+\}|\$[A-Za-z_]\w*`),
	percents: lazy.Regexp(`%%|%(?:\(\w+\))?[\d.]*[sdfrv]`),
	usual:    lazy.Regexp(tag + "|" + field),
	homemade: lazy.Regexp(`\[\[ ?[\w.]+ ?\]\]|<< ?[\w.]+ ?>>|#\{[\w.]+\}|__[A-Z][A-Z_\d]*__|%\w+%|@@?\w+@@?|\[[A-Z][A-Z_\d]+\]|<[A-Z][A-Z_\d]+>`),
}

var onlyField = lazy.Regexp(`^` + field + `\W?$`)

// IsField reports whether text is just a {name} or ${name}, with perhaps a mark after it.
func IsField(text string) bool { return onlyField().MatchString(text) }

// trimming is what an engine does to the white space around a tag that prints nothing.
type trimming uint8

const (
	keepSpace trimming = iota
	// dropLine removes the line of a tag that stands alone, as Handlebars does.
	dropLine
	// dropNewline is Jinja's trim_blocks, and dropBoth that with lstrip_blocks.
	dropNewline
	dropBoth
)

type kind uint8

// Those from condition on are a template's logic.
const (
	literal kind = iota
	value
	maskedValue
	comment
	condition
	loop
	branch
	otherwise
	end
	// statement prints nothing where it stands, as a set or a macro.
	statement
)

// A token's text is a literal's own, a value's name or expression, or a tag's content.
type token struct {
	kind      kind
	text, raw string
}

func (t token) is(other token) bool { return t.kind == other.kind && t.text == other.text }
func (t token) isValue() bool       { return t.kind == value || t.kind == maskedValue }
func (t token) isLogic() bool       { return t.kind >= condition }

// A mark is a token with its place in the source.
type mark struct {
	token
	from, to int
	// tightBefore and tightAfter say that it asks for the white space there to go, as {%- does.
	tightBefore, tightAfter bool
}

func (m marks) scan(source string) (found []mark) {
	for at := 0; m != none; at = found[len(found)-1].to {
		span := patterns[m]().FindStringIndex(source[at:])
		if span == nil {
			break
		}
		next := mark{from: at + span[0], to: at + span[1]}
		next.raw = source[next.from:next.to]
		switch {
		case slices.Contains([]string{"{{", "}}", "$$", "%%"}, next.raw):
			next.text = next.raw[:1]
		case m == tags, m == usual && !IsField(next.raw):
			next = readTag(next, source)
		default:
			next.kind, next.text = value, strings.TrimSuffix(strings.Trim(next.raw, "{}$%[]<>#@( \t"), ")s")
			if next.raw == "{}" || m == percents && next.raw[1] != '(' {
				next.text = "" // known only by its position
			}
		}
		found = append(found, next)
	}
	return found
}

// tokens leaves out comments, and the white space at both ends, which programs often strip.
func (s syntax) tokens(source string) (all []token) {
	add := func(t token) {
		switch last := len(all) - 1; {
		case t.kind == comment, t.kind == literal && t.text == "":
		case t.kind == literal && last >= 0 && all[last].kind == literal:
			all[last].text += t.text
		default:
			all = append(all, t)
		}
	}
	at := 0
	for _, m := range s.marks.scan(source) {
		from, to := s.trimming.around(m, source)
		add(token{text: source[at:max(at, from)]})
		add(m.token)
		at = to
	}
	add(token{text: source[at:]})
	if len(all) > 0 && all[0].kind == literal {
		all[0].text = strings.TrimLeft(all[0].text, space)
	}
	if last := len(all) - 1; last >= 0 && all[last].kind == literal {
		all[last].text = strings.TrimRight(all[last].text, space)
	}
	return slices.DeleteFunc(all, func(t token) bool { return t.kind == literal && t.text == "" })
}

const space = " \t\n"

// around returns a mark's span with the white space that goes with it.
func (t trimming) around(m mark, source string) (from, to int) {
	from, to = m.from, m.to
	before, after := strings.TrimRight(source[:from], " \t"), strings.TrimLeft(source[to:], " \t")
	opensLine, endsLine := before == "" || before[len(before)-1] == '\n', after == "" || after[0] == '\n'
	switch {
	case m.kind < comment:
	case t == dropLine && opensLine && endsLine:
		from, to = len(before), min(len(source), len(source)-len(after)+1)
	case t >= dropNewline:
		if strings.HasPrefix(source[to:], "\n") {
			to++
		}
		if t == dropBoth && opensLine {
			from = len(before)
		}
	}
	if m.tightBefore {
		from = len(strings.TrimRight(source[:from], space))
	}
	if m.tightAfter {
		to = len(source) - len(strings.TrimLeft(source[to:], space))
	}
	return from, to
}

// withMasks makes values of what the masks cover in literals. A span of several sentences is
// wording, whatever covers it.
func withMasks(tokens []token, masks Masks) (out []token) {
	for _, t := range tokens {
		at := 0
		if t.kind == literal {
			for _, span := range masks(t.text) {
				if covered := t.text[span[0]:span[1]]; span[0] >= at && covered != "" && !strings.Contains(covered, ". ") {
					out, at = append(out, token{text: t.text[at:span[0]]}, token{maskedValue, covered, covered}), span[1]
				}
			}
		}
		t.text = t.text[at:]
		out = append(out, t)
	}
	return slices.DeleteFunc(out, func(t token) bool { return t.kind == literal && t.text == "" })
}
