package translate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// fields is a JSON object whose members are used up as they are read, so that whatever
// no reader knew can be reported.
type fields struct {
	members jsonx.Object
	inner   map[string]*fields
	// camel is for Gemini, which takes each name in snake case too.
	camel bool
}

func open(v jsontext.Value) *fields {
	return &fields{members: jsonx.Members(v), inner: map[string]*fields{}}
}

func openCamel(v jsontext.Value) *fields {
	o := open(v)
	o.camel = true
	for i, m := range o.members {
		o.members[i].Name = wire.CamelCase(m.Name)
	}
	return o
}

func (o *fields) has(name string) bool { return !jsonx.Absent(o.members.Get(name)) }

// take removes and returns the member at a dotted path. Null gives nil.
func (o *fields) take(name string) jsontext.Value {
	if outer, rest, nested := strings.Cut(name, "."); nested {
		return o.object(outer).take(rest)
	}
	v := o.members.Get(name)
	o.members = o.members.Without(name)
	if jsonx.Absent(v) {
		return nil
	}
	return v
}

func (o *fields) text(name string) string { return jsonx.String(o.take(name)) }

func (o *fields) flag(name string) bool { return o.take(name).Kind() == jsontext.KindTrue }

func (o *fields) list(name string) []jsontext.Value { return jsonx.Elements(o.take(name)) }

// skip uses up members that mean nothing to a model.
func (o *fields) skip(names ...string) { o.members = o.members.Without(names...) }

// object returns a member's own fields, whose unread rest is reported with o's.
func (o *fields) object(name string) *fields {
	if o.inner[name] == nil {
		var v jsontext.Value
		if o.members.Get(name).Kind() == jsontext.KindBeginObject {
			v = o.take(name)
		}
		if o.camel {
			o.inner[name] = openCamel(v)
		} else {
			o.inner[name] = open(v)
		}
	}
	return o.inner[name]
}

// unread returns the paths of the members that are left and say something.
func (o *fields) unread() []string {
	var paths []string
	for _, m := range o.members {
		if !slices.Contains([]string{`null`, `""`, `[]`, `{}`}, string(m.Value)) {
			paths = append(paths, m.Name)
		}
	}
	for name, inner := range o.inner {
		for _, p := range inner.unread() {
			paths = append(paths, name+"."+p)
		}
	}
	return paths
}

// familiar has plainer words for some of the members that no other API can take.
var familiar = map[string]string{
	"content field cache_control":           lostCache,
	"content field prompt_cache_breakpoint": lostCache,
	"message field cache_control":           lostCache,
	"tool field cache_control":              lostCache,
	"parameter cache_control":               lostCache,
	"content field thoughtSignature":        lostReasoning,
	"message field reasoning":               lostReasoning,
	"message field reasoning_content":       lostReasoning,
	"message field reasoning_details":       lostReasoning,
	"parameter previous_response_id":        lostStoredHistory,
	"parameter conversation":                lostStoredHistory,
	"parameter cachedContent":               lostStoredHistory,
}

// rest reports what is left in o. The noun says what kind of thing its members are.
func (f *form) rest(o *fields, noun string) {
	for _, name := range o.unread() {
		what := noun + " " + name
		f.lost = append(f.lost, cmp.Or(familiar[what], "the "+what+" was left out"))
	}
}

// optional makes object leave out an empty string or a false.
func optional[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

// set puts a value at a dotted path, unless the value is nil.
func set(o jsonx.Object, name string, v jsontext.Value) jsonx.Object {
	if v == nil {
		return o
	}
	if outer, rest, nested := strings.Cut(name, "."); nested {
		return o.With(outer, set(o.Object(outer), rest, v).Value())
	}
	return o.With(name, v)
}

func object(pairs ...any) jsontext.Value { return jsonx.Build(pairs...).Value() }
