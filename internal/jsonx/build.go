package jsonx

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Build makes an object of names and values in turn. It leaves out a nil value and an
// empty []jsontext.Value.
func Build(pairs ...any) Object {
	members := make(Object, 0, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		var value jsontext.Value
		switch v := pair[1].(type) {
		case nil:
		case jsontext.Value:
			value = v
		case Object:
			value = v.Value()
		case []jsontext.Value:
			value = ArrayOrNil(v)
		case string:
			value = Quote(v)
		default:
			value = Marshal(v)
		}
		if value != nil {
			members = append(members, Member{pair[0].(string), value})
		}
	}
	return members
}

// ArrayOrNil is Array, but nil for no elements.
func ArrayOrNil(elements []jsontext.Value) jsontext.Value {
	if len(elements) == 0 {
		return nil
	}
	return Array(elements)
}

// EditEach edits the elements of an array, or any other value as a whole.
func EditEach(v jsontext.Value, edit func(jsontext.Value) jsontext.Value) jsontext.Value {
	if v.Kind() != jsontext.KindBeginArray {
		return edit(v)
	}
	elements := Elements(v)
	for i, e := range elements {
		elements[i] = edit(e)
	}
	return Array(elements)
}
