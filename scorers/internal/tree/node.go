// Package tree compares two JSON values under rules. It imports jsonx and assign.
package tree

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// A Node is a JSON value with its place in a document and its rule. A nil Node is a
// value that is absent.
type Node struct {
	// Value is as encoding/json decodes it, with each number a canonical json.Number.
	Value any

	parent   *Node
	name     string
	index    int
	members  map[string]*Node
	elements []*Node

	rule *Rule
	// refined is set if a node below this one has a rule.
	refined bool
}

// invalid is the Value of a text that is not JSON.
type invalid string

// Parse reads a document. Text that is not JSON gives a node that equals only the same text.
func Parse(text string) *Node {
	root := new(Node)
	if jsonx.Unmarshal([]byte(text), root) != nil {
		return &Node{Value: invalid(text)}
	}
	return root
}

// UnmarshalJSONFrom lets Parse borrow the JSON library's pooled decoder.
func (n *Node) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	token, err := in.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case jsontext.KindBeginObject:
		return n.readObject(in)
	case jsontext.KindBeginArray:
		return n.readList(in)
	case jsontext.KindString:
		n.Value = token.String()
	case jsontext.KindNumber:
		n.Value = json.Number(jsonx.Number(token.String()))
	case jsontext.KindTrue, jsontext.KindFalse:
		n.Value = token.Bool()
	}
	return nil
}

func (n *Node) readObject(in *jsontext.Decoder) error {
	values := map[string]any{}
	n.Value, n.members = values, map[string]*Node{}
	for in.PeekKind() != jsontext.KindEndObject {
		token, err := in.ReadToken()
		if err != nil {
			return err
		}
		child := &Node{parent: n, name: token.String()}
		if err := child.UnmarshalJSONFrom(in); err != nil {
			return err
		}
		n.members[child.name], values[child.name] = child, child.Value
	}
	_, err := in.ReadToken()
	return err
}

func (n *Node) readList(in *jsontext.Decoder) error {
	values := []any{}
	n.elements = []*Node{}
	for in.PeekKind() != jsontext.KindEndArray {
		child := &Node{parent: n, index: len(values)}
		if err := child.UnmarshalJSONFrom(in); err != nil {
			return err
		}
		n.elements, values = append(n.elements, child), append(values, child.Value)
	}
	n.Value = values
	_, err := in.ReadToken()
	return err
}

// Valid reports whether the text was JSON.
func (n *Node) Valid() bool {
	_, bad := n.Value.(invalid)
	return !bad
}

// Container reports whether n is an object or a list.
func (n *Node) Container() bool { return n.isObject() || n.isList() }

func (n *Node) isObject() bool { return n != nil && n.members != nil }
func (n *Node) isList() bool   { return n != nil && n.elements != nil }

// Child returns an object's member, a list's element by its index in digits, or nil.
func (n *Node) Child(name string) *Node {
	if n.isObject() {
		return n.members[name]
	}
	if n.isList() {
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(n.elements) {
			return n.elements[i]
		}
	}
	return nil
}

// Children returns a list's elements, or an object's members sorted by name.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	if n.isObject() {
		return slices.SortedFunc(maps.Values(n.members), func(a, b *Node) int { return strings.Compare(a.name, b.name) })
	}
	return n.elements
}

// JSON returns the canonical text of n: "" if it is absent, and a string if it was not JSON.
func (n *Node) JSON() string {
	if n == nil || n.Value == invalid("") {
		return ""
	}
	return string(n.appendJSON(nil))
}

func (n *Node) appendJSON(out []byte) []byte {
	if number, ok := n.Value.(json.Number); ok {
		return append(out, number...)
	}
	if !n.Container() {
		return append(out, jsonx.Marshal(n.Value)...)
	}
	brackets := "[]"
	if n.isObject() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.Children() {
		if i > 0 {
			out = append(out, ',')
		}
		if n.isObject() {
			out = append(append(out, jsonx.Quote(child.name)...), ':')
		}
		out = child.appendJSON(out)
	}
	return append(out, brackets[1])
}

var shorthand = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// Path returns a JSONPath that selects n, fit to paste into a rule.
func (n *Node) Path() string {
	switch {
	case n.parent == nil:
		return "$"
	case n.parent.isList():
		return n.parent.Path() + "[" + strconv.Itoa(n.index) + "]"
	default:
		return n.parent.MemberPath(n.name)
	}
}

// MemberPath returns the path of a member of n, which need not exist.
func (n *Node) MemberPath(name string) string {
	if shorthand.MatchString(name) {
		return n.Path() + "." + name
	}
	return n.Path() + "[" + string(jsonx.Quote(name)) + "]"
}

func (n *Node) kind() string {
	switch n.Value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		return "a string"
	case json.Number:
		return "a number"
	case bool:
		return "a boolean"
	case invalid:
		return "text that is not valid JSON"
	default:
		return "null"
	}
}
