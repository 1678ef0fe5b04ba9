package cassette

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
)

var yamlProblem = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func yamlEntries(content []byte) (entries []entry, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	w := jsonWriter{room: min(20*len(content)+1<<20, 2*limit.File)}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			parts := yamlProblem.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1])
			return nil, errorAt(cmp.Or(line, 1), "bad YAML: %s; mend the cassette or record it again", parts[2])
		}
		for top := document.Content[0].Content; len(top) >= 2; top = top[2:] {
			list := top[1]
			if top[0].Value != "interactions" || list.Tag == "!!null" {
				continue
			}
			if list.Kind != yaml.SequenceNode {
				return nil, errorAt(list.Line, `"interactions" must be a list of requests and their responses`)
			}
			for _, node := range list.Content {
				w.room, w.out = w.room-len(w.out), nil
				if !w.write(node, 0) {
					return nil, errorAt(node.Line, "the interaction nests past the limit of %d levels, or its aliases refer to themselves or grow too large; write it flatter, and without them", limit.Depth)
				}
				entries = append(entries, entry{node.Line, w.out})
			}
		}
	}
}

// A jsonWriter writes YAML nodes as JSON, with members in order and numbers as spelled.
type jsonWriter struct {
	out []byte
	// room bounds what aliases may expand to.
	room int
}

func (w *jsonWriter) write(n *yaml.Node, depth int) bool {
	if len(w.out) > w.room || depth > limit.Depth {
		return false
	}
	switch n.Kind {
	case yaml.AliasNode:
		return w.write(n.Alias, depth+1)
	case yaml.ScalarNode:
		w.out = append(w.out, scalarJSON(n)...)
		return true
	}
	isMap, brackets := n.Kind == yaml.MappingNode, "[]"
	if isMap {
		brackets = "{}"
	}
	w.out = append(w.out, brackets[0])
	for i, child := range n.Content {
		isKey := isMap && i%2 == 0
		if i > 0 && (isKey || !isMap) {
			w.out = append(w.out, ',')
		}
		if isKey {
			w.out = append(append(w.out, jsonx.Quote(cmp.Or(child.Alias, child).Value)...), ':')
		} else if !w.write(child, depth+1) {
			return false
		}
	}
	w.out = append(w.out, brackets[1])
	return true
}

// number matches numbers as Python writes them. PyYAML leaves text such as 1e5 or 089
// unquoted, which the YAML library would take for numbers.
var number = regexp.MustCompile(`^-?(?:(?:0|[1-9]\d*)(?:\.\d+(?:[eE][-+]\d+)?)?|\de[-+]\d\d+)$`)

func scalarJSON(n *yaml.Node) []byte {
	switch isNumber := n.Tag == "!!int" || n.Tag == "!!float"; {
	case n.Tag == "!!binary":
		return jsonx.Object{{Name: base64Member, Value: jsonx.Quote(n.Value)}}.Value()
	case n.Tag == "!!null":
		return []byte("null")
	case n.Tag == "!!bool" && (strings.EqualFold(n.Value, "true") || strings.EqualFold(n.Value, "false")):
		return []byte(strings.ToLower(n.Value))
	case (isNumber || n.Style == 0) && number.MatchString(n.Value):
		return []byte(n.Value)
	}
	return jsonx.Quote(n.Value)
}
