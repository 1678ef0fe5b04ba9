package config

import (
	"fmt"
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/internal/config/internal/tree"
)

var agentKeys = newSection("agent", section[Agent]{
	"command": func(v value, a *Agent) { a.Command = v.command("[python3, agent.py]") },
	"env":     readEnv,
	"timeout": func(v value, a *Agent) { a.Timeout = v.timeout() },
})

// items quotes nothing back, since a list of variables or keys may hold a secret by mistake.
func (v value) items(example string) []value {
	if v.Kind != tree.List && v.Kind != tree.Null {
		v.fail("is not a list; write one such as %s", example)
	}
	items := make([]value, len(v.Items))
	for i, item := range v.Items {
		items[i] = value{item, v.file, "", fmt.Sprintf("item %d of %s", i+1, v.place), item.Line}
	}
	return items
}

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

func (v value) command(example string) (command []string) {
	if words := strings.Fields(v.Text); v.isScalar() && len(words) > 0 {
		if slices.ContainsFunc(words, func(word string) bool { return !plainWord.MatchString(word) }) {
			words = []string{"sh", "-c", strconv.Quote(v.Text)}
		}
		v.fail("is one string, but no shell splits it; write a list: [%s]", strings.Join(words, ", "))
		return nil
	}
	if len(v.Items) == 0 {
		v.want("a list such as " + example)
		return nil
	}
	for i, item := range v.items(example) {
		if !item.isScalar() || i == 0 && item.Text == "" {
			item.want("a program or one argument, in quotes")
		}
		command = append(command, item.Text)
	}
	return command
}

func readEnv(v value, a *Agent) {
	for _, item := range v.items("[DATABASE_URL, SHOP_*]") {
		if _, err := path.Match(item.Text, ""); err != nil || !item.isScalar() || item.Text == "" || strings.ContainsAny(item.Text, "=$ ") {
			item.fail("is not a variable's name or a glob; write the name alone, and set its value in the environment")
		}
		a.Env = append(a.Env, item.Text)
	}
}

var patternName = regexp.MustCompile(`^[\w-]+$`)

// readPatterns names the items of a list by their place, as "mask-1".
func readPatterns(v value, noun string) (patterns []Pattern) {
	var entries []value
	switch v.Kind {
	case tree.List:
		entries = v.items("")
		for i := range entries {
			entries[i].key = fmt.Sprintf("%s-%d", noun, i+1)
		}
	case tree.Map, tree.Null:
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

var signatureKeys = newSection("signatures", section[Signatures]{
	"keys":       readPublicKeys,
	"secret_env": func(v value, s *Signatures) { s.SecretEnv = v.variable("GOLDTAPE_SIGNING_SECRET") },
})

var publicKey = regexp.MustCompile(`^ed25519:[0-9a-f]{64}$`)

func readPublicKeys(v value, s *Signatures) {
	if len(v.Items) == 0 && (v.Kind == tree.List || v.Kind == tree.Null) {
		v.fail("is empty, which would require no signature; list a public key, or remove the line")
	}
	for _, item := range v.items(`["ed25519:…"]`) {
		if !publicKey.MatchString(item.Text) {
			item.fail("is not a public key; write the line that `goldtape sign --new-key FILE` printed, ed25519: and 64 hex digits, and never the file's content")
		}
		s.Keys = append(s.Keys, item.Text)
	}
}
