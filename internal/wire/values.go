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
