package wire

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// EditSchemas edits a JSON Schema, and then each schema within it.
func EditSchemas(schema jsontext.Value, edit func(jsonx.Object) jsonx.Object) jsontext.Value {
	within := func(inner jsontext.Value) jsontext.Value { return EditSchemas(inner, edit) }
	if schema.Kind() == jsontext.KindBeginArray {
		return jsonx.EditEach(schema, within)
	}
	o, err := jsonx.ParseObject(schema)
	if err != nil {
		return schema
	}
	o = edit(o)
	for i, m := range o {
		switch m.Name {
		case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not":
			o[i].Value = within(m.Value)
		case "properties", "$defs", "definitions":
			named := jsonx.Members(m.Value)
			for j, n := range named {
				named[j].Value = within(n.Value)
			}
			o[i].Value = named.Value()
		}
	}
	return o.Value()
}

// geminiTypes is in the order of the enum, which some clients send as a number.
var geminiTypes = []string{"type_unspecified", "string", "number", "integer", "boolean", "array", "object", "null"}

// FromOpenAPI turns a schema in Gemini's dialect of OpenAPI into JSON Schema, which has no
// place for its propertyOrdering.
func FromOpenAPI(schema jsontext.Value) jsontext.Value {
	return EditSchemas(schema, func(in jsonx.Object) (out jsonx.Object) {
		kind := strings.ToLower(in.String("type"))
		if n, err := strconv.Atoi(string(in.Get("type"))); err == nil && n >= 0 && n < len(geminiTypes) {
			kind = geminiTypes[n]
		}
		for _, m := range in {
			name, v := CamelCase(m.Name), m.Value
			if jsonx.Absent(v) || name == "nullable" || name == "propertyOrdering" || name == "type" && kind == geminiTypes[0] {
				continue
			}
			switch name {
			case "type":
				v = present(quoteOrNil(kind), v)
			case "example":
				name, v = "examples", jsonx.Array([]jsontext.Value{v})
			case "defs":
				name = "$defs"
			case "ref":
				name, v = "$ref", jsonx.Quote(strings.Replace(jsonx.String(v), "#/defs/", "#/$defs/", 1))
			case "minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties":
				v = unquoted(v)
			case "enum":
				if kind == "integer" || kind == "number" {
					v = jsonx.EditEach(v, unquoted)
				}
			}
			out = append(out, member(name, v))
		}
		if in.Get("nullable").Kind() == jsontext.KindTrue {
			return orNull(out)
		}
		return out
	})
}

// unquoted undoes protobuf's way of writing a 64-bit number as a string.
func unquoted(v jsontext.Value) jsontext.Value {
	if n := jsontext.Value(jsonx.String(v)); n.Kind() == jsontext.KindNumber && n.IsValid() {
		return n
	}
	return v
}

func orNull(schema jsonx.Object) jsonx.Object {
	if kind := schema.String("type"); kind != "" && kind != "null" {
		schema = schema.With("type", jsonx.Marshal([]string{kind, "null"}))
	}
	for name, option := range map[string]jsontext.Value{"enum": null, "anyOf": jsontext.Value(`{"type":"null"}`)} {
		if options := jsonx.Elements(schema.Get(name)); options != nil {
			schema = schema.With(name, jsonx.Array(append(options, option)))
		}
	}
	return schema
}
