// Package diff compares two texts word by word, for people to read. It escapes
// nothing, and imports nothing from this module.
package diff

import (
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/clipperhouse/uax29/v2/words"
)

// context is how many runes of unchanged text are kept on each side of a change.
const context = 40

// A Span is a stretch of both texts. Either side of a changed one may be empty.
type Span struct{ Old, New string }

// Changed reports whether the texts differ here.
func (s Span) Changed() bool { return s.Old != s.New }

// Words splits two texts into unchanged and changed spans. Changes with only a space
// between them are one span.
func Words(before, after string) []Span {
	a, b := split(before), split(after)
	var spans []Span
	done := 0
	for _, d := range lcs.DiffLines(a, b) {
		same := strings.Join(a[done:d.Start], "")
		change := Span{strings.Join(a[d.Start:d.End], ""), strings.Join(b[d.ReplStart:d.ReplEnd], "")}
		done = d.End
		if len(spans) > 0 && strings.Trim(same, " ") == "" {
			last := &spans[len(spans)-1]
			last.Old += same + change.Old
			last.New += same + change.New
			continue
		}
		if same != "" {
			spans = append(spans, Span{same, same})
		}
		spans = append(spans, change)
	}
	if same := strings.Join(a[done:], ""); same != "" {
		spans = append(spans, Span{same, same})
	}
	return spans
}

func split(s string) []string {
	var all []string
	for each := words.FromString(s); each.Next(); {
		all = append(all, each.Value())
	}
	return all
}

// Alike reports whether at least half of the two texts is shared. Below that, marking
// the changes is harder to read than the texts themselves.
func Alike(spans []Span) bool {
	shared, changed := 0, 0
	for _, s := range spans {
		if s.Changed() {
			changed += len(s.Old) + len(s.New)
		} else {
			shared += len(s.Old) + len(s.New)
		}
	}
	return shared >= changed
}

// Shorten leaves out the unchanged text that is far from any change.
func Shorten(spans []Span) []Span {
	out := make([]Span, len(spans))
	for i, s := range spans {
		out[i] = s
		if s.Changed() || len(spans) == 1 || utf8.RuneCountInString(s.Old) <= 2*context {
			continue
		}
		text := "…"
		if i > 0 {
			text = head(s.Old) + text
		}
		if i < len(spans)-1 {
			text += tail(s.Old)
		}
		out[i] = Span{text, text}
	}
	return out
}

// Focus drops most of a shared start that would hide the first difference if the texts
// were cut to that many runes.
func Focus(a, b string, runes int) (string, string) {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	if a == b || utf8.RuneCountInString(a[:n]) < max(runes-context, 2*context) {
		return a, b
	}
	start := "…" + tail(a[:n])
	return start + a[n:], start + b[n:]
}

// head and tail take the context from a longer text, at a space if there is one.
func head(s string) string {
	s = string([]rune(s)[:context])
	if i := strings.LastIndexByte(s, ' '); i > 0 {
		return s[:i+1]
	}
	return s
}

func tail(s string) string {
	runes := []rune(s)
	s = string(runes[len(runes)-context:])
	if i := strings.IndexByte(s, ' '); i >= 0 && i < len(s)-1 {
		return s[i:]
	}
	return s
}
