package score

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/records"
	"github.com/goldtape/goldtape/internal/textfile"
)

const pairForm = `write a line for each pair, as {"golden": "...", "candidate": "..."}`

// A pairLine is one pair of Score's input.
type pairLine struct {
	line              int
	origin            string
	golden, candidate jsontext.Value
	context           string
	same              *bool
}

// readPairs takes JSON Lines, indented objects one after another, or a list of them.
func readPairs(r io.Reader, name string) (pairs []pairLine, err error) {
	for record, err := range records.Read(textfile.NewReader(r)) {
		p := pairLine{line: record.Line, origin: fmt.Sprintf("%s:%d", name, record.Line)}
		if err == nil {
			err = p.read(record.Value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w; %s", p.origin, err, pairForm)
		}
		pairs = append(pairs, p)
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%s holds no pairs; %s", name, pairForm)
	}
	return pairs, nil
}

func (p *pairLine) read(value jsontext.Value) error {
	members, err := jsonx.ParseObject(value)
	if err != nil {
		return errors.New("this is not an object")
	}
	for _, key := range []string{"golden", "candidate"} {
		if members.Get(key) == nil {
			return fmt.Errorf("the pair has no %q", key)
		}
	}
	p.golden, p.candidate, p.context = members.Get("golden"), members.Get("candidate"), members.String("context")
	if context := members.Get("context"); !jsonx.Absent(context) && context.Kind() != '"' {
		p.context = string(context)
	}
	if label := string(members.Get("same")); label == "true" || label == "false" {
		p.same = new(label == "true")
	}
	return nil
}

// asJSON unwraps a string that holds an object or a list, as a tool call's arguments do.
func asJSON(v jsontext.Value) string {
	if inner, err := jsonx.Compact([]byte(jsonx.String(v))); err == nil && (inner.Kind() == '{' || inner.Kind() == '[') {
		return string(inner)
	}
	return string(v)
}
