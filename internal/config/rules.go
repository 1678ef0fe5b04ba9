package config

import (
	"math/big"
	"reflect"
	"regexp"
	"strings"

	"github.com/theory/jsonpath"

	"github.com/goldtape/goldtape/internal/yamltree"
)

var toolKeys = newSection("tools.NAME", section[Tool]{
	"effect": func(v value, t *Tool) { t.Effect = v.choice("read", "write") },
	"was":    func(v value, t *Tool) { t.Was = v.text("the tool's name in older traces") },
	"args":   func(v value, t *Tool) { t.Args = readRules(v) },
	"live":   readLive,
	"stubs":  readStubs,
})

func readTools(v value) (tools []Tool) {
	renamed := map[string]value{}
	for _, entry := range v.entries() {
		if entry.isScalar() {
			entry.want("a map, such as {effect: read}")
			continue
		}
		tool := Tool{Name: entry.glob(), Origin: entry.origin()}
		toolKeys.read(entry, &tool)
		tools = append(tools, tool)
		if tool.Was == "" {
			continue
		}
		was, _ := entry.get("was")
		switch first, taken := renamed[tool.Was]; {
		case isGlob(tool.Name) || isGlob(tool.Was):
			was.fail("renames one tool, so neither name can be a glob; write both names out")
		case tool.Was == tool.Name:
			was.fail("is the tool's own name; write its name in older traces, or remove the key")
		case taken:
			was.fail("conflicts with %s (%s), since both are %q; keep one", first.place, first.origin(), tool.Was)
		default:
			renamed[tool.Was] = was
		}
	}
	return tools
}

func readRules(v value) (rules []Rule) {
	byPath := map[string]Rule{}
	for _, entry := range v.entries() {
		rule := readRule(entry)
		rule.Path, rule.Origin = entry.key, entry.origin()
		path, err := jsonpath.Parse(entry.key)
		if err != nil {
			v.file.fail(entry.line, "%q is not a JSONPath (%s); %s", entry.key, strings.TrimPrefix(err.Error(), "jsonpath: "), suggestPath(entry.key))
			continue
		}
		first, seen := byPath[path.String()]
		if !seen {
			byPath[path.String()], rules = rule, append(rules, rule)
			continue
		}
		rule.Path, rule.Origin = first.Path, first.Origin
		if !reflect.DeepEqual(rule, first) {
			v.file.fail(entry.line, "the rule for %s conflicts with the one for %s (%s), which is the same path; keep one", entry.key, first.Path, first.Origin)
		}
	}
	return rules
}

func suggestPath(text string) string {
	name := strings.TrimLeft(text, "$.")
	guesses := []string{"$." + name, "$" + name}
	if !strings.ContainsAny(name, "[].") {
		guesses = append(guesses, "$['"+name+"']")
	}
	for _, guess := range guesses {
		if _, err := jsonpath.Parse(guess); err == nil {
			return "did you mean " + guess + "?"
		}
	}
	return "write one such as $.amount or $.items[*].price"
}

// Each key of a rule sets the rule's kind, so that readRule can tell when two disagree.
var ruleKeys = newSection("a JSONPath in args or output", extended(textRuleKeys(), section[Rule]{
	"abs": func(v value, r *Rule) { r.Kind, r.Abs = "number", v.bound(false) },
	"rel": func(v value, r *Rule) { r.Kind, r.Rel = "number", v.bound(true) },
	"within": func(v value, r *Rule) {
		r.Kind, r.Within = "time", v.duration("", "a time above zero with its unit, such as 30s, 5m or 2d")
	},
	"regex": func(v value, r *Rule) { r.Kind, r.Pattern = "regex", v.pattern() },
	"text":  func(v value, r *Rule) { r.Kind, r.Text.Scorer = "text", v.scorer() },
}))

func textRuleKeys() section[Rule] {
	keys := section[Rule]{}
	for key, read := range textOptions {
		keys[key] = func(v value, r *Rule) {
			r.Kind = "text"
			read(v, &r.Text)
		}
	}
	return keys
}

func readRule(v value) (r Rule) {
	switch {
	case v.Kind == yamltree.String:
		return namedRule(v, Text{Scorer: v.choice("exact", "strict", "ignore", "unordered", "tolerance", "semantic", "judge", "exec")})
	case len(v.Entries) == 0:
		v.want("a rule, such as ignore or {abs: 0.01}")
		return r
	}
	var last value
	for _, entry := range v.entries() {
		kind := r.Kind
		if !ruleKeys.readKey(v, entry, &r) {
			continue
		}
		if kind != "" && kind != r.Kind {
			entry.fail("conflicts with %s (%s), since a rule is of one kind; keep one", last.key, last.origin())
		}
		last = entry
	}
	if r.Kind != "text" {
		return r
	}
	if _, named := v.get("text"); !named {
		r.Text.Scorer = defaultScorer
	}
	return namedRule(v, r.Text)
}

func namedRule(v value, t Text) Rule {
	checkText(v, t)
	switch t.Scorer {
	case "strict":
		return Rule{Kind: "exact"}
	case "tolerance", "semantic", "judge", "exec":
		return Rule{Kind: "text", Text: t}
	}
	return Rule{Kind: t.Scorer}
}

// unsigned limits the exponent, because a bound is written out in full.
var unsigned = regexp.MustCompile(`^\d*\.?\d+([eE][-+]?\d{1,3})?$`)

// bound returns a plain decimal with no exponent and no trailing zeros.
func (v value) bound(allowPercent bool) string {
	text, _ := v.Literal()
	scale := big.NewRat(1, 1)
	if percent, ok := strings.CutSuffix(v.Text, "%"); ok && allowPercent {
		text, scale = strings.TrimSpace(percent), big.NewRat(1, 100)
	}
	if unsigned.MatchString(text) {
		x, _ := new(big.Rat).SetString(text)
		digits, _ := x.Mul(x, scale).FloatPrec()
		return x.FloatString(digits)
	}
	if allowPercent {
		v.want("a share that is 0 or more, such as 0.05 or 5%")
	} else {
		v.want("a number that is 0 or more, such as 0.01")
	}
	return ""
}
