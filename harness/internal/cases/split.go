package cases

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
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
	d := jsontext.NewDecoder(bytes.NewReader(text))
	line, counted := 1, 0
	for {
		kind := d.PeekKind()
		start := len(text) - len(bytes.TrimLeft(text[d.InputOffset():], " \t\r\n,"))
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		place := fmt.Sprintf("%s:%d", path, line)
		var v jsontext.Value
		if kind == jsontext.KindBeginArray && d.StackDepth() == 0 || kind == jsontext.KindEndArray {
			_, err = d.ReadToken()
		} else if v, err = d.ReadValue(); err == nil {
			v, err = jsonx.Compact(v)
			entries = append(entries, within(v, place)...)
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, fmt.Errorf("%s: bad JSON: %w; mend the case that starts here, and save the file as UTF-8", place, syntax.Err)
		} else if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
	}
}
