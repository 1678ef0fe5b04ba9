package wire

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// A draft is an object that a stream builds piece by piece. It owns the values that
// grow, so that joining takes linear time.
type draft struct{ members jsonx.Object }

func (d *draft) slot(name string) *jsontext.Value {
	i := slices.IndexFunc(d.members, func(m jsonx.Member) bool { return m.Name == name })
	if i < 0 {
		i, d.members = len(d.members), append(d.members, member(name, null))
	}
	return &d.members[i].Value
}

// set replaces a member, unless the new value says nothing.
func (d *draft) set(name string, v jsontext.Value) {
	if old := d.slot(name); !blank(v) || jsonx.Absent(*old) && v != nil {
		*old = slices.Clone(v)
	}
}

func (d *draft) setAll(members jsonx.Object) {
	for _, m := range members {
		d.set(m.Name, m.Value)
	}
}

// labels are the members that a stream may repeat whole, where others come in pieces.
var labels = []string{"role", "id", "type", "name", "format", "channel", "signature", "thought_signature"}

// grow adds a piece to a member: strings and lists get longer, and objects grow member by member.
func (d *draft) grow(name string, piece jsontext.Value) {
	old, kind := d.slot(name), piece.Kind()
	switch {
	case blank(*old) || blank(piece) || old.Kind() != kind:
		d.set(name, piece)
	case bytes.Equal(*old, piece) && slices.Contains(labels, name):
	case kind == jsontext.KindString:
		*old = append((*old)[:len(*old)-1], piece[1:]...)
	case kind == jsontext.KindBeginArray:
		for _, element := range jsonx.Elements(piece) {
			inside := bytes.TrimSpace((*old)[:len(*old)-1])
			if len(inside) > 1 {
				inside = append(inside, ',')
			}
			*old = append(append(inside, element...), ']')
		}
	case kind == jsontext.KindBeginObject:
		var inner draft
		inner.setAll(jsonx.Members(*old))
		inner.growAll(jsonx.Members(piece))
		*old = inner.members.Value()
	default:
		d.set(name, piece)
	}
}

func (d *draft) growAll(pieces jsonx.Object) {
	for _, m := range pieces {
		d.grow(m.Name, m.Value)
	}
}

// numbered holds the things that a stream tells apart by an index.
type numbered[T any] map[int]*T

func (n numbered[T]) at(index jsontext.Value) *T {
	i := count(index)
	if n[i] == nil {
		n[i] = new(T)
	}
	return n[i]
}

func (n numbered[T]) values(value func(*T) jsontext.Value) []jsontext.Value {
	var all []jsontext.Value
	for _, i := range slices.Sorted(maps.Keys(n)) {
		all = append(all, value(n[i]))
	}
	return all
}

func draftValues(drafts []*draft) (values []jsontext.Value) {
	for _, d := range drafts {
		values = append(values, d.members.Value())
	}
	return values
}
