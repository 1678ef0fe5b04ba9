package wire

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

var (
	null        = jsontext.Value("null")
	emptyObject = jsontext.Value("{}")
	emptyList   = jsontext.Value("[]")
)

// object builds an object from pairs of name and value. A nil jsontext.Value is left out.
func object(pairs ...any) jsonx.Object {
	members := make(jsonx.Object, 0, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		var value jsontext.Value
		switch v := pair[1].(type) {
		case jsontext.Value:
			value = v
		case jsonx.Object:
			value = v.Value()
		case []jsontext.Value:
			value = jsonx.Array(v)
		case string:
			value = jsonx.Quote(v)
		default:
			value = jsonx.Marshal(v)
		}
		if name, _ := pair[0].(string); value != nil {
			members = append(members, member(name, value))
		}
	}
	return members
}

func member(name string, value jsontext.Value) jsonx.Member {
	return jsonx.Member{Name: name, Value: value}
}

// withMember sets a member, or removes it if the value is missing or null.
func withMember(o jsonx.Object, name string, value jsontext.Value) jsonx.Object {
	if jsonx.Absent(value) {
		return o.Without(name)
	}
	return o.With(name, value)
}

// overlay lays members over o. One that says nothing does not replace one that is there.
func overlay(o, members jsonx.Object) jsonx.Object {
	o = slices.Clone(o)
	for _, m := range members {
		if i := slices.IndexFunc(o, func(old jsonx.Member) bool { return old.Name == m.Name }); i < 0 {
			o = append(o, m)
		} else if !blank(m.Value) {
			o[i] = m
		}
	}
	return o
}

func blank(v jsontext.Value) bool {
	return jsonx.Absent(v) || string(v) == `""` || string(v) == "{}" || string(v) == "[]"
}

// present returns the first value that is neither missing nor null, or nil.
func present(values ...jsontext.Value) jsontext.Value {
	for _, v := range values {
		if !jsonx.Absent(v) {
			return v
		}
	}
	return nil
}

func quoteOrNil(s string) jsontext.Value {
	if s == "" {
		return nil
	}
	return jsonx.Quote(s)
}

func arrayOrNil(elements []jsontext.Value) jsontext.Value {
	if len(elements) == 0 {
		return nil
	}
	return jsonx.Array(elements)
}

// list reads a lone object as a list of one.
func list(v jsontext.Value) []jsontext.Value {
	if v.Kind() == jsontext.KindBeginObject {
		return []jsontext.Value{v}
	}
	return jsonx.Elements(v)
}

// first returns the members of the first value, if there is one.
func first(values []jsontext.Value) jsonx.Object {
	if len(values) == 0 {
		return nil
	}
	return jsonx.Members(values[0])
}

// count reads a whole number, and anything else as zero.
func count(v jsontext.Value) int {
	n, _ := strconv.Atoi(string(v))
	return n
}

// eachElement edits the elements of a list, or a lone value. A missing value stays missing.
func eachElement(v jsontext.Value, edit func(jsontext.Value) jsontext.Value) jsontext.Value {
	if v.Kind() != jsontext.KindBeginArray {
		return edit(v)
	}
	elements := jsonx.Elements(v)
	for i, e := range elements {
		elements[i] = edit(e)
	}
	return jsonx.Array(elements)
}
