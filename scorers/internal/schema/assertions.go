package schema

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	types   = []string{"null", "boolean", "object", "array", "number", "integer", "string"}
	formats = []string{"date", "time", "date-time", "email", "hostname", "ipv4", "ipv6", "uri"}
	// exclusive names the keyword that draft 4 sets to true beside a bound.
	exclusive = map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
)

// The library's own check refuses a UUID in upper case.
const uuid = `^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`

// assertion translates a keyword that holds plain values, and reports false if it cannot.
func (t *translator) assertion(out, in object, keyword string) bool {
	value := in[keyword]
	text, isText := value.(string)
	number, isNumber := value.(json.Number)
	keep := func(ok bool) bool {
		if ok {
			out[keyword] = value
		}
		return ok
	}
	switch keyword {
	case "type":
		if isText {
			value = []any{text}
		}
		names, ok := stringSet(value, strings.ToLower)
		value = names
		return keep(ok && len(names) > 0 && !slices.ContainsFunc(names, func(n any) bool { return !slices.Contains(types, n.(string)) }))
	case "required":
		var ok bool
		value, ok = stringSet(value, strings.Clone)
		return keep(ok)
	case "const":
		return allow(out, []any{value})
	case "enum":
		values, _ := value.([]any)
		return allow(out, values)
	case "pattern":
		_, err := regexp.Compile(text)
		return keep(isText && err == nil)
	case "format":
		return format(out, in, text)
	case "minimum", "maximum":
		if in[exclusive[keyword]] == true {
			keyword = exclusive[keyword]
		}
		return keep(isNumber && computable(number))
	case "exclusiveMinimum", "exclusiveMaximum":
		_, draft4 := value.(bool)
		return draft4 || keep(isNumber && computable(number))
	case "multipleOf":
		return keep(isNumber && computable(number) && number != "0" && number[0] != '-')
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		_, err := strconv.ParseUint(string(number), 10, 31)
		return keep(err == nil)
	case "uniqueItems":
		_, ok := value.(bool)
		return keep(ok)
	}
	return true
}

// stringSet drops repeats, which the library refuses.
func stringSet(value any, spell func(string) string) ([]any, bool) {
	list, ok := value.([]any)
	set := []any{}
	for _, element := range list {
		text, isText := element.(string)
		if !isText {
			return nil, false
		}
		if text = spell(text); !slices.Contains(set, any(text)) {
			set = append(set, text)
		}
	}
	return set, ok
}

// floatDigits is how many digits survive float64, through which the library compares
// enums. It compares bounds exactly, so a longer number becomes a pair of those.
const floatDigits = 15

func allow(out object, values []any) bool {
	if len(values) == 0 || !computable(values) {
		return false
	}
	var short, choices []any
	for _, value := range values {
		if number, ok := value.(json.Number); ok && len(number) > floatDigits {
			choices = append(choices, object{"type": "number", "minimum": number, "maximum": number})
		} else if !slices.ContainsFunc(short, func(seen any) bool { return reflect.DeepEqual(seen, value) }) {
			short = append(short, value)
		}
	}
	if short != nil {
		choices = append(choices, object{"enum": short})
	}
	if len(choices) > 1 {
		choices = []any{object{"anyOf": choices}}
	}
	also(out, choices...)
	return true
}

// format guards the check with the type, since the library would fail a null for not
// being a date. Formats of numbers, such as int32, are only hints.
func format(out, in object, name string) bool {
	switch {
	case name == "uuid":
		also(out, object{"pattern": uuid})
	case slices.Contains(formats, name):
		also(out, object{"if": object{"type": "string"}, "then": object{"format": name}})
	default:
		return in["type"] == "integer" || in["type"] == "number"
	}
	return true
}
