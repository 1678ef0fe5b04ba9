package plan

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/prompt"
)

// trusted returns the base's config with the change's candidate, which is all that the
// change gets to say.
func (b *Base) trusted(head *config.Config) (*config.Config, error) {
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
	if err := takeRenames(&c, head); err != nil {
		return nil, err
	}
	c.Candidate = stillTested(head, b.own.Candidate)
	// An address would be sent the base's keys. Another API alone gets its vendor's own.
	c.Candidate.Provider = b.own.Candidate.Provider
	asked := head.Candidate.Provider
	if asked != nil && asked.API != "" && c.Candidate.Provider == nil {
		if err := c.SwapAPI(asked.API); err != nil {
			return nil, err
		}
	}
	if taken := c.Candidate.Provider; asked != nil || taken != nil {
		asked, taken = cmp.Or(asked, &head.Provider), cmp.Or(taken, &c.Provider)
		b.Unasked = asked.API != taken.API || !change.SamePlace(*asked, *taken)
	}
	return &c, nil
}

// stillTested keeps a change from hiding an edit by taking the file out of the config.
func stillTested(head *config.Config, was config.Candidate) config.Candidate {
	now := head.Candidate
	kept := func(file string) string {
		if file == "" || !exists(head.Path(config.FileOf(file))) {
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

// testedFiles keeps a change from hiding an edit by naming another file in its place.
type testedFiles struct {
	head      *config.Config
	was       config.Candidate
	base, now *change.Change
	// edited holds the files of the base's candidate that have other text now, and gone
	// those that are deleted.
	edited, gone map[string]bool
}

// testedFiles returns nil if the change has left them all alone.
func (b *Base) testedFiles(head *config.Config, atBase, now *change.Change) *testedFiles {
	f := &testedFiles{head, b.own.Candidate, atBase, now, map[string]bool{}, map[string]bool{}}
	for _, file := range f.was.Files() {
		before, _ := os.ReadFile(b.own.Path(file)) // the base's requests were made from it
		if after, err := os.ReadFile(head.Path(file)); err != nil {
			f.gone[file] = true
		} else if prompt.Normalize(string(before)) != prompt.Normalize(string(after)) {
			f.edited[file] = true
		}
	}
	if len(f.edited)+len(f.gone) == 0 {
		return nil
	}
	return f
}

// bypassed fails if the base makes a step's request from a file whose fate the run would not see.
func (f *testedFiles) bypassed(t *corpus.Trace, index int) error {
	if f == nil {
		return nil
	}
	for _, files := range [][2]string{
		{f.base.PromptFile(t, index), f.now.PromptFile(t, index)}, {f.was.User, f.head.Candidate.User}, {f.was.Tools, f.head.Candidate.Tools},
	} {
		switch was, now := files[0], files[1]; {
		case was == now:
		case f.edited[config.FileOf(was)] && realPath(f.head.Path(was)) != realPath(f.head.Path(now)):
			return fmt.Errorf("the change edits %s, which the base tests here, and names %s in its place, so --trust-base cannot tell which one counts; make those two changes apart", was, now)
		case f.gone[config.FileOf(was)] && now == "" && len(f.head.Agent.Command) == 0:
			return fmt.Errorf("the change deletes %s, which the base tests here, and names nothing in its place; name its successor under candidate, or the program under agent.command", was)
		}
	}
	return nil
}

// ScorersDir is where the programs of exec scorers run, or "" for the config's folder.
func (b *Base) ScorersDir() string {
	if b == nil || !b.Trusted {
		return ""
	}
	return b.own.Dir
}
