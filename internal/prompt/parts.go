package prompt

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/lazy"
)

// Parts is what a structured file says of a request. Traces store it.
type Parts struct {
	Messages []Message `json:"messages"`
	Model    string    `json:"model,omitzero"`
	// Params is an object, in the file's own names.
	Params jsontext.Value `json:"params,omitzero"`
	// Other is an object of all else that may shape the request, such as tools or an output schema.
	Other jsontext.Value `json:"other,omitzero"`
}

// A Message has the role "system", "user" or "assistant", or "" where the file leaves that open.
type Message struct {
	Role    string `json:"role,omitzero"`
	Content string `json:"content"`
}

func (p *Parts) add(role, content string) {
	role = strings.ToLower(role)
	role = cmp.Or(map[string]string{"developer": "system", "human": "user", "model": "assistant", "ai": "assistant"}[role], role)
	if content = strings.Trim(Normalize(content), space); content != "" {
		p.Messages = append(p.Messages, Message{role, content})
	}
}

var errNoMessages = errors.New("it holds no text, and no list of messages with a role and content; name the key of the prompt's text, as in prompts.yaml#support.system")

// partsOf reads a list of messages, or a map with one or with a system and a user text, beside its settings.
func partsOf(data jsontext.Value) (*Parts, error) {
	p, settings := &Parts{}, jsonx.Members(data)
	var others []jsontext.Value
	for _, role := range []string{"system", "user"} {
		if text := settings.String(role); text != "" {
			p.add(role, text)
			settings = settings.Without(role)
		}
	}
	for _, raw := range slices.Concat(jsonx.Elements(data), jsonx.Elements(settings.Get("messages"))) {
		m := jsonx.Members(raw)
		content := m.Get("content")
		p.add(m.String("role"), jsonx.String(content))
		for _, part := range jsonx.Elements(content) {
			p.add(m.String("role"), jsonx.Members(part).String("text"))
			others = append(others, jsonx.Members(part).Without("text").Value())
		}
		if rest := m.Without("role", "content"); len(rest) > 0 {
			others = append(others, rest.Value())
		}
	}
	if len(p.Messages) == 0 {
		return nil, errNoMessages
	}
	p.readSettings(append(settings.Without("messages"), jsonx.Build("messages", others)...))
	return p, nil
}

// about lists the settings that only describe a file.
var about = []string{"$schema", "name", "displayName", "title", "description", "author", "authors", "tags", "version", "variant", "metadata", "sample", "testData", "evaluators"}

// readSettings knows GitHub's model and modelParameters, dotprompt's config, and Prompty's model in both its forms.
func (p *Parts) readSettings(settings jsonx.Object) {
	var params, other jsonx.Object
	var read func(prefix string, members jsonx.Object)
	read = func(prefix string, members jsonx.Object) {
		for _, m := range members {
			path, text := prefix+m.Name, jsonx.String(m.Value)
			switch {
			case slices.Contains(about, path), path == "input.schema":
			case strings.Contains(text, "${"): // the program looks it up
				other = other.With(path, m.Value)
			case text != "" && slices.Contains([]string{"model", "model.id", "model.configuration.name", "model.configuration.azure_deployment"}, path):
				p.Model = text
			case path == "config.version":
				other = other.With(path, m.Value)
			case slices.Contains(paramHolders, strings.TrimSuffix(prefix, ".")), slices.Contains([]string{"temperature", "top_p", "max_tokens"}, path):
				params = params.With(m.Name, m.Value)
			case m.Value.Kind() == jsontext.KindBeginObject && (slices.Contains(paramHolders, path) || slices.Contains([]string{"model", "model.configuration", "input"}, path)):
				read(path+".", jsonx.Members(m.Value))
			default:
				other = other.With(path, m.Value)
			}
		}
	}
	read("", settings)
	p.Params, p.Other = params.OrNil(), other.OrNil()
}

var paramHolders = []string{"modelParameters", "config", "parameters", "params", "model.parameters", "model.options"}

var (
	promptyRole   = lazy.Regexp(`(?im)^[ \t]*#?[ \t]*(?:(system|developer|user|assistant)(?:\[[^\n]*\])?|\{\{[^{}\n]*role[^{}\n]*\}\})[ \t]*:[ \t]*$`)
	dotpromptRole = lazy.Regexp(`\{\{~?\s*(?:role\s+["'](\w+)["']|history|(?:role|media|section)\s[^{}]*)\s*~?\}\}`)
)

// splitRoles cuts a body at its role markers. What makes messages that the text does not show, as a
// history or a loop of turns, is left out. shape then lists those places among the roles.
func splitRoles(body string, prompty bool) (_ []Message, shape []string) {
	marker := dotpromptRole()
	if prompty {
		marker = promptyRole()
	}
	var p Parts
	blocks, role, at, hidden := outerBlocks(body), "", 0, false
	for _, m := range marker.FindAllStringSubmatchIndex(body, -1) {
		from, to, named := m[0], m[1], m[2] >= 0
		if from < at {
			continue
		}
		if n := slices.IndexFunc(blocks, func(b [2]int) bool { return b[0] < from && from < b[1] }); n >= 0 {
			from, to, named = blocks[n][0], blocks[n][1], false
		}
		p.add(role, body[at:max(at, from)])
		if named {
			role = body[m[2]:m[3]]
		}
		at, hidden = to, hidden || !named || strings.Contains(body[from:to], "[")
		shape = append(shape, strings.TrimSpace(body[from:to]))
	}
	p.add(role, body[at:])
	if !hidden {
		shape = nil
	}
	return p.Messages, shape
}

// outerBlocks lists the spans of the loops and conditions that stand in no other.
func outerBlocks(source string) (spans [][2]int) {
	depth, from := 0, 0
	for _, m := range tags.scan(source) {
		switch {
		case m.kind == condition, m.kind == loop:
			if depth == 0 {
				from = m.from
			}
			depth++
		case m.kind == end && depth > 0:
			depth--
			if depth == 0 {
				spans = append(spans, [2]int{from, m.to})
			}
		}
	}
	return spans
}
