package yamltree

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strings"

	yamlv3 "gopkg.in/yaml.v3"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
)

// Parse reads UTF-8 text that holds one document. The root is nil only if the syntax is
// broken or the text too long; after other problems the rest can still be checked.
func Parse(text []byte) (*Node, []Problem) {
	if len(text) > limit.YAML {
		return nil, []Problem{{1, limit.TooLarge("the YAML", limit.YAML, "see that it is the right file, and keep data that large in JSON").Error()}}
	}
	documents, err := documents(text)
	if err != nil {
		return nil, []Problem{syntaxProblem(text, err)}
	}
	b := builder{maxValues: limit.Values, maxBytes: limit.YAML, anchors: map[*yamlv3.Node]*Node{}}
	root := &Node{Line: 1}
	for _, document := range documents {
		switch n := b.node(document.Content[0]); {
		case n.Kind == Null: // a stray "---" hides nothing
		case root.Kind == Null:
			root = n
		default:
			b.fail(document.Line, "a second YAML document starts here; remove the --- line and keep one document")
		}
	}
	return root, b.problems
}

// ParseDump reads the documents that a program wrote, such as a test recorder. They may be
// as large as any file, and have any tag.
func ParseDump(text []byte) (roots []*Node, problems []Problem) {
	documents, err := documents(text)
	if err != nil {
		return nil, []Problem{syntaxProblem(text, err)}
	}
	room := min(20*len(text)+limit.Values, 2*limit.File)
	for _, document := range documents {
		b := builder{dump: true, maxValues: room, maxBytes: room, anchors: map[*yamlv3.Node]*Node{}}
		root := b.node(document.Content[0])
		if len(b.problems) > 0 {
			return nil, b.problems
		}
		roots, room = append(roots, root), room-max(root.size, root.bytes)
	}
	return roots, nil
}

func documents(text []byte) (all []*yamlv3.Node, err error) {
	decoder := yamlv3.NewDecoder(bytes.NewReader(text))
	for {
		var document yamlv3.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, &document)
	}
}

var (
	errorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	tabIndent   = regexp.MustCompile(`^[ -]*\t`)
)

// syntaxProblem finds the line as the shortest start of the text that fails in the same
// way. The parser's own number is missing for some faults, and for others is where the
// enclosing block began.
func syntaxProblem(text []byte, err error) Problem {
	lines := bytes.SplitAfter(text, []byte("\n"))
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, again := documents(bytes.Join(lines[:i+1], nil))
		return again != nil && again.Error() == err.Error()
	})
	cause := errorPrefix.ReplaceAllString(err.Error(), "")
	fix := "check the indentation, and put text that holds any of : # { [ in quotes"
	switch has := func(s string) bool { return strings.Contains(cause, s) }; {
	case has("exceeded max depth"):
		return Problem{at + 1, jsonx.ErrTooDeep.Error()}
	case tabIndent.Match(lines[at]):
		cause, fix = "the line is indented with a tab", "use spaces"
	case bytes.Contains(lines[at], []byte(":\u00a0")), at > 0 && bytes.Contains(lines[at-1], []byte(":\u00a0")):
		cause, fix = "a no-break space follows a colon, on this line or the one before", "type a plain space there"
	case has("unknown anchor"), has("alphabetic or numeric"):
		fix = `put a glob that starts with * in quotes, as "*_id", or define the anchor above its alias`
	case has("UTF-8"), has("control characters"):
		fix = "save the file as UTF-8 text"
	case has("escape"), has("hexdecimal"):
		fix = "put text that holds a backslash in single quotes"
	case has("end of stream"):
		fix = "close the quotes"
	case has("expected ','"):
		fix = "close the bracket, and inside brackets put text that holds any of , [ ] { } in quotes"
	}
	return Problem{at + 1, cause + "; " + fix}
}
