package loose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
)

// Nest returns the value that was flattened into name.0.role, name.0.content and so
// on, or else the member of that very name.
func Nest(o jsonx.Object, name string) jsontext.Value {
	flat := Under(o, name+".")
	if flat == nil {
		return First(o, name)
	}
	var heads []string
	groups, numbered := map[string]jsonx.Object{}, false
	for _, m := range flat {
		head, _, _ := strings.Cut(m.Name, ".")
		if strings.Count(m.Name, ".") > limit.Depth { // no path, but a name with dots
			head = m.Name
		}
		if groups[head] == nil {
			heads = append(heads, head)
			numbered = numbered || index(head) >= 0
		}
		groups[head] = append(groups[head], m)
	}
	if !numbered {
		// Attributes come in any order, and one trace must always give the same bytes.
		slices.Sort(heads)
		nested := make(jsonx.Object, len(heads))
		for i, head := range heads {
			nested[i] = (jsonx.Member{Name: head, Value: Nest(groups[head], head)})
			if nested[i].Value == nil {
				nested[i].Value = jsonx.Quote("")
			}
		}
		return nested.Value()
	}
	slices.SortFunc(heads, func(a, b string) int { return index(a) - index(b) })
	var list []jsontext.Value
	for _, head := range heads {
		if v := Nest(groups[head], head); v != nil && index(head) >= 0 {
			list = append(list, v)
		}
	}
	return jsonx.Array(list)
}

func index(s string) int {
	if n, err := strconv.Atoi(s); err == nil {
		return n
	}
	return -1
}
