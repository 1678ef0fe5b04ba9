package schema

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/scorers/internal/tree"
)

const definitionsAt = "#/definitions/"

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// reference returns a schema that stands for a $ref. Each target becomes a numbered
// definition, so the library never sees a name or address that the user wrote.
func (t *translator) reference(value any) object {
	ref, _ := value.(string)
	target := t.resolve(ref)
	if target == nil {
		t.skip("$ref %q is not followed, because it is not a path within the schema", ref)
		return object{}
	}
	return t.define(target)
}

func (t *translator) define(target *tree.Node) object {
	name, known := t.names[target]
	if !known {
		name = strconv.Itoa(len(t.names))
		t.names[target] = name
		t.definitions[name] = t.schema(target)
	}
	return object{"$ref": definitionsAt + name}
}

func (t *translator) resolve(ref string) *tree.Node {
	document, fragment, _ := strings.Cut(ref, "#")
	if id := t.root.Child("$id"); ref == "" || document != "" && (id == nil || id.Value != any(document)) {
		return nil
	}
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	names := strings.Split(fragment, "/")
	if names[0] != "" {
		return nil
	}
	node := t.root
	for _, name := range names[1:] {
		node = node.Child(pointerEscapes.Replace(name))
	}
	return node
}

// maxWork bounds how many schemas may apply to one value: thirty definitions that
// each use the next twice would otherwise make it a billion.
const maxWork = 10_000

// checkReferences rejects references that come back to a schema without going into a
// value, on which the library overflows its stack.
func checkReferences(definitions object) error {
	w := walk{definitions, map[string]int{}}
	loops, vast := false, false
	for name := range definitions {
		work := w.work(object{"$ref": definitionsAt + name})
		loops, vast = loops || work == endless, vast || work > maxWork
	}
	switch {
	case loops:
		return errors.New("its references form a cycle")
	case vast:
		return errors.New("its references expand to too many schemas")
	}
	return nil
}

const endless = -1

type walk struct {
	definitions object
	known       map[string]int
}

// work counts the schemas that a translated one applies to the same value.
func (w walk) work(schema any) int {
	s, _ := schema.(object)
	if ref, ok := s["$ref"].(string); ok {
		if _, seen := w.known[ref]; !seen {
			w.known[ref] = endless
			w.known[ref] = w.work(w.definitions[strings.TrimPrefix(ref, definitionsAt)])
		}
		return w.known[ref]
	}
	total := 1
	for _, keyword := range inPlace {
		var inner []any
		switch value := s[keyword].(type) {
		case []any:
			inner = value
		case object:
			inner = []any{value}
		}
		for _, schema := range inner {
			work := w.work(schema)
			if work == endless {
				return endless
			}
			total = min(total+work, maxWork+1)
		}
	}
	return total
}
