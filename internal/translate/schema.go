package translate

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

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
	wire.EditSchemas(schema, func(o jsonx.Object) jsonx.Object {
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
	return wire.EditSchemas(schema, func(o jsonx.Object) jsonx.Object {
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
