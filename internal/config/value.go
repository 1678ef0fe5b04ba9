package config

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/yamltree"
)

// A value is a node and its place in the file. Its readers note a problem and return
// zero, so that one pass finds every problem.
type value struct {
	*yamltree.Node
	file *file
	// key is the last part of place, which is as "gate.steady". line is the key's.
	key, place string
	line       int
}

func (v value) origin() string { return v.file.at(v.line) }

func (v value) under() string {
	if v.place == "" {
		return ""
	}
	return " under " + v.place
}

// fail notes a problem, in a sentence whose subject is the value's place.
func (v value) fail(format string, args ...any) {
	v.file.fail(v.line, "%s %s", cmp.Or(v.place, "the file"), fmt.Sprintf(format, args...))
}

// want notes that the value is not what fix describes.
func (v value) want(fix string) {
	var is string
	switch v.Kind {
	case yamltree.Null:
		is = "empty"
	case yamltree.List:
		is = "a list"
	case yamltree.Map:
		is = "a map"
	case yamltree.String:
		is = fmt.Sprintf("%.60q", v.Text)
	default:
		is = v.Text
	}
	v.fail("is %s; write %s", is, fix)
}

// entries reads an empty value as an empty map: its lines may all be comments. Other
// text is not quoted back, since a header or a provider in the wrong form may hold a key.
func (v value) entries() []value {
	if v.Kind != yamltree.Map && v.Kind != yamltree.Null {
		v.fail("is not a map; write lines of `key: value`, with a space after the colon and no dash before")
	}
	entries := make([]value, len(v.Entries))
	for i, e := range v.Entries {
		entries[i] = value{e.Value, v.file, e.Key, strings.TrimPrefix(v.place+"."+e.Key, "."), e.Line}
	}
	return entries
}

func (v value) get(key string) (value, bool) {
	if v.Kind == yamltree.Map {
		for _, entry := range v.entries() {
			if entry.key == key {
				return entry, true
			}
		}
	}
	return value{}, false
}

func (v value) isScalar() bool {
	return v.Kind == yamltree.String || v.Kind == yamltree.Number || v.Kind == yamltree.Bool
}

// text returns any scalar as it was written, so that 1.10 stays "1.10".
func (v value) text(what string) string {
	if !v.isScalar() || strings.TrimSpace(v.Text) == "" {
		v.want(what)
		return ""
	}
	return v.Text
}

func (v value) choice(options ...string) string {
	if slices.Contains(options, v.Text) {
		return v.Text
	}
	list := strings.Join(options[:len(options)-1], ", ") + " or " + options[len(options)-1]
	if near := nearest(v.Text, options); near != "" {
		v.want(fmt.Sprintf("%s (did you mean %q?)", list, near))
	} else {
		v.want(list)
	}
	return ""
}

func (v value) boolean() (b bool) {
	if v.Kind != yamltree.Bool || v.Decode(&b) != nil {
		v.want("true or false")
	}
	return b
}

func (v value) whole(least int) (n int) {
	if v.Decode(&n) != nil || n < least {
		v.want(fmt.Sprintf("a whole number, %d or more", least))
		return 0
	}
	return n
}

// rate reads a number between 0 and 1. Of those two, only the ones in ends are allowed.
func (v value) rate(ends ...float64) (x float64) {
	if v.Decode(&x) == nil && (0 < x && x < 1 || slices.Contains(ends, x)) {
		return x
	}
	low, high := "above 0", "below 1"
	if slices.Contains(ends, 0) {
		low = "at least 0"
	}
	if slices.Contains(ends, 1) {
		high = "at most 1"
	}
	v.want("a number " + low + " and " + high)
	return 0
}

var days = regexp.MustCompile(`^(\d+(?:\.\d+)?)d`)

// duration reads Go's form with an optional count of days first. A bare number gets unit.
func (v value) duration(unit, fix string) time.Duration {
	text := v.Text
	if v.Kind == yamltree.Number {
		text += unit
	}
	d, err := time.ParseDuration(days.ReplaceAllStringFunc(text, func(count string) string {
		n, _ := strconv.ParseFloat(strings.TrimSuffix(count, "d"), 64)
		return strconv.FormatFloat(n*24, 'f', -1, 64) + "h"
	}))
	if err != nil || d <= 0 {
		v.want(fix)
		return 0
	}
	return d
}

func (v value) pattern() string {
	text := v.text("a regular expression, in single quotes")
	if _, err := regexp.Compile(text); err != nil {
		v.fail("is not a regular expression (%s); write it in RE2 syntax, with \\ before a literal bracket",
			strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return text
}

// glob returns the value's key, which is a name or a pattern for path.Match.
func (v value) glob() string {
	if _, err := path.Match(v.key, ""); err != nil || v.key == "" {
		v.file.fail(v.line, "%q is not a name or a glob; use *, ? and [a-z], with \\ before a literal bracket", v.key)
	}
	return v.key
}

func isGlob(name string) bool { return strings.ContainsAny(name, `*?[\`) }

// object returns a map as JSON, or nil if it is empty. fixes holds the keys that it may not have.
func (v value) object(fixes map[string]string) jsontext.Value {
	entries := v.entries()
	for _, entry := range entries {
		if fix, refused := fixes[entry.key]; refused {
			entry.fail("is not a parameter; %s", fix)
		}
	}
	if len(entries) == 0 {
		return nil
	}
	return v.data()
}

// data returns any value as JSON.
func (v value) data() jsontext.Value {
	data, problems := v.JSON()
	v.file.problems = append(v.file.problems, problems...)
	return data
}

func (v value) filePath() string {
	if strings.Contains(v.Text, "\n") {
		v.fail("holds lines of text; save them in a file and write its path here")
		return ""
	}
	return v.text("the path of a file")
}

// items quotes nothing back, since a list of variables or keys may hold a secret by mistake.
func (v value) items(example string) []value {
	if v.Kind != yamltree.List && v.Kind != yamltree.Null {
		v.fail("is not a list; write one such as %s", example)
	}
	items := make([]value, len(v.Items))
	for i, item := range v.Items {
		items[i] = value{item, v.file, "", fmt.Sprintf("item %d of %s", i+1, v.place), item.Line}
	}
	return items
}

// oneOrMore reads anything but a list as a list of one. Items keep the list's key.
func (v value) oneOrMore() []value {
	if v.Kind != yamltree.List {
		return []value{v}
	}
	items := v.items("")
	for i := range items {
		items[i].key = v.key
	}
	return items
}
