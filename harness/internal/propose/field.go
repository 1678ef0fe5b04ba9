package propose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/lazy"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/scorers"
)

// A place is a JSONPath, with no list index, in a tool's arguments or, if tool is empty,
// in structured output.
type place struct{ tool, path string }

// A field is a place with all the differences seen there.
type field struct {
	place
	changes []change
}

// A change is two values as JSON, of which one may be absent.
type change struct {
	golden, got  string
	step, sample int
	times        int
	// told means that the model could have copied one of the values from its request.
	told bool
}

type fields map[place][]change

func (all fields) sorted() (list []field) {
	for _, at := range slices.SortedFunc(maps.Keys(all), func(a, b place) int { return cmp.Or(cmp.Compare(a.tool, b.tool), cmp.Compare(a.path, b.path)) }) {
		// A name that would read as a glob cannot be given rules of its own.
		if !strings.ContainsAny(at.tool, `*?[\`) {
			list = append(list, field{at, all[at]})
		}
	}
	return list
}

// selector matches a list index, or a quoted name, which may hold what looks like one.
var selector = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\[\d+\]`)

// General returns a miss's path with [*] for each list index.
func General(path string) string {
	return selector.ReplaceAllStringFunc(path, func(s string) string {
		if s[1] == '"' {
			return s
		}
		return "[*]"
	})
}

// placeOf returns false for a miss that is not in a field.
func placeOf(m scorers.Miss) (place, bool) {
	subject, path, found := strings.Cut(m.Path, " $")
	switch m.Aspect {
	case scorers.Reply, scorers.OutputText:
		return place{"", General("$" + path)}, found
	case scorers.Write, scorers.WriteText, scorers.Read:
		return place{subject, General("$" + path)}, found && subject != ""
	}
	return place{}, false
}

func differing(steps []Step) []field {
	all := fields{}
	for i, s := range steps {
		// A shorter value is in most requests by chance.
		told := func(value string) bool { return len(textOf(value)) >= 4 && s.Told(textOf(value)) }
		for j, sample := range s.Samples {
			for _, m := range sample.Misses {
				if at, ok := placeOf(m); ok && at.path != "$" {
					all[at] = append(all[at], change{m.Golden, m.Candidate, i, j, sample.Times, told(m.Golden) || told(m.Candidate)})
				}
			}
		}
	}
	return all.sorted()
}

// reordered finds the lists that missed with the golden's own elements.
func reordered(steps []Step) []field {
	all := fields{}
	for i, s := range steps {
		for j, sample := range s.Samples {
			for tool, documents := range documentsIn(sample.Output) {
				found := func(path string, golden, got jsontext.Value) {
					if slices.ContainsFunc(sample.Misses, func(m scorers.Miss) bool {
						at, ok := placeOf(m)
						return ok && at.tool == tool && strings.HasPrefix(at.path, path+"[*]")
					}) {
						all[place{tool, path}] = append(all[place{tool, path}], change{string(golden), string(got), i, j, sample.Times, false})
					}
				}
				for _, golden := range documentsIn(s.Goldens[0])[tool] {
					for _, got := range documents {
						findReordered("$", golden, got, found)
					}
				}
			}
		}
	}
	return all.sorted()
}

var shorthand = lazy.Regexp(`^[\pL_][\pL\d_]*$`)

// findReordered takes canonical JSON.
func findReordered(path string, golden, got jsontext.Value, found func(path string, golden, got jsontext.Value)) {
	if string(golden) == string(got) {
		return
	}
	other := jsonx.Members(got)
	for _, m := range jsonx.Members(golden) {
		name := "." + m.Name
		if !shorthand().MatchString(m.Name) {
			name = "[" + string(jsonx.Quote(m.Name)) + "]"
		}
		findReordered(path+name, m.Value, other.Get(m.Name), found)
	}
	a, b := jsonx.Elements(golden), jsonx.Elements(got)
	if len(a) > 1 && slices.Equal(sortedTexts(a), sortedTexts(b)) {
		found(path, golden, got)
		return
	}
	for i := range min(len(a), len(b)) {
		findReordered(path+"[*]", a[i], b[i], found)
	}
}

func sortedTexts(values []jsontext.Value) (texts []string) {
	for _, v := range values {
		texts = append(texts, string(v))
	}
	slices.Sort(texts)
	return texts
}

// documentsIn returns an answer's JSON in canonical form, by tool.
func documentsIn(out corpus.Output) map[string][]jsontext.Value {
	docs := map[string][]jsontext.Value{}
	add := func(tool, text string) {
		if doc, err := jsonx.Canonical(jsontext.Value(text)); err == nil {
			docs[tool] = append(docs[tool], doc)
		}
	}
	add("", out.Text)
	for _, call := range out.Calls {
		add(call.Name, call.Arguments)
	}
	return docs
}

// textOf returns a string's content, and any other value as it is written.
func textOf(value string) string { return jsonx.Unquoted(jsontext.Value(value)) }

func isString(value string) bool { return strings.HasPrefix(value, `"`) }

// samples counts those in which the field differs, however many elements do.
func (f field) samples() (n int) {
	seen := map[[2]int]bool{}
	for _, c := range f.changes {
		if key := [2]int{c.step, c.sample}; !seen[key] {
			seen[key], n = true, n+c.times
		}
	}
	return n
}

func (f field) where(keep func(change) bool) field {
	return field{f.place, slices.DeleteFunc(slices.Clone(f.changes), func(c change) bool { return !keep(c) })}
}

func (f field) evidence(what string, docs documents) string {
	return fmt.Sprintf("In %d of %d samples, %s. Seen: %s", f.samples(), max(f.samples(), docs.samplesAt(f.place)), what, f.seen())
}

func (f field) seen() string {
	const most, width = 3, 60
	var pairs []string
	for _, c := range f.changes {
		pair := plain.Cut(cmp.Or(c.golden, "nothing"), width) + " -> " + plain.Cut(cmp.Or(c.got, "nothing"), width)
		if slices.Contains(pairs, pair) {
			continue
		} else if len(pairs) == most {
			return strings.Join(pairs, ", ") + " and more"
		}
		pairs = append(pairs, pair)
	}
	return strings.Join(pairs, ", ")
}
