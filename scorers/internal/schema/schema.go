// Package schema checks JSON against the schemas that users' programs send. Each is
// first rewritten to the part of draft 7 that gojsonschema handles soundly, and what
// that leaves out is named. It imports corpus, tree and bounds.
package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xeipuuv/gojsonschema"

	"github.com/goldtape/goldtape/scorers/internal/bounds"
	"github.com/goldtape/goldtape/scorers/internal/tree"
)

// A Schema is safe for concurrent use.
type Schema struct {
	// compiled is nil if nothing can be checked.
	compiled  *gojsonschema.Schema
	unchecked []string
}

// A Fault is a value that breaks a schema.
type Fault struct{ Path, Value, Reason string }

func compile(source string) *Schema {
	document, unchecked, err := translate(tree.Parse(source))
	s := &Schema{unchecked: unchecked}
	if err == nil {
		loader := gojsonschema.NewSchemaLoader()
		loader.AutoDetect, loader.Draft = false, gojsonschema.Draft7
		s.compiled, err = loader.Compile(offline{gojsonschema.NewRawLoader(document)})
	}
	if err != nil {
		return &Schema{unchecked: []string{"nothing is checked, because " + err.Error()}}
	}
	return s
}

// offline is a loader that loads no other document. Translation leaves no reference
// to one, so this is a second lock.
type offline struct{ gojsonschema.JSONLoader }

func (offline) LoaderFactory() gojsonschema.JSONLoaderFactory { return refusal{} }

type refusal struct{ gojsonschema.JSONLoader }

func (r refusal) New(string) gojsonschema.JSONLoader { return r }
func (refusal) LoadJSON() (any, error)               { return nil, errors.New("it refers to another document") }

// Validate returns a document's faults, sorted, and what could not be checked.
func (s *Schema) Validate(document *tree.Node) (faults []Fault, unchecked []string) {
	if !document.Valid() {
		return []Fault{{"$", document.JSON(), "it is not valid JSON"}}, s.unchecked
	}
	if s.compiled == nil {
		return nil, s.unchecked
	}
	if !computable(document.Value) {
		return nil, append(slices.Clip(s.unchecked), "a value is not checked, because it holds a number too long to compute with")
	}
	result, err := s.compiled.Validate(gojsonschema.NewRawLoader(document.Value))
	if err != nil {
		return nil, append(slices.Clip(s.unchecked), "a value is not checked, because "+err.Error())
	}
	for _, e := range result.Errors() {
		if f, ok := faultOf(document, e); ok {
			faults = append(faults, f)
		}
	}
	slices.SortFunc(faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason)) })
	return slices.Compact(faults), s.unchecked
}

// computable is false for a value with a number such as 1e999999999, on which the
// library panics or fills memory.
func computable(value any) bool {
	switch value := value.(type) {
	case json.Number:
		return len(value) < 100 && !strings.ContainsAny(string(value), "eE") || bounds.Decimal(string(value)) != nil
	case []any:
		return !slices.ContainsFunc(value, func(v any) bool { return !computable(v) })
	case map[string]any:
		for _, v := range value {
			if !computable(v) {
				return false
			}
		}
	}
	return true
}

func faultOf(document *tree.Node, e gojsonschema.ResultError) (Fault, bool) {
	const separator = "\x00"
	node := document
	for _, name := range strings.Split(e.Context().String(separator), separator)[1:] {
		node = cmp.Or(node.Child(name), node)
	}
	property := fmt.Sprint(e.Details()["property"])
	switch e.Type() {
	case "number_all_of", "condition_then", "condition_else":
		// These only repeat that the faults inside them exist.
		return Fault{}, false
	case "required":
		return Fault{node.MemberPath(property), "", "it is required, and missing"}, true
	case "additional_property_not_allowed":
		return Fault{node.MemberPath(property), node.Child(property).JSON(), "the schema allows no such field"}, true
	case "unique":
		// The library compares through float64, which makes two long ids equal.
		seen := map[string]bool{}
		for _, element := range node.Children() {
			seen[element.JSON()] = true
		}
		return Fault{node.Path(), node.JSON(), "the list repeats an element"}, len(seen) < len(node.Children())
	}
	reason := strings.TrimPrefix(e.Description(), e.Field()+" ")
	return Fault{node.Path(), node.JSON(), strings.ToLower(reason[:1]) + reason[1:]}, true
}
