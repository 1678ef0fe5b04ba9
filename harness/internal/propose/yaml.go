package propose

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/internal/plain"
)

// Setting returns the line's key and value as YAML.
func (l Line) Setting() (key, value string) {
	r := l.Rule
	switch {
	case r.Path == "" && l.Tool != "":
		return "effect", "read"
	case r.Path == "" && r.Text.Threshold != 0:
		return "text", fmt.Sprintf("{scorer: %s, threshold: %g}", r.Text.Scorer, r.Text.Threshold)
	case r.Path == "":
		return "text", r.Text.Scorer
	case r.Abs != "":
		value = "{abs: " + r.Abs + "}"
	case r.Rel != "":
		value = "{rel: " + r.Rel + "}"
	case r.Kind == "time":
		value = "{within: " + zeroUnits.ReplaceAllString(r.Within.String(), "$1") + "}"
	case r.Kind == "regex":
		value = "{regex: '" + r.Pattern + "'}"
	case r.Kind == "text":
		value = r.Text.Scorer
	default:
		value = r.Kind
	}
	return quoteKey(r.Path), value
}

var (
	zeroUnits = regexp.MustCompile(`([hm])(0m)?0s$`)
	bareKey   = regexp.MustCompile(`^[$A-Za-z_][\w.*\[\]-]*$`)
	keyword   = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
)

// quoteKey uses escapes that YAML shares with Go, so that a key is the same after it has
// been made safe for a terminal.
func quoteKey(key string) string {
	if bareKey.MatchString(key) && !keyword.MatchString(key) {
		return key
	}
	return strings.ReplaceAll(strconv.QuoteToASCII(key), "#", `\x23`)
}

// parents returns the keys that lead to a line.
func (l Line) parents() []string {
	switch {
	case l.Tool != "" && l.Rule.Path != "":
		return []string{"tools", l.Tool, "args"}
	case l.Tool != "":
		return []string{"tools", l.Tool}
	case l.Rule.Path != "":
		return []string{"output"}
	}
	return nil
}

// YAML is written by hand, since no encoder comments a key out. A key with nothing
// under it but held lines is commented out too.
func (p Proposal) YAML() string {
	var out strings.Builder
	put := func(depth int, active bool, text string) {
		if !active {
			text = "# " + text
		}
		out.WriteString(strings.Repeat("  ", depth) + text + "\n")
	}
	var open []string
	for _, l := range p {
		keys := l.parents()
		for depth, key := range keys {
			under := func(other []string) bool { return len(other) > depth && slices.Equal(other[:depth+1], keys[:depth+1]) }
			if !under(open) {
				put(depth, slices.ContainsFunc(p, func(l Line) bool { return l.active() && under(l.parents()) }), quoteKey(key)+":")
			}
		}
		open = keys
		for _, comment := range []string{l.Evidence, l.Held} {
			if comment != "" {
				put(len(keys), false, plain.Line(comment))
			}
		}
		key, value := l.Setting()
		put(len(keys), l.active(), key+": "+value)
	}
	return out.String()
}
