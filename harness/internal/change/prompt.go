package change

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/prompt"
	"github.com/goldtape/goldtape/internal/textfile"
)

type promptFile struct {
	config.Prompt
	template prompt.Template
	used     atomic.Bool
	// foreign holds what looks like another language's placeholder, and unfilled one of
	// those that a request has where the recording has none.
	foreign  []string
	unfilled atomic.Pointer[string]
}

var foreignPlaceholder = regexp.MustCompile(`\$?\{[A-Za-z_]\w*\}`)

func (ch *Change) readPrompt(c *config.Config, p config.Prompt) (*promptFile, error) {
	text, err := textfile.Read(c.Path(p.File))
	if errors.Is(err, textfile.ErrEncoding) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w; name the file that holds the prompt", p.Origin, err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		ch.Notes = append(ch.Notes, p.File+" is empty.")
	}
	file := &promptFile{Prompt: p, template: prompt.Parse(ch.redactor.Text(prompt.Normalize(string(text))))}
	file.foreign = foreignPlaceholder.FindAllString(file.template.String(), -1)
	return file, nil
}

// promptFor returns the file for a step, or nil. An agent's name wins over a trace's
// id, an exact name over a glob, and any of them over "*".
func (ch *Change) promptFor(t *corpus.Trace, agent string) (*promptFile, error) {
	var best, rival *promptFile
	bestRank := 0
	for _, p := range ch.prompts {
		switch rank := p.rank(t.ID, agent); {
		case rank > bestRank:
			best, rival, bestRank = p, nil, rank
		case rank == bestRank && best != nil && p.File != best.File:
			rival = p
		}
	}
	if rival != nil {
		return nil, fmt.Errorf("%s: %q and %q (%s) both give a prompt to the trace %s; make one of them narrower", best.Origin, best.Name, rival.Name, rival.Origin, t.ID)
	}
	return best, nil
}

// PromptFile names the file that gives a step its prompt, or is "".
func (ch *Change) PromptFile(t *corpus.Trace, index int) string {
	if p, _ := ch.promptFor(t, t.Steps[index].Agent); p != nil {
		return p.File
	}
	return ""
}

func (p *promptFile) rank(id, agent string) (rank int) {
	globs := func(name string) bool { ok, _ := path.Match(p.Name, name); return ok && name != "" }
	switch {
	case p.Name == "*":
		rank = 1
	case p.Name == agent:
		rank = 5
	case globs(agent):
		rank = 4
	case p.Name == id:
		rank = 3
	case globs(id):
		rank = 2
	default:
		return 0
	}
	p.used.Store(true)
	return rank
}

// CheckUsed fails if a prompt's name matched nothing that Apply has seen: an edit to
// that file would pass untested.
func (ch *Change) CheckUsed() error {
	for _, p := range ch.prompts {
		if !p.used.Load() {
			return fmt.Errorf("%s: no agent or trace is called %q, so %s would never be tested; see `goldtape list` for the names", p.Origin, p.Name, p.File)
		}
	}
	return nil
}

// Unfilled has a note for each prompt file that Apply has sent with a placeholder which
// only the agent's own code knows how to fill.
func (ch *Change) Unfilled() (notes []string) {
	for _, p := range ch.prompts {
		if name := p.unfilled.Load(); name != nil {
			notes = append(notes, fmt.Sprintf("%s holds %s, which goes to the model as it stands. If your code fills it in, write it as {{%s}}, or cover it with one of the config's masks, or set agent.command in place of candidate.prompt.",
				p.File, *name, strings.Trim(*name, "${}")))
		}
	}
	return slices.Compact(notes)
}

func (ch *Change) applyPrompt(s *Step, t *corpus.Trace, golden corpus.Step) error {
	file, err := ch.promptFor(t, golden.Agent)
	if file == nil {
		return err
	}
	s.reached()
	if text, changed := ch.rewrite(s, file, s.Request.Prompt(), golden.Vars); changed {
		s.Request = s.Request.WithPrompt(text)
		s.Changed |= Prompt
	}
	return nil
}

// rewrite fills a file in place of recorded text, whose final newlines it keeps.
func (ch *Change) rewrite(s *Step, file *promptFile, recorded string, kept map[string]string) (text string, changed bool) {
	plain := prompt.Normalize(recorded)
	text, missing := file.template.Fill(ch.vars, kept)
	// A guess that spans lines may have swallowed lines that the edit deleted.
	doubtful := ""
	if unknown := missing; len(unknown) > 0 {
		guesses := file.template.Recover(plain)
		text, missing = file.template.Fill(ch.vars, kept, guesses)
		s.Guessed = len(missing) == 0
		if at := slices.IndexFunc(unknown, func(name string) bool { return strings.Contains(guesses[name], "\n") }); at >= 0 {
			doubtful = unknown[at]
		}
	}
	if len(missing) > 0 {
		s.Unknown = fmt.Errorf("the recording has no value for {{%s}} of %s; give one under candidate.vars", strings.Join(missing, "}}, {{"), file.File)
		return "", false
	}
	if text = ch.masks.Text(prompt.Normalize(text), plain); text == plain {
		if doubtful != "" {
			s.Unknown = fmt.Errorf("%s gives the recorded text only if {{%s}} stands for several lines, which may be lines that the edit deleted; record or import it again with --replace while the file is as recorded", file.File, doubtful)
		}
		return "", false
	}
	if at := slices.IndexFunc(file.foreign, func(name string) bool { return strings.Contains(text, name) && !strings.Contains(plain, name) }); at >= 0 {
		file.unfilled.Store(&file.foreign[at])
	}
	return text + finalNewlines(recorded), true
}

func finalNewlines(text string) string { return text[len(strings.TrimRight(text, "\r\n")):] }

// Bind keeps in a trace the values of the prompt files' placeholders, while the files
// still match what was recorded. It returns the name of a file that does not, or "".
func (ch *Change) Bind(t *corpus.Trace) (mismatch string, err error) {
	for i := range t.Steps {
		step := &t.Steps[i]
		if i > 0 && step.Agent == t.Steps[i-1].Agent && string(step.Request.System) == string(t.Steps[i-1].Request.System) {
			step.Template, step.Vars = t.Steps[i-1].Template, t.Steps[i-1].Vars
			continue
		}
		file, err := ch.promptFor(t, step.Agent)
		if err != nil {
			return "", err
		}
		if file == nil || step.Vars != nil {
			continue
		}
		recorded := step.Request.Prompt()
		plain := prompt.Normalize(recorded)
		switch values, ok := file.template.Match(plain); {
		case !ok && ch.masks.Text(file.template.String(), plain) != plain:
			mismatch = file.File
		case len(values) > 0:
			step.Template, step.Vars = file.template.String()+finalNewlines(recorded), values
		}
	}
	if ch.user != nil && t.UserTemplate == "" && ch.madeUserMessages(t) {
		t.UserTemplate = ch.user.template.String()
	}
	return mismatch, nil
}
