package config

import (
	"maps"
	"slices"

	"github.com/goldtape/goldtape/internal/yamltree"
)

const defaultScorer = "semantic"

// textOptions are the keys that stand beside a scorer's name, in text and in a rule.
var textOptions = section[Text]{
	"threshold": func(v value, t *Text) { t.Threshold = v.rate(1) },
	"rubric":    func(v value, t *Text) { t.Rubric = v.rubric() },
	"command":   func(v value, t *Text) { t.Command = v.command("[python3, score.py]") },
	"unsure": func(v value, t *Text) {
		t.UnsureToJudge = v.Text == "judge"
		if !t.UnsureToJudge {
			v.want("judge, or remove the key")
		}
	},
}

var textKeys = newSection("text", extended(textOptions, section[Text]{
	"scorer": func(v value, t *Text) { t.Scorer = v.scorer() },
}))

func (v value) scorer() string {
	return v.choice("semantic", "strict", "tolerance", "judge", "exec", "ignore")
}

func (v value) rubric() string { return v.text("what the judge should look for, in words") }

func readText(v value, t *Text) {
	if v.Kind != yamltree.Map && v.Kind != yamltree.Null {
		t.Scorer = v.scorer()
	} else {
		textKeys.read(v, t)
	}
	checkText(v, *t)
}

// Takes reports whether a key, such as "threshold", has an effect on this scorer.
func (t Text) Takes(key string) bool {
	switch key {
	case "threshold":
		return slices.Contains([]string{"semantic", "tolerance", "exec"}, t.Scorer)
	case "rubric":
		return t.UsesJudge()
	case "command":
		return t.Scorer == "exec"
	}
	return t.Scorer == "semantic" || t.Scorer == "exec"
}

// UsesJudge reports whether any pair may go to the judge.
func (t Text) UsesJudge() bool { return t.Scorer == "judge" || t.UnsureToJudge }

var takenBy = map[string]string{
	"threshold": "semantic, tolerance or exec",
	"rubric":    "judge or `unsure: judge`",
	"command":   "exec",
	"unsure":    "semantic or exec",
}

func checkText(v value, t Text) {
	if t.Scorer == "" { // it has been reported
		return
	}
	for _, key := range slices.Sorted(maps.Keys(takenBy)) {
		if option, ok := v.get(key); ok && !t.Takes(key) {
			option.fail("has no effect on %s; remove it, or use %s", t.Scorer, takenBy[key])
		}
	}
	if _, ok := v.get("command"); !ok && t.Scorer == "exec" {
		key := "text"
		if v.place == "text" {
			key = "scorer"
		}
		v.fail("uses exec with no command; write {%s: exec, command: [python3, score.py]}", key)
	}
	if t.UsesJudge() {
		v.file.judged = append(v.file.judged, v)
	}
}
