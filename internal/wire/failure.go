package wire

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// A Failure is an error that a provider sent in place of an answer.
type Failure struct {
	Message string
	// Code is the provider's code, or else its type of error. It may be a number.
	Code string
}

func (f *Failure) Error() string { return f.Message }

// ParseFailure reads an error body in any provider's form. A body that is in none,
// such as a gateway's HTML page, becomes the message.
func ParseFailure(body []byte) *Failure {
	value := jsontext.Value(body)
	if list := jsonx.Elements(value); len(list) > 0 {
		value = list[0]
	}
	outer := jsonx.Members(value)
	inner := outer.Object("error")
	code := inner.Get("code")
	if inner == nil && outer.String("type") == "error" { // an event of a Responses stream
		code = outer.Get("code")
	}
	if code.Kind() == jsontext.KindNumber {
		code = jsonx.Quote(string(code))
	}
	message := cmp.Or(inner.String("message"), outer.String("error"), outer.String("message"), outer.String("detail"), string(body))
	return &Failure{Message: strings.Join(strings.Fields(message), " "), Code: cmp.Or(jsonx.String(code), inner.String("type"))}
}
