// Package shape takes a reply's text apart into reasoning, JSON, code and prose, and compares
// the parts that are never read as English. It imports facts, words and lazy.
package shape

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

const reasoningTag = `(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|seed:think)`

var (
	reasoningStart = lazy.Regexp(`(?i)^\s*(?:<` + reasoningTag + `>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|(?:<\|start\|>assistant)?<\|channel\|>analysis)`)
	reasoningEnd   = lazy.Regexp(`(?i)</` + reasoningTag + `>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>`)
	// reasoningBlock matches reasoning that starts a later line.
	reasoningBlock = lazy.Regexp(`(?ims)^[ \t]*<` + reasoningTag + `>.*?</` + reasoningTag + `>[ \t]*\n?`)
	reasoningOpen  = lazy.Regexp(`(?i)<` + reasoningTag + `>`)
)

// WithoutReasoning drops a reply's reasoning. One that only mentions the tags is left whole.
func WithoutReasoning(text string) string {
	text = afterReasoning(text)
	if !strings.Contains(text, "</") {
		return text
	}
	for _, m := range slices.Backward(reasoningBlock().FindAllStringIndex(text, -1)) {
		if strings.Count(text[:m[0]], "```")%2 == 0 {
			text = strings.TrimRight(text[:m[0]]+text[m[1]:], " \n")
		}
	}
	return text
}

// afterReasoning drops the reasoning with which a reply begins. Its opening tag may be missing,
// since some chat templates write it for the model. A reply that was cut inside it said nothing.
func afterReasoning(text string) string {
	for strings.ContainsAny(text, "<[◁") {
		opens, end := reasoningStart().MatchString(text), reasoningEnd().FindStringIndex(text)
		switch {
		case end == nil && opens:
			return ""
		case end == nil, !opens && (reasoningOpen().MatchString(text[:end[0]]) || strings.Count(text[:end[0]], "`")%2 == 1 || json.Valid([]byte(text))):
			return text
		}
		text = strings.TrimSpace(text[end[1]:])
	}
	return text
}

// Parts are what a reply is made of. Each may be empty.
type Parts struct {
	Prose string
	// Code is all the blocks of code, in order.
	Code string
	// JSON is the first object or list. In a fence that is labelled as JSON, it may be invalid.
	JSON string
	// Bare says that the whole reply is its JSON, as a program would parse it.
	Bare bool
}

var (
	fence = lazy.Regexp("(?ms)^[ \t]*(?:```+|~~~+)[ \t]*([\\w+#.-]*)[^\n`]*\n(.*?)(?:(?:```+|~~~+)[ \t\r]*$|\\z)")
	// statement matches the start of a text that is code though it has no fence.
	statement = lazy.Regexp(`^(?:(?s:SELECT\s.*\bFROM\s|select\s.*\bfrom\s.*(?:[=<>*]|;$))|(?:INSERT INTO|DELETE FROM|(?:CREATE|ALTER|DROP) [A-Z]+)\s|UPDATE \S+\s+SET\s|WITH \w+ AS\b|` +
		`(?:def|func|function|fn) \w+\(|class \w+(?:\(.*\))?(?::\n| \{)|import [\w.]+(?: as \w+)?(?:\n|;|$)|from [\w.]+ import |#include\b|#!/|(?:const|let|var) \w+ = |` +
		`(?:sudo|git|ls|rm|cp|mv|grep|curl|docker|kubectl|npm|pip|chmod|mkdir)(?: \S+)* (?:--?\w|\S*/)[^\n]*$|[\w.]+\(.*\);?$)`)
	codeLine = lazy.Regexp(`(?m)(?:[(=\[].*;|\) ?\{|^\s*\}[);]*)[ \t\r]*$`)
)

// Split takes a text that has no reasoning.
func Split(text string) (p Parts) {
	text = strings.TrimSpace(text)
	if isContainer(text) {
		return Parts{JSON: text, Bare: true}
	}
	blocks := fence().FindAllStringSubmatchIndex(text, -1)
	if blocks == nil && isCode(text) {
		return Parts{Code: text}
	}
	done := 0
	for _, m := range blocks {
		language, body := strings.ToLower(text[m[2]:m[3]]), text[m[4]:m[5]]
		p.Prose, done = p.Prose+text[done:m[0]], m[1]
		switch {
		case p.JSON == "" && (language == "json" || language == "" && isContainer(body)):
			p.JSON = strings.TrimSpace(body)
		case language == "text" || language == "markdown" || language == "md":
			p.Prose += body
		default:
			p.Code += body + "\n"
		}
	}
	p.Prose, p.Code = strings.TrimSpace(p.Prose+text[done:]), strings.TrimSpace(p.Code)
	return p
}

func isContainer(text string) bool {
	return strings.IndexAny(strings.TrimSpace(text), "{[") == 0 && json.Valid([]byte(text))
}

func isCode(text string) bool {
	return statement().MatchString(text) || 2*len(codeLine().FindAllStringIndex(text, -1)) > strings.Count(text, "\n")
}
