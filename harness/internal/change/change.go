// Package change turns a golden trace and the config's candidate into the requests that
// the changed agent would make. It imports corpus and the module's internal packages.
package change

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// Parts is a set of the parts of a request.
type Parts uint8

// The parts.
const (
	Prompt Parts = 1 << iota
	User
	Model
	Params
	Tools
	Provider
)

// Names lists the parts in words.
func (p Parts) Names() []string {
	names := []string{}
	for i, name := range []string{"prompt", "user template", "model", "parameters", "tools", "provider"} {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// A Change is a candidate with its files read. It is safe for concurrent use.
type Change struct {
	prompts []*promptFile
	user    *promptFile
	vars    map[string]string
	model   string
	params  jsonx.Object
	// tools is nil to keep the recorded ones.
	tools []jsontext.Value
	// renames maps a tool's old name to its new one.
	renames map[string]string
	// elsewhere means that the candidate is asked of another provider.
	elsewhere bool
}

// Load reads the files that the config's candidate names.
func Load(c *config.Config) (*Change, error) {
	ch := &Change{vars: c.Candidate.Vars, model: c.Candidate.Model, params: jsonx.Members(c.Candidate.Params), renames: map[string]string{}}
	if other := c.Candidate.Provider; other != nil {
		ch.elsewhere = other.BaseURL != c.Provider.BaseURL || !maps.Equal(other.Headers, c.Provider.Headers)
	}
	for _, tool := range c.Tools {
		if tool.Was != "" {
			ch.renames[tool.Was] = tool.Name
		}
	}
	for _, p := range c.Candidate.Prompts {
		file, err := readPrompt(c, p)
		if err != nil {
			return nil, err
		}
		ch.prompts = append(ch.prompts, file)
	}
	var err error
	if c.Candidate.User != "" {
		if ch.user, err = readPrompt(c, config.Prompt{File: c.Candidate.User, Origin: "candidate.user"}); err != nil {
			return nil, err
		}
	}
	if c.Candidate.Tools != "" {
		if ch.tools, err = ReadTools(c.Path(c.Candidate.Tools)); err != nil {
			return nil, err
		}
	}
	return ch, nil
}

// ReadTools reads a JSON or YAML file of tool definitions. The list is never nil.
func ReadTools(path string) ([]jsontext.Value, error) {
	data, err := config.ReadData(path)
	if err != nil {
		return nil, err
	}
	tools, err := wire.ParseTools(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return append([]jsontext.Value{}, tools...), nil
}

// Empty reports whether the change could alter no request at all.
func (ch *Change) Empty() bool {
	return len(ch.prompts)+len(ch.params)+len(ch.renames) == 0 && ch.user == nil && ch.model == "" && ch.tools == nil && !ch.elsewhere
}

// A Step is a golden step's request after the change.
type Step struct {
	Request corpus.Request
	// Changed is zero if the request is the recorded one.
	Changed Parts
	// Unknown says why the request could not be learned, or is nil.
	Unknown error
	// Guessed means that a placeholder had no kept value, and one was read from the
	// recorded text with the new template.
	Guessed bool
}

// Apply returns the candidate for each step of a trace.
func (ch *Change) Apply(t *corpus.Trace) ([]Step, error) {
	steps := make([]Step, len(t.Steps))
	history := historyEditor{Change: ch, recordedTemplate: t.UserTemplate}
	// A step that was offered no tools, in a run that has some, is a call of another kind.
	toolless := !slices.ContainsFunc(t.Steps, func(s corpus.Step) bool { return s.Request.Tools != nil })
	var head Step
	for i, golden := range t.Steps {
		if i == 0 || !sameHead(golden, t.Steps[i-1]) {
			head = Step{Request: golden.Request}
			if err := ch.applyPrompt(&head, t, golden); err != nil {
				return nil, err
			}
			ch.applySettings(&head, toolless)
		}
		steps[i] = head
		history.apply(&steps[i], golden.Request)
	}
	return steps, nil
}

// sameHead reports whether two steps differ only in their messages.
func sameHead(a, b corpus.Step) bool {
	x, y := a.Request, b.Request
	return a.Agent == b.Agent && x.API == y.API && x.Model == y.Model && maps.Equal(a.Vars, b.Vars) &&
		string(x.System) == string(y.System) && string(x.Tools) == string(y.Tools) && string(x.Params) == string(y.Params)
}

func (ch *Change) applySettings(s *Step, toolless bool) {
	recorded, r := s.Request, s.Request
	if len(ch.renames) > 0 {
		r = r.WithToolsRenamed(ch.renames)
	}
	if ch.tools != nil && (toolless || r.Tools != nil) {
		r = r.WithFunctions(ch.tools)
	}
	if len(ch.params) > 0 {
		r = r.WithParams(ch.params)
	}
	if ch.model != "" && ch.model != r.Model {
		s.Request.Model = ch.model
		s.Changed |= Model
	}
	if !jsonx.Equal(r.Tools, recorded.Tools) {
		s.Request.Tools = r.Tools
		s.Changed |= Tools
	}
	if !jsonx.Equal(r.Params, recorded.Params) {
		s.Request.Params = r.Params
		s.Changed |= Params
	}
	if ch.elsewhere {
		s.Changed |= Provider
	}
}

// Rename gives the calls of a golden or a baseline sample their tools' new names.
func (ch *Change) Rename(out corpus.Output) corpus.Output {
	if len(ch.renames) == 0 {
		return out
	}
	out.Calls = slices.Clone(out.Calls)
	for i, call := range out.Calls {
		if name, ok := ch.renames[call.Name]; ok {
			out.Calls[i].Name = name
		}
	}
	return out
}
