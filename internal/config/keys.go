package config

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/config/internal/tree"
)

// version is the newest format of the file that this release reads.
const version = 1

var configKeys = newSection(topLevel, section[Config]{
	"version":     func(value, *Config) {}, // read before the others
	"corpus":      func(v value, c *Config) { c.Corpus = v.text("the path of a folder") },
	"provider":    func(v value, c *Config) { providerKeys.read(v, &c.Provider) },
	"candidate":   func(v value, c *Config) { candidateKeys.read(v, &c.Candidate) },
	"text":        func(v value, c *Config) { readText(v, &c.Text) },
	"semantic":    func(v value, c *Config) { readSemantic(v, &c.Semantic) },
	"judge":       func(v value, c *Config) { judgeKeys.read(v, &c.Judge) },
	"expect":      func(v value, c *Config) { c.Expect = readExpect(v) },
	"tool_errors": func(v value, c *Config) { c.ToolErrors = v.pattern() },
	"tools":       func(v value, c *Config) { c.Tools = readTools(v) },
	"output":      func(v value, c *Config) { c.Output = readRules(v) },
	"gate":        func(v value, c *Config) { readGate(v, &c.Gate) },
	"agent":       func(v value, c *Config) { agentKeys.read(v, &c.Agent) },
	"masks":       func(v value, c *Config) { c.Masks = readPatterns(v, "mask") },
	"redact":      func(v value, c *Config) { c.Redact = readPatterns(v, "pattern") },
	"signatures":  func(v value, c *Config) { signatureKeys.read(v, &c.Signatures) },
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
	} else if root.Kind == tree.Map || root.Kind == tree.Null {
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

var candidateKeys = newSection("candidate", section[Candidate]{
	"prompt": readPrompts,
	"user":   func(v value, c *Candidate) { c.User = v.filePath() },
	"vars":   readVars,
	"model":  func(v value, c *Candidate) { c.Model = v.text("a model's name") },
	"params": func(v value, c *Candidate) { c.Params = v.object(notParams) },
	"tools":  func(v value, c *Candidate) { c.Tools = v.filePath() },
	"provider": func(v value, c *Candidate) {
		if len(v.entries()) > 0 {
			c.Provider = &Provider{}
			candidateProviderKeys.read(v, c.Provider)
		}
	},
})

func (v value) filePath() string {
	if strings.Contains(v.Text, "\n") {
		v.fail("holds lines of text; save them in a file and write its path here")
		return ""
	}
	return v.text("the path of a file")
}

func readPrompts(v value, c *Candidate) {
	if v.Kind != tree.Map {
		c.Prompts = []Prompt{{Name: "*", File: v.filePath(), Origin: v.origin()}}
		return
	}
	for _, entry := range v.entries() {
		c.Prompts = append(c.Prompts, Prompt{Name: entry.glob(), File: entry.filePath(), Origin: entry.origin()})
	}
}

func readVars(v value, c *Candidate) {
	c.Vars = map[string]string{}
	for _, entry := range v.entries() {
		if !entry.isScalar() {
			entry.want(`text, or "" for none`)
		}
		c.Vars[entry.key] = entry.Text
	}
}

// notParams holds the fix for each member of a request that is not a parameter.
var notParams = map[string]string{
	"model":    "set candidate.model",
	"messages": "set candidate.prompt or candidate.user",
	"tools":    "set candidate.tools to a file of definitions",
}

// object returns a map as JSON, or nil if it is empty. fixes holds the keys that it may not have.
func (v value) object(fixes map[string]string) jsontext.Value {
	entries := v.entries()
	for _, entry := range entries {
		if fix, refused := fixes[entry.key]; refused {
			entry.fail("is not a parameter; %s", fix)
		}
	}
	if len(entries) == 0 {
		return nil
	}
	return v.data()
}

// data returns any value as JSON.
func (v value) data() jsontext.Value {
	data, problems := v.JSON()
	v.file.problems = append(v.file.problems, problems...)
	return data
}

var gateKeys = newSection("gate", extended(policyKeys, section[Gate]{
	"false_alarm":     func(v value, g *Gate) { g.FalseAlarm = v.rate() },
	"max_calls":       func(v value, g *Gate) { g.MaxCalls = v.whole(1) },
	"min_guarded":     func(v value, g *Gate) { g.MinGuarded = v.rate(0, 1) },
	"steady":          func(v value, g *Gate) { g.Steady = v.rate() },
	"unsteady":        func(v value, g *Gate) { g.Unsteady = v.rate() },
	"thin_harm":       func(v value, g *Gate) { g.ThinHarm = v.rate() },
	"placebo":         readPlacebo,
	"allow_unchecked": func(v value, g *Gate) { g.AllowUnchecked = v.boolean() },
}))

func readGate(v value, g *Gate) {
	gateKeys.read(v, g)
	settlePolicy(v, g)
	if g.Unsteady == 0 || g.Unsteady > g.Steady { // zero has been reported
		return
	}
	steady, hasSteady := v.get("steady")
	unsteady, hasUnsteady := v.get("unsteady")
	switch {
	case hasSteady && hasUnsteady:
		unsteady.fail("is %v, which does not exceed gate.steady (%v, line %d); raise it or lower that", g.Unsteady, g.Steady, steady.line)
	case hasUnsteady:
		unsteady.fail("is %v, which does not exceed gate.steady (%v by default); raise it or lower that", g.Unsteady, g.Steady)
	default:
		steady.fail("is %v, which is not below gate.unsteady (%v by default); lower it or raise that", g.Steady, g.Unsteady)
	}
}

var placeboLine = regexp.MustCompile(`^.*\{\{id\}\}.*$`)

func readPlacebo(v value, g *Gate) {
	switch line := strings.TrimSpace(v.Text); {
	case v.Kind == tree.Bool:
		if !v.boolean() {
			g.Placebo = ""
		}
	case placeboLine.MatchString(line):
		g.Placebo = line
	default:
		v.want(`true, false, or one line in quotes that holds {{id}}, such as "` + defaultPlacebo + `"`)
	}
}
