// Package cases reads a file of inputs to record: JSON Lines, a JSON array or YAML.
// It imports only the module's internal packages.
package cases

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// maxProblems keeps the error readable when the file holds something else altogether.
const maxProblems = 20

// A Case is the input of one run.
type Case struct {
	ID                string
	Args, Turns, Tags []string
	Stdin             string
	// Metadata is an object of the case's other keys, or nil.
	Metadata jsontext.Value
}

// Read returns every case of a file, or an error with a line for each problem.
func Read(path string) ([]Case, error) {
	entries, err := split(path)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf(`%s holds no case; write a line such as {"id": "refund", "args": ["A1"]} for each`, path)
	}
	var all []Case
	var problems []error
	places := map[string]string{}
	for _, e := range entries {
		c, err := parse(e.value)
		if first, taken := places[c.ID]; err == nil && taken {
			err = fmt.Errorf("the id %q is at %s too; give each case its own", c.ID, first)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", e.place, err))
			continue
		}
		all, places[c.ID] = append(all, c), e.place
	}
	if more := len(problems) - maxProblems; more > 0 {
		problems = append(problems[:maxProblems], fmt.Errorf("%s: and %d more", path, more))
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return all, nil
}

func parse(v jsontext.Value) (c Case, err error) {
	members, err := jsonx.ParseObject(v)
	if err != nil || v.Kind() != jsontext.KindBeginObject {
		return c, errors.New(`a case is an object; write one such as {"id": "refund", "args": ["A1"]}`)
	}
	if !v.IsValid() {
		return c, errors.New("a key is repeated in the case; keep one")
	}
	c.ID, _ = scalar(members.Get("id"))
	if strings.TrimSpace(c.ID) == "" {
		return c, errors.New(`the case has no "id"; give it a name or a number, by which a later run knows that it is recorded`)
	}
	c.Args, err = list(members, "args")
	if err != nil {
		return c, err
	}
	if strings.Contains(strings.Join(c.Args, ""), "\x00") {
		return c, errors.New(`"args" holds a NUL character, which no program can be given; pass the text in "stdin"`)
	}
	c.Turns, err = list(members, "turns")
	if err != nil {
		return c, err
	}
	c.Tags, err = list(members, "tags")
	if err != nil {
		return c, err
	}
	if stdin := members.Get("stdin"); stdin.Kind() == jsontext.KindString {
		c.Stdin = jsonx.String(stdin)
	} else if !jsonx.Absent(stdin) {
		c.Stdin = string(stdin) + "\n"
	}
	c.Metadata = members.Without("id", "args", "stdin", "turns", "tags").OrNil()
	return c, nil
}

// list takes a lone text as a list of one, except for args, where it could as well be
// meant as a shell's words.
func list(members jsonx.Object, name string) ([]string, error) {
	v := members.Get(name)
	if jsonx.Absent(v) {
		return nil, nil
	}
	if text, ok := scalar(v); ok && name != "args" {
		return []string{text}, nil
	}
	if v.Kind() != jsontext.KindBeginArray {
		return nil, fmt.Errorf(`%q is not a list; write it as ["one", "two"]`, name)
	}
	var texts []string
	for i, item := range jsonx.Elements(v) {
		text, ok := scalar(item)
		if !ok {
			return nil, fmt.Errorf("item %d of %q is not text; write it as a string in quotes", i+1, name)
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// scalar returns a string's text, or a number or boolean as it is spelled.
func scalar(v jsontext.Value) (text string, ok bool) {
	switch v.Kind() {
	case jsontext.KindString, jsontext.KindNumber, jsontext.KindTrue, jsontext.KindFalse:
		return jsonx.Unquoted(v), true
	}
	return "", false
}
