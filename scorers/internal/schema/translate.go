package schema

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/scorers/internal/tree"
)

type object = map[string]any

// inPlace lists the keywords of a translated schema that apply others to the same value.
var inPlace = []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}

// A translator copies only keywords that it knows, so $id and $schema never reach the
// library. Its output accepts every value that the source does.
type translator struct {
	root        *tree.Node
	names       map[*tree.Node]string
	definitions object
	unchecked   []string
	// cautious leaves out not, if and the "only one" of oneOf, under which a skipped
	// keyword would reject a good value.
	cautious bool
}

func translate(root *tree.Node) (document object, unchecked []string, err error) {
	var t translator
	for _, cautious := range []bool{false, true} {
		t = translator{root: root, names: map[*tree.Node]string{}, definitions: object{}, cautious: cautious}
		document = object{"allOf": []any{t.define(root)}, "definitions": t.definitions}
		if t.unchecked == nil {
			break
		}
	}
	return document, t.unchecked, checkReferences(t.definitions)
}

func (t *translator) skip(format string, args ...any) {
	t.unchecked = append(t.unchecked, fmt.Sprintf(format, args...))
}

func (t *translator) schema(n *tree.Node) any {
	if allowed, ok := n.Value.(bool); ok {
		return allowed
	}
	in, ok := n.Value.(object)
	if !ok {
		t.skip("%s is not checked, because it is not a schema", n.Path())
		return object{}
	}
	if id, _ := in["$id"].(string); n != t.root && id != "" && id[0] != '#' && strings.Contains(n.JSON(), `"$ref"`) {
		t.skip("%s is not checked, because its $id changes what references mean", n.Path())
		return object{}
	}
	out := object{}
	for _, keyword := range slices.Sorted(maps.Keys(in)) {
		if !t.applicator(out, n, keyword) || !t.assertion(out, in, keyword) {
			t.skip("%s at %s is not checked", keyword, n.Path())
		}
	}
	if in["nullable"] == true {
		return object{"if": object{"type": "null"}, "else": out}
	}
	return out
}

func also(out object, schemas ...any) {
	all, _ := out["allOf"].([]any)
	out["allOf"] = append(all, schemas...)
}

func (t *translator) schemas(n *tree.Node) []any {
	all := []any{}
	for _, child := range n.Children() {
		all = append(all, t.schema(child))
	}
	return all
}

// applicator translates a keyword that holds schemas, and reports false if it cannot.
func (t *translator) applicator(out object, n *tree.Node, keyword string) bool {
	in, child := n.Value.(object), n.Child(keyword)
	list, isList := child.Value.([]any)
	switch keyword {
	case "$ref":
		// Draft 7 would ignore the keywords beside it.
		also(out, t.reference(child.Value))
	case "allOf", "anyOf", "oneOf":
		if len(list) == 0 {
			return false
		}
		if keyword == "oneOf" && t.cautious {
			t.skip("oneOf at %s is checked as anyOf", n.Path())
			keyword = "anyOf"
		}
		also(out, object{keyword: t.schemas(child)})
	case "not", "if", "then", "else":
		if t.cautious {
			return false
		}
		out[keyword] = t.schema(child)
	case "prefixItems":
		if isList {
			out["items"] = t.schemas(child)
		}
		return isList
	case "items":
		if in["prefixItems"] != nil {
			out["additionalItems"] = t.schema(child)
		} else if isList {
			out["items"] = t.schemas(child)
		} else {
			out["items"] = t.schema(child)
		}
	case "contains", "additionalItems", "additionalProperties", "propertyNames":
		if keyword == "contains" && fmt.Sprint(in["minContains"]) == "0" || keyword == "additionalProperties" && !patternsCompile(in) {
			return false
		}
		out[keyword] = t.schema(child)
	case "unevaluatedProperties", "unevaluatedItems":
		return t.unevaluated(out, n, keyword)
	case "properties", "patternProperties":
		members, ok := child.Value.(object)
		if !ok || keyword == "patternProperties" && !patternsCompile(in) {
			return false
		}
		translated := object{}
		for name := range members {
			translated[name] = t.schema(child.Child(name))
		}
		out[keyword] = translated
	case "dependencies", "dependentRequired", "dependentSchemas":
		return t.dependencies(out, child)
	case "$dynamicRef", "$recursiveRef", "minContains", "maxContains":
		return false
	}
	return true
}

// unevaluated is the same as "additional" in a schema that applies no others in place.
func (t *translator) unevaluated(out object, n *tree.Node, keyword string) bool {
	in := n.Value.(object)
	has := func(keywords ...string) bool {
		return slices.ContainsFunc(keywords, func(k string) bool { return in[k] != nil })
	}
	if has(inPlace...) || has("$ref", "$dynamicRef", "$recursiveRef", "dependentSchemas", "dependencies", "contains") || !patternsCompile(in) {
		return false
	}
	as := "additionalProperties"
	if keyword == "unevaluatedItems" {
		as = "items"
		if _, tuple := out["items"].([]any); tuple {
			as = "additionalItems"
		}
	}
	if out[as] == nil {
		out[as] = t.schema(n.Child(keyword))
	}
	return true
}

func (t *translator) dependencies(out object, n *tree.Node) bool {
	members, ok := n.Value.(object)
	for name, value := range members {
		var then any = object{"required": value}
		if _, isList := value.([]any); !isList {
			then = t.schema(n.Child(name))
		}
		also(out, object{"if": object{"type": "object", "required": []any{name}}, "then": then})
	}
	return ok
}

func patternsCompile(in object) bool {
	patterns, _ := in["patternProperties"].(object)
	for pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			return false
		}
	}
	return true
}
