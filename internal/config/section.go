package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A section is a map with fixed keys, each with the function that reads it. A new key is
// an entry in its section, a property in docs/goldtape.schema.json and a row in docs/reference/config.md.
type section[T any] map[string]func(value, *T)

// places lists every section's keys under the section's place in the file.
var places = map[string][]string{}

const topLevel = "the top level"

func newSection[T any](place string, s section[T]) section[T] {
	places[place] = slices.Sorted(maps.Keys(s))
	return s
}

func (s section[T]) read(v value, into *T) {
	for _, entry := range v.entries() {
		s.readKey(v, entry, into)
	}
}

func (s section[T]) readKey(parent, entry value, into *T) (known bool) {
	read, known := s[entry.key]
	if known {
		read(entry, into)
		return true
	}
	// A colon with no space after it joins the value, which may be a secret, to the key.
	key, _, joined := strings.Cut(entry.key, ":")
	fix := "put a space after the colon"
	if !joined {
		fix = suggestKey(key, slices.Sorted(maps.Keys(s)))
	}
	parent.file.fail(entry.line, "unknown key %q%s; %s", key, parent.under(), fix)
	return false
}

func suggestKey(key string, known []string) string {
	if homes := homesOf(key); homes != "" {
		return "it belongs " + homes
	}
	if near := nearest(key, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	if near := nearest(key, slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(places))...)))); near != "" {
		return fmt.Sprintf("did you mean %q, %s?", near, homesOf(near))
	}
	return "the keys here are " + strings.Join(known, ", ")
}

func homesOf(key string) string {
	var homes []string
	for _, place := range slices.Sorted(maps.Keys(places)) {
		if !slices.Contains(places[place], key) {
			continue
		}
		if strings.Contains(place, "provider") && place != "provider" && slices.Contains(places["provider"], key) {
			continue // one mention of provider stands for its variants
		}
		if place == topLevel {
			homes = append(homes, "at "+place)
		} else {
			homes = append(homes, "under "+place)
		}
	}
	return strings.Join(homes, " or ")
}

// nearest returns the known word that word is a slip or a shortening of, or "".
func nearest(word string, known []string) (best string) {
	word = strings.ToLower(word)
	least := max(2, len(word)/3) + 1
	for _, k := range known {
		if d := levenshtein.ComputeDistance(word, k); d < least && d < min(len(word), len(k)) {
			best, least = k, d
		}
	}
	for _, k := range known {
		if best == "" && len(word) >= 3 && (strings.Contains(k, word) || strings.HasPrefix(word, k)) {
			best = k
		}
	}
	return best
}

func extended[T any](base, more section[T]) section[T] {
	maps.Copy(more, base)
	return more
}
