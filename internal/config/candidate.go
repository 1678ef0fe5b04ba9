package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/prompt"
	"github.com/goldtape/goldtape/internal/yamltree"
)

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

func readPrompts(v value, c *Candidate) {
	if v.Kind != yamltree.Map {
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

// SwapAPI does what candidate.provider.api does, for a flag.
func (c *Config) SwapAPI(api string) error {
	switch p := c.Candidate.Provider; {
	case !slices.Contains(apis, api):
		return fmt.Errorf("--api is %q; write one of %s", api, strings.Join(apis, ", "))
	case p == nil:
		c.Candidate.Provider = &Provider{API: api}
		c.Candidate.Provider.inherit(c.Provider) // it has no credentials that could go astray
	case p.API != api:
		return fmt.Errorf("the config's candidate.provider may hold a key for another API; set candidate.provider.api to %s there, in place of --api", api)
	}
	return nil
}

// PromptFlag is the Origin of a Prompt that the command line gave.
const PromptFlag = "--prompt"

// FileOf takes the key off a name such as "prompts.yaml#support.system".
func FileOf(name string) string {
	file, _ := prompt.SplitKey(name)
	return file
}
