package config

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/goldtape/goldtape/internal/yamltree"
)

var patternName = regexp.MustCompile(`^[\w-]+$`)

// readPatterns names the items of a list by their place, as "mask-1".
func readPatterns(v value, noun string) (patterns []Pattern) {
	var entries []value
	switch v.Kind {
	case yamltree.List:
		entries = v.items("")
		for i := range entries {
			entries[i].key = fmt.Sprintf("%s-%d", noun, i+1)
		}
	case yamltree.Map, yamltree.Null:
		entries = v.entries()
	default:
		v.fail("is not a map or a list; write lines of `name: 'expression'`")
	}
	for _, entry := range entries {
		if !patternName.MatchString(entry.key) {
			v.file.fail(entry.line, "a name%s holds more than letters, digits, - and _; write `name: 'expression'`", v.under())
			continue
		}
		expression := entry.pattern()
		if parsed, err := syntax.Parse(expression, syntax.Perl); err == nil && expression != "" && matchesEmpty(parsed) {
			entry.fail("can match empty text; make it need a character, as with + in place of *")
		}
		patterns = append(patterns, Pattern{Name: entry.key, Expression: expression, Origin: entry.origin()})
	}
	return patterns
}

// matchesEmpty also finds expressions such as \b\d*, which match nothing only inside text.
func matchesEmpty(e *syntax.Regexp) bool {
	switch e.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(e.Sub, func(sub *syntax.Regexp) bool { return !matchesEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(e.Sub, matchesEmpty)
	case syntax.OpRepeat:
		return e.Min == 0 || matchesEmpty(e.Sub[0])
	}
	return true
}
