// Package where picks records by conditions such as passed=true, and explains a filter
// that cannot be what the user meant. It imports only jsonx.
package where

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

const (
	// listed bounds the keys or values that an error offers.
	listed = 30
	// listedDepth bounds how far into metadata keys are looked for to offer.
	listedDepth = 3
)

// Fields is what conditions see of a record.
type Fields struct {
	ID           string
	Models, Tags []string
	Metadata     jsontext.Value
}

// A Filter is a list of conditions that must all hold.
type Filter struct {
	conditions []condition
	keys       sample
	kept       bool
}

type condition struct {
	text, key, value string
	negated          bool
	seen             sample
}

// Parse reads conditions of the form key=value or key!=value.
func Parse(texts []string) (*Filter, error) {
	f := &Filter{keys: sample{"id": true, "model": true, "tag": true}}
	for _, text := range texts {
		key, value, ok := strings.Cut(text, "=")
		key, negated := strings.CutSuffix(key, "!")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, fmt.Errorf("--where %q: want key=value or key!=value, such as passed=true", text)
		}
		f.conditions = append(f.conditions, condition{text, key, strings.TrimSpace(value), negated, sample{}})
	}
	return f, nil
}

// Reject returns why a record is left out, or "" if it is kept.
func (f *Filter) Reject(r Fields) (why string) {
	for _, c := range f.conditions {
		equal := false
		for _, v := range r.lookup(c.key) {
			c.seen.add(string(v))
			equal = equal || jsonx.Equal(v, jsontext.Value(c.value)) || v.Kind() == jsontext.KindString && jsonx.String(v) == c.value
		}
		if len(c.seen) == 0 {
			f.noteKeys("", r.Metadata, listedDepth)
		}
		if equal == c.negated && why == "" {
			why = "does not meet " + c.text
		}
	}
	f.kept = f.kept || why == ""
	return why
}

// Err returns, after the last record, an error if none had some key or none was kept.
func (f *Filter) Err() error {
	var facts []string
	for _, c := range f.conditions {
		if len(c.seen) == 0 {
			return fmt.Errorf("--where %s: no record has %q; the keys are %s", c.text, c.key, f.keys)
		}
		facts = append(facts, fmt.Sprintf("for %s the values are %s", c.text, c.seen))
	}
	if f.kept || facts == nil {
		return nil
	}
	return fmt.Errorf("--where keeps no record: %s", strings.Join(facts, "; "))
}

func (f *Filter) noteKeys(prefix string, v jsontext.Value, depth int) {
	for _, m := range jsonx.Members(v) {
		if m.Value.Kind() == jsontext.KindBeginObject && depth > 1 {
			f.noteKeys(prefix+m.Name+".", m.Value, depth-1)
		} else {
			f.keys.add(prefix + m.Name)
		}
	}
}

func (r Fields) lookup(key string) (values []jsontext.Value) {
	for _, own := range map[string][]string{"id": {r.ID}, "model": r.Models, "tag": r.Tags, "tags": r.Tags}[key] {
		values = append(values, jsonx.Quote(own))
	}
	if v := follow(r.Metadata, key); v != nil {
		values = append(values, v)
	}
	return values
}

// follow walks a dotted path, in which a name may hold dots itself (gen_ai.system) and
// a number picks from a list.
func follow(v jsontext.Value, path string) jsontext.Value {
	members := jsonx.Members(v)
	for i, element := range jsonx.Elements(v) {
		members = append(members, jsonx.Member{Name: strconv.Itoa(i), Value: element})
	}
	if found := members.Get(path); found != nil {
		return found
	}
	for _, m := range members {
		if rest, ok := strings.CutPrefix(path, m.Name+"."); ok {
			if found := follow(m.Value, rest); found != nil {
				return found
			}
		}
	}
	return nil
}

// A sample holds the first few different strings, and one more to show that it is full.
type sample map[string]bool

func (s sample) add(text string) {
	if len(s) <= listed {
		s[fmt.Sprintf("%.80s", text)] = true
	}
}

func (s sample) String() string {
	texts := slices.Sorted(maps.Keys(s))
	if len(texts) > listed {
		texts[listed] = "and more"
	}
	return strings.Join(texts, ", ")
}
