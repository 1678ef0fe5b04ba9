package change

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/redact"
)

// redact makes the prompts and tools from the files as they were read, or a secret in one would count
// as an edit. It reports whether there was any.
func (ch *Change) redact(r *redact.Redactor) (found bool) {
	value := func(v jsontext.Value) jsontext.Value {
		clean := r.JSON(v)
		found = found || string(clean) != string(v)
		return clean
	}
	file := func(p promptFile) *promptFile {
		text := r.Text(p.read.Text)
		// The newline keeps an empty file apart from none.
		p.plain, found = ch.version(text+"\n", nil), found || text != p.read.Text
		if p.read.Parts != nil {
			p.parts = ch.version("", value(jsonx.Marshal(p.read.Parts)))
		}
		return &p
	}
	ch.prompts, ch.tools = slices.Clone(ch.prompts), slices.Clone(ch.readTools)
	for i, p := range ch.prompts {
		ch.prompts[i] = file(*p)
	}
	if ch.user != nil {
		ch.user = file(*ch.user)
	}
	for i, tool := range ch.tools {
		ch.tools[i] = value(tool)
	}
	return found
}

// beside returns the change with its files' secrets spelt as a trace spells them.
func (ch *Change) beside(t *corpus.Trace) *Change {
	if !ch.hasSecrets {
		return ch
	}
	own := *ch
	own.redact(ch.redactor.Beside(new(*t)))
	return &own
}
