package config

import (
	"maps"
	"slices"

	"github.com/goldtape/goldtape/internal/config/internal/tree"
)

const defaultScorer = "semantic"

// textOptions are the keys that stand beside a scorer's name, in text and in a rule.
var textOptions = section[Text]{
	"threshold": func(v value, t *Text) { t.Threshold = v.rate(1) },
	"rubric":    func(v value, t *Text) { t.Rubric = v.rubric() },
	"command":   func(v value, t *Text) { t.Command = v.command("[python3, score.py]") },
	"unsure": func(v value, t *Text) {
		if t.UnsureToJudge = v.Text == "judge"; !t.UnsureToJudge {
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
	if v.Kind != tree.Map && v.Kind != tree.Null {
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

var semanticKeys = newSection("semantic", section[Semantic]{
	"model_dir":  func(v value, s *Semantic) { s.ModelDir = v.text("the path of a folder") },
	"embeddings": readEmbeddings,
})

var embeddingsKeys = newSection("semantic.embeddings", section[Embeddings]{
	"model":       func(v value, e *Embeddings) { e.Model = v.text("a model's name") },
	"base_url":    func(v value, e *Embeddings) { readBaseURL(v, &e.provider) },
	"api_key_env": func(v value, e *Embeddings) { readKeyVariable(v, &e.provider) },
	"headers":     func(v value, e *Embeddings) { readHeaders(v, &e.provider) },
})

func readEmbeddings(v value, s *Semantic) {
	embeddingsKeys.read(v, &s.Embeddings)
	if _, ok := v.get("model"); !ok && len(v.Entries) > 0 {
		v.fail("names no model; add a line such as `model: text-embedding-3-small`")
	}
}

func readSemantic(v value, s *Semantic) {
	semanticKeys.read(v, s)
	if dir, ok := v.get("model_dir"); ok && s.Embeddings.Model != "" {
		dir.fail("has no effect, since semantic.embeddings stands in for the local model; keep one")
	}
}

var judgeKeys = newSection("judge", section[Judge]{
	"model":    func(v value, j *Judge) { j.Model = v.text("a model's name") },
	"rubric":   func(v value, j *Judge) { j.Rubric = v.rubric() },
	"params":   func(v value, j *Judge) { j.Params = v.object(notJudgeParams) },
	"provider": func(v value, j *Judge) { candidateProviderKeys.read(v, &j.provider) },
})

var notJudgeParams = map[string]string{
	"model":    "set judge.model",
	"messages": "set judge.rubric",
	"tools":    "remove it, since a judge calls no tools",
}

// checkJudge runs last, since judge may stand below the keys that use it.
func checkJudge(root value, c *Config) {
	judge, _ := root.get("judge")
	if _, ok := c.beside(c.Judge.provider); !ok {
		provider, _ := judge.get("provider")
		provider.fail(unclearHost)
	}
	if judge.Node != nil {
		if _, named := judge.get("model"); named {
			return
		}
	}
	for _, v := range root.file.judged {
		v.fail("uses the judge, which has no model; add `judge: {model: NAME}` at the top level")
	}
}
