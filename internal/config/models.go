package config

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
