// Package plain makes untrusted text safe to print: it cannot move a terminal's cursor,
// reorder what a reader sees, spoil XML, or give a command to a CI system that reads the
// log. It imports nothing from this module.
package plain

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// command matches ##[ (GitHub and Azure), ##vso[ and ##teamcity[, which act anywhere
// in a line.
var command = regexp.MustCompile(`(##[A-Za-z]*)\[`)

// Line returns s as one line. Line breaks, other control characters, invisible
// formatting and bad UTF-8 are spelled out as Go escapes, and a backslash breaks any
// workflow command. Backslashes are not doubled, so Line(Line(s)) equals Line(s) and
// the result is for reading, not for parsing back.
func Line(s string) string {
	var out strings.Builder
	joinable := false
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
			joinable = false
		case joinable && joiner(r):
			out.WriteRune(r)
		case hidden(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			joinable = false
		default:
			out.WriteRune(r)
			joinable = unicode.IsDigit(r) || r >= utf8.RuneSelf && !unicode.IsSpace(r)
		}
		s = s[size:]
	}
	return defuse(out.String())
}

// Block is Line for each line of s, behind prefix, which is trusted. CRLF counts as one
// break and a tab as four spaces. The result does not end in a newline.
func Block(s, prefix string) string {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimRight(s, "\r\n"), "\n") {
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    ")
		lines = append(lines, prefix+Line(line))
	}
	return strings.Join(lines, "\n")
}

// Cut returns s if it has at most that many runes, and otherwise that many, of which
// the last is an ellipsis. It escapes nothing.
func Cut(s string, runes int) string {
	if runes <= 0 {
		return ""
	}
	count, last := 0, 0
	for i := range s {
		if count == runes {
			return s[:last] + "…"
		}
		count, last = count+1, i
	}
	return s
}

func defuse(line string) string {
	if strings.Contains(line, "##") {
		line = command.ReplaceAllString(line, `$1\[`)
	}
	// GitHub trims white space before it looks for "::".
	if rest := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		return line[:len(line)-len(rest)] + `\` + rest
	}
	return line
}

// hidden reports whether r acts on a reader without being seen, or is illegal in XML.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector,
		unicode.Noncharacter_Code_Point, unicode.Other_Default_Ignorable_Code_Point)
}

// joiner reports whether r is invisible but part of how emoji and some scripts are
// spelled. Line keeps one only after a character that no workflow command holds.
func joiner(r rune) bool {
	return unicode.In(r, unicode.Join_Control, unicode.Variation_Selector)
}
