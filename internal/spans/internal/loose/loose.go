// Package loose reads JSON whose writers disagree on names and on how often a value is
// encoded. It imports jsonx and limit.
package loose

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// First returns the first of the named members that is neither null nor "".
func First(o jsonx.Object, names ...string) jsontext.Value {
	for _, name := range names {
		if v := o.Get(name); !jsonx.Absent(v) && string(v) != `""` {
			return v
		}
	}
	return nil
}

// Word is First as text.
func Word(o jsonx.Object, names ...string) string { return jsonx.Text(First(o, names...)) }

// Object is First as an object, which may have been encoded as a string.
func Object(o jsonx.Object, names ...string) jsonx.Object {
	return jsonx.Members(Decode(First(o, names...)))
}

// List is First as a list, which may have been encoded as a string.
func List(o jsonx.Object, names ...string) []jsontext.Value {
	return jsonx.Elements(Decode(First(o, names...)))
}

// Count is First as a whole number, or 0.
func Count(o jsonx.Object, names ...string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(Word(o, names...), ".0"))
	return n
}

// Decode unwraps an object, list or string that was encoded as a string, however often.
func Decode(v jsontext.Value) jsontext.Value {
	for v.Kind() == jsontext.KindString {
		text := strings.TrimSpace(jsonx.String(v))
		if text == "" || !strings.Contains(`{["`, text[:1]) {
			break
		}
		inner, err := jsonx.Compact([]byte(text))
		if err != nil {
			break
		}
		v = inner
	}
	return v
}

// Empty reports whether v is missing, null, or a string, list or object with nothing in it.
func Empty(v jsontext.Value) bool {
	return jsonx.Absent(v) || len(v) == 2 && v.Kind() != jsontext.KindNumber
}

// Build makes an object of names and values in turn. Values are strings or JSON, and
// those that are "" or missing are left out.
func Build(pairs ...any) jsonx.Object {
	var o jsonx.Object
	for i := 0; i+1 < len(pairs); i += 2 {
		name, _ := pairs[i].(string)
		v, _ := pairs[i+1].(jsontext.Value)
		if s, ok := pairs[i+1].(string); ok && s != "" {
			v = jsonx.Quote(s)
		}
		if !jsonx.Absent(v) {
			o = append(o, jsonx.Member{Name: name, Value: v})
		}
	}
	return o
}

// Under returns the members whose names begin with prefix, without it.
func Under(o jsonx.Object, prefix string) (under jsonx.Object) {
	for _, m := range o {
		if rest, ok := strings.CutPrefix(m.Name, prefix); ok {
			under = append(under, jsonx.Member{Name: rest, Value: m.Value})
		}
	}
	return under
}
