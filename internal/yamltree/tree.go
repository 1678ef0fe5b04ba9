// Package yamltree reads YAML into nodes that keep their line, order and spelling, with
// aliases and merge keys resolved. It imports jsonx and limit.
//
// invopop/yaml turns numbers and booleans into JSON and into Go values. It is given no map
// or list, since that JSON is sent to models and compared as written: it would sort the
// keys, round big integers, read 1.10 as 1.1, add a time to a date and spoil !!binary.
package yamltree

import (
	"fmt"
	"regexp"
	"slices"

	yamlv3 "gopkg.in/yaml.v3"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
)

// A Kind is the sort of value that a Node holds.
type Kind int

// The kinds are those of JSON, and Binary, whose Text is base64 and which only a dump has.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
	Binary
)

// A Node is one value. Aliases share their anchor's Node.
type Node struct {
	Kind Kind
	Line int
	// Text is a scalar as it was written, without quotes.
	Text    string
	Items   []*Node
	Entries []Entry
	// size, bytes and depth measure the value with its aliases written out.
	size, bytes, depth int
}

func (b *builder) hold(n *Node, key string, child *Node) {
	// The sums stop just past their limits, so that they cannot overflow.
	n.size, n.bytes = min(n.size+child.size, b.maxValues+1), min(n.bytes+len(key)+child.bytes, b.maxBytes+1)
	n.depth = max(n.depth, child.depth+1)
}

// An Entry is a member of a map. Line is the key's.
type Entry struct {
	Key   string
	Line  int
	Value *Node
}

// A Problem is a fault in the document, as "cause; fix".
type Problem struct {
	Line    int
	Message string
}

type builder struct {
	// dump is set for text that a program wrote.
	dump                bool
	maxValues, maxBytes int
	// anchors holds nil for an anchor whose value is still being read.
	anchors  map[*yamlv3.Node]*Node
	problems []Problem
}

func (b *builder) fail(line int, format string, args ...any) {
	b.problems = append(b.problems, Problem{line, fmt.Sprintf(format, args...)})
}

func (b *builder) node(y *yamlv3.Node) *Node {
	n := &Node{Line: y.Line, Text: y.Value, size: 1, bytes: len(y.Value)}
	if y.Kind == yamlv3.AliasNode {
		target, seen := b.anchors[y.Alias]
		if !seen {
			return b.node(y.Alias)
		}
		if target == nil {
			b.fail(y.Line, "the alias *%s is inside its own anchor; write the value out", y.Value)
			return n
		}
		return target
	}
	if y.Anchor != "" {
		b.anchors[y] = nil
		defer func() { b.anchors[y] = n }()
	}
	switch tag := y.ShortTag(); {
	case y.Kind == yamlv3.MappingNode && (b.dump || tag == "!!map"):
		n.Kind, n.depth = Map, 1
		b.entries(n, y.Content)
	case y.Kind == yamlv3.SequenceNode && (b.dump || tag == "!!seq"):
		n.Kind, n.depth = List, 1
		for _, item := range y.Content {
			child := b.node(item)
			n.Items = append(n.Items, child)
			b.hold(n, "", child)
		}
	case tag == "!!null":
	case tag == "!!bool":
		n.Kind = Bool
	case b.dump:
		n.Kind = dumpedKind(y, tag)
	case tag == "!!int", tag == "!!float", y.Style == 0 && decimal.MatchString(y.Value):
		n.Kind = Number
	case tag == "!!str", tag == "!!timestamp", tag == "!!merge":
		n.Kind = String
	default:
		b.fail(y.Line, "the YAML tag %q is not supported; remove it, or put the value in quotes", tag)
		n.Kind = String
	}
	switch {
	case n.size > b.maxValues:
		b.fail(y.Line, "this holds over a million values once its aliases are written out; nest fewer aliases")
	case n.bytes > b.maxBytes:
		b.fail(y.Line, "%v", limit.TooLarge("with its aliases written out, this", int64(b.maxBytes), "use fewer aliases"))
	case n.depth > limit.Depth:
		b.fail(y.Line, "%v", jsonx.ErrTooDeep)
	default:
		return n
	}
	*n = Node{Line: y.Line}
	return n
}

// pythonNumber matches numbers as Python writes them. PyYAML leaves text such as 1e5 or 089
// unquoted, which the parser would take for numbers.
var pythonNumber = regexp.MustCompile(`^-?(?:(?:0|[1-9]\d*)(?:\.\d+(?:[eE][-+]\d+)?)?|\de[-+]\d\d+)$`)

func dumpedKind(y *yamlv3.Node, tag string) Kind {
	switch {
	case tag == "!!binary":
		return Binary
	case (tag == "!!int" || tag == "!!float" || y.Style == 0) && pythonNumber.MatchString(y.Value):
		return Number
	}
	return String
}

// entries keeps the file's order. A map's own keys win over merged ones, and an earlier
// merged map over a later one.
func (b *builder) entries(n *Node, content []*yamlv3.Node) {
	lines := make(map[string]int, len(content)/2)
	var merged []Entry
	mergeAt := 0
	for pair := range slices.Chunk(content, 2) {
		key, line := b.node(pair[0]), pair[0].Line
		if key.Kind == List || key.Kind == Map {
			b.fail(line, "a list or map stands where a key belongs; put text that holds { or [ in quotes")
			continue
		}
		value := b.node(pair[1])
		if first, repeated := lines[key.Text]; repeated {
			b.fail(line, "the key %q is repeated from line %d; keep one, or join them", key.Text, first)
			continue
		}
		lines[key.Text] = line
		b.hold(n, key.Text, value)
		if pair[0].ShortTag() == "!!merge" {
			merged, mergeAt = b.merged(value, line), len(n.Entries)
		} else {
			n.Entries = append(n.Entries, Entry{key.Text, line, value})
		}
	}
	merged = slices.DeleteFunc(merged, func(e Entry) bool {
		_, taken := lines[e.Key]
		lines[e.Key] = e.Line
		return taken
	})
	n.Entries = slices.Insert(n.Entries, mergeAt, merged...)
}

func (b *builder) merged(value *Node, line int) (entries []Entry) {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	for _, source := range sources {
		if source.Kind != Map {
			b.fail(line, "<< merges only maps; write <<: *name, where &name marks a map")
		}
		entries = append(entries, source.Entries...)
	}
	return entries
}
