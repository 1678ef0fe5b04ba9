package config

import (
	"github.com/goldtape/goldtape/internal/yamltree"
)

// version is the newest format of the file that this release reads.
const version = 1

var configKeys = newSection(topLevel, section[Config]{
	"version":       func(value, *Config) {}, // read before the others
	"corpus":        func(v value, c *Config) { c.Corpus = v.text("the path of a folder") },
	"provider":      func(v value, c *Config) { providerKeys.read(v, &c.Provider) },
	"candidate":     func(v value, c *Config) { candidateKeys.read(v, &c.Candidate) },
	"text":          func(v value, c *Config) { readText(v, &c.Text) },
	"semantic":      func(v value, c *Config) { readSemantic(v, &c.Semantic) },
	"judge":         func(v value, c *Config) { judgeKeys.read(v, &c.Judge) },
	"expect":        func(v value, c *Config) { c.Expect = readExpect(v) },
	"claims":        func(v value, c *Config) { c.Claims = readClaims(v) },
	"tool_errors":   func(v value, c *Config) { c.ToolErrors = v.pattern() },
	"tools":         func(v value, c *Config) { c.Tools = readTools(v) },
	"output":        func(v value, c *Config) { c.Output = readRules(v) },
	"gate":          func(v value, c *Config) { readGate(v, &c.Gate) },
	"agent":         func(v value, c *Config) { agentKeys.read(v, &c.Agent) },
	"masks":         func(v value, c *Config) { c.Masks = readPatterns(v, "mask") },
	"redact":        func(v value, c *Config) { c.Redact = readPatterns(v, "pattern") },
	"personal_data": func(v value, c *Config) { c.ReplacePersonal = v.choice("keep", "replace") == "replace" },
	"signatures":    func(v value, c *Config) { signatureKeys.read(v, &c.Signatures) },
})

func readConfig(root value, c *Config) {
	if v, ok := root.get("version"); ok {
		if n := 0; v.Decode(&n) != nil || n < 1 {
			v.want("version: 1")
		} else if n > version {
			// A newer format's keys would all be reported as unknown.
			v.fail("is %d, but this release reads version %d; upgrade goldtape", n, version)
			return
		}
	} else if root.Kind == yamltree.Map || root.Kind == yamltree.Null {
		root.fail("has no version; add the line `version: %d`", version)
	}
	configKeys.read(root, c)
	c.Provider.fillVendors()
	if p := c.Candidate.Provider; p != nil && !p.inherit(c.Provider) {
		candidate, _ := root.get("candidate")
		provider, _ := candidate.get("provider")
		provider.fail(unclearHost)
	}
	checkJudge(root, c)
}

const unclearHost = "has an api and a key or headers of its own, which may be for provider.base_url or for the vendor's own endpoint; give it a base_url"
