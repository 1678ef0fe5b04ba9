package harness

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/internal/config"
)

// trusted returns the base's config with the change's candidate, which is all that the
// change gets to say.
func (b *base) trusted(head *config.Config) (*config.Config, error) {
	c := *b.own
	c.Dir, c.Corpus = head.Dir, realPath(b.own.Path(b.own.Corpus))
	if !exists(c.Corpus) {
		return nil, fmt.Errorf("it has no corpus %s for --trust-base to take; merge the goldens first", b.own.Corpus)
	}
	if model := b.own.Path(c.Semantic.ModelDir); c.Semantic.ModelDir != "" && exists(model) {
		c.Semantic.ModelDir = model
	}
	if len(head.Agent.Command) > 0 {
		c.Agent.Command = head.Agent.Command
	}
	c.Candidate, c.Tools = stillTested(head, b.own.Candidate), renamedAs(head, c.Tools)
	// An address would be sent the base's keys. Another API alone gets its vendor's own.
	c.Candidate.Provider = b.own.Candidate.Provider
	b.Trusted = true
	if asked := head.Candidate.Provider; asked != nil && asked.API != "" && c.Candidate.Provider == nil {
		return &c, c.SwapAPI(asked.API)
	}
	return &c, nil
}

// stillTested keeps a change from hiding an edit by taking the file out of the config.
func stillTested(head *config.Config, was config.Candidate) config.Candidate {
	now := head.Candidate
	kept := func(file string) string {
		if file == "" || !exists(head.Path(file)) {
			return ""
		}
		return file
	}
	now.User, now.Tools = cmp.Or(now.User, kept(was.User)), cmp.Or(now.Tools, kept(was.Tools))
	for _, p := range was.Prompts {
		named := func(q config.Prompt) bool {
			return q.Name == p.Name || q.Name == "*" && len(head.Candidate.Prompts) == 1
		}
		if kept(p.File) != "" && !slices.ContainsFunc(head.Candidate.Prompts, named) {
			now.Prompts = append(slices.Clip(now.Prompts), p)
		}
	}
	return now
}

// renamedAs gives tools the names that they have in another config, and keeps their rules.
func renamedAs(other *config.Config, tools []config.Tool) []config.Tool {
	tools = slices.Clone(tools)
	for i, t := range tools {
		if t.Was != "" && other.Renames()[t.Was] == "" {
			tools[i].Name, tools[i].Was = t.Was, ""
		}
	}
	for _, renamed := range other.Tools {
		if renamed.Was == "" {
			continue
		}
		at := slices.IndexFunc(tools, func(t config.Tool) bool { return cmp.Or(t.Was, t.Name) == renamed.Was })
		if at < 0 {
			at, tools = len(tools), append(tools, config.Tool{Origin: renamed.Origin})
		}
		tools[at].Name, tools[at].Was = renamed.Name, renamed.Was
	}
	return tools
}

// scorersDir is where the programs of exec scorers run, or "" for the config's folder.
func (b *base) scorersDir() string {
	if b == nil || !b.Trusted {
		return ""
	}
	return b.own.Dir
}
