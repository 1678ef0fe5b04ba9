package cases

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/records"
	"github.com/goldtape/goldtape/internal/textfile"
)

// An entry is a case's JSON, and where it stands in the file.
type entry struct {
	value jsontext.Value
	place string
}

func split(path string) ([]entry, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cases: %w", err)
	}
	opening, ext := bytes.TrimSpace(text), strings.ToLower(filepath.Ext(path))
	if len(opening) == 0 || ext != ".yaml" && ext != ".yml" && (opening[0] == '{' || opening[0] == '[' || strings.Contains(ext, "json")) {
		return splitJSON(path, text)
	}
	data, err := config.ReadData(path)
	if err != nil {
		return nil, err
	}
	return within(data, path), nil
}

// within returns the cases of a list, of a map whose only key is "cases", or a lone one.
func within(v jsontext.Value, place string) (entries []entry) {
	if members := jsonx.Members(v); len(members) == 1 && members[0].Name == "cases" {
		v = members[0].Value
	}
	if v.Kind() != jsontext.KindBeginArray {
		return []entry{{v, place}}
	}
	for i, item := range jsonx.Elements(v) {
		entries = append(entries, entry{item, fmt.Sprintf("%s, case %d", place, i+1)})
	}
	return entries
}

func splitJSON(path string, text []byte) (entries []entry, err error) {
	for r, err := range records.Read(bytes.NewReader(text)) {
		place := fmt.Sprintf("%s:%d", path, r.Line)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		entries = append(entries, within(r.Value, place)...)
	}
	return entries, nil
}
