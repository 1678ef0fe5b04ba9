package shape

import (
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

var (
	codeToken = lazy.Regexp(`(?m)"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?s:/\*\s.*?\*/)|(?:^|[ \t])(?:#|//|--) .*|\n[ \t]*|[\pL\pN_]+|[<>=!]=+|&&|\|\||\S`)
	query     = lazy.Regexp(`(?i)^(?:--.*\n\s*)*(?:select|insert|update|delete|create|alter|drop|with \w+ as)\s`)
	// indented matches the line that opens a block in a language where depth has meaning.
	indented = lazy.Regexp(`:[ \t\r]*\n[ \t]`)
)

// tokens leaves out layout, comments, a last semicolon, and in SQL the case of what is not quoted.
func tokens(code string) (all []string) {
	sql, blocks := query().MatchString(code), indented().MatchString(code)
	comments := []string{"# ", "/* ", "/*\n"}
	if sql {
		comments = append(comments, "-- ")
	} else if !blocks { // in Python it divides
		comments = append(comments, "// ")
	}
	depths, depth := []int{0}, -1
	for _, token := range codeToken().FindAllString(code, -1) {
		if token[0] == '\n' {
			depth = len(token) - 1
			continue
		}
		token = strings.TrimSpace(token)
		if slices.ContainsFunc(comments, func(mark string) bool { return strings.HasPrefix(token, mark) }) {
			continue
		}
		for blocks && depth >= 0 && depth < depths[len(depths)-1] {
			all, depths = append(all, "⇤"), depths[:len(depths)-1]
		}
		if depth > depths[len(depths)-1] {
			depths = append(depths, depth)
		}
		if sql && !strings.ContainsAny(token, `"'`) {
			token = strings.ToUpper(token)
		}
		all, depth = append(all, token), -1
	}
	if len(all) > 0 && all[len(all)-1] == ";" {
		return all[:len(all)-1]
	}
	return all
}

// CodeDifference returns each side's tokens around the first that differs, if one does.
func CodeDifference(a, b string) (inA, inB string, differ bool) {
	const before, after = 2, 5
	x, y := tokens(a), tokens(b)
	at := 0
	for at < min(len(x), len(y)) && x[at] == y[at] {
		at++
	}
	around := func(all []string) string { return strings.Join(all[max(0, at-before):min(len(all), at+after)], " ") }
	return around(x), around(y), at < max(len(x), len(y))
}
