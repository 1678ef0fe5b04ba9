package translate

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// rewrite applies edit to a JSON Schema and then to each schema within it. Property
// names and literal values are never mistaken for keywords.
func rewrite(schema jsontext.Value, edit func(jsonx.Object) jsonx.Object) jsontext.Value {
	if schema.Kind() == jsontext.KindBeginArray {
		schemas := jsonx.Elements(schema)
		for i, s := range schemas {
			schemas[i] = rewrite(s, edit)
		}
		return jsonx.Array(schemas)
	}
	o, err := jsonx.ParseObject(schema)
	if err != nil {
		return schema
	}
	o = edit(o)
	for i, m := range o {
		switch m.Name {
		case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not":
			o[i].Value = rewrite(m.Value, edit)
		case "properties", "$defs", "definitions":
			named := jsonx.Members(m.Value)
			for j, n := range named {
				named[j].Value = rewrite(n.Value, edit)
			}
			o[i].Value = named.Value()
		}
	}
	return o.Value()
}

// fromOpenAPI turns Gemini's older dialect of schemas into JSON Schema.
func (f *form) fromOpenAPI(schema jsontext.Value) jsontext.Value {
	return rewrite(schema, func(in jsonx.Object) jsonx.Object {
		var out jsonx.Object
		kind := strings.ToLower(in.String("type"))
		for _, m := range in {
			name, v := wire.CamelCase(m.Name), m.Value
			switch name {
			case "nullable":
				continue
			case "propertyOrdering":
				f.lose("propertyOrdering in schemas was left out")
				continue
			case "type":
				if kind == "type_unspecified" {
					continue
				} else if kind != "" {
					v = jsonx.Quote(kind)
				}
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
					values := jsonx.Elements(v)
					for i := range values {
						values[i] = unquoted(values[i])
					}
					v = jsonx.Array(values)
				}
			}
			out = append(out, jsonx.Member{Name: name, Value: v})
		}
		if in.Get("nullable").Kind() == jsontext.KindTrue {
			return orNull(out)
		}
		return out
	})
}

// unquoted returns the number in a string, which is how Gemini writes 64-bit integers.
func unquoted(v jsontext.Value) jsontext.Value {
	if n := jsontext.Value(jsonx.String(v)); n.Kind() == jsontext.KindNumber && n.IsValid() {
		return n
	}
	return v
}

func orNull(schema jsonx.Object) jsonx.Object {
	if kind := schema.String("type"); kind != "" {
		schema = schema.With("type", jsonx.Marshal([]string{kind, "null"}))
	}
	for name, null := range map[string]jsontext.Value{"enum": jsontext.Value("null"), "anyOf": object("type", "null")} {
		if options := jsonx.Elements(schema.Get(name)); options != nil {
			schema = schema.With(name, jsonx.Array(append(options, null)))
		}
	}
	return schema
}

// objectSchema returns a tool's schema with the members that some APIs insist on.
func (t tool) objectSchema() jsontext.Value {
	o := jsonx.Members(t.schema)
	if o.Get("type") == nil {
		o = o.With("type", jsonx.Quote("object"))
	}
	if o.Get("properties") == nil {
		o = o.With("properties", object())
	}
	return o.Value()
}

func describesObject(schema jsonx.Object) bool {
	return schema.String("type") == "object" || schema.Get("properties") != nil
}

// fitsOpenAI reports whether OpenAI can enforce a schema: it is an object, and every
// object in it is closed and requires all its properties.
func fitsOpenAI(schema jsontext.Value) bool {
	fits := describesObject(jsonx.Members(schema))
	rewrite(schema, func(o jsonx.Object) jsonx.Object {
		loose := o.Get("additionalProperties").Kind() != jsontext.KindFalse ||
			len(jsonx.Elements(o.Get("required"))) < len(o.Object("properties"))
		if describesObject(o) && loose || o.Get("oneOf") != nil || o.Get("allOf") != nil || o.Get("not") != nil {
			fits = false
		}
		return o
	})
	return fits
}

// forAnthropic returns the nearest schema that Anthropic can enforce: its objects are
// closed, and it has no bounds on numbers, lengths or counts.
func forAnthropic(schema jsontext.Value) jsontext.Value {
	return rewrite(schema, func(o jsonx.Object) jsonx.Object {
		o = o.Without("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
			"minLength", "maxLength", "maxItems", "uniqueItems", "minProperties", "maxProperties")
		if least := string(o.Get("minItems")); least != "0" && least != "1" {
			o = o.Without("minItems")
		}
		if options := o.Get("oneOf"); options != nil {
			o = o.Without("oneOf").With("anyOf", options)
		}
		if describesObject(o) {
			o = o.With("additionalProperties", jsonx.Marshal(false))
		}
		return o
	})
}

// describedSchema returns the output schema for APIs that keep nothing beside it.
func (f *form) describedSchema() jsontext.Value {
	if f.format.name != "" {
		f.lose("the name of the output schema was left out")
	}
	schema := jsonx.Members(f.format.schema)
	if f.format.description == "" || f.format.description == schema.String("description") {
		return f.format.schema
	}
	both := strings.TrimSpace(f.format.description + "\n\n" + schema.String("description"))
	return schema.With("description", jsonx.Quote(both)).Value()
}
