package scorers

import (
	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers/internal/schema"
	"github.com/goldtape/goldtape/scorers/internal/tree"
)

const schemaRule = "schema"

// Validate returns the misses of the Schema aspect: calls to tools that the request
// does not offer, if it offers any; arguments that break their tool's schema; and,
// where there are no calls, text that breaks the request's output schema. No
// reference in a schema is ever fetched. What cannot be checked goes to Notes.
func (c *Comparer) Validate(request corpus.Request, out corpus.Output) []Miss {
	if len(out.Calls) == 0 {
		source := request.OutputSchema()
		if source == nil {
			return nil
		}
		return c.validate(outputPath, c.schemas.Get(source), tree.Parse(out.Text))
	}
	var misses []Miss
	for _, call := range out.Calls {
		switch s, refused := c.schemas.Tool(request, call.Name); {
		case refused:
			misses = append(misses, Miss{Schema, call.Name, "", parseArguments(call).JSON(), schemaRule, "the request offers no tool of this name"})
		case s != nil:
			misses = append(misses, c.validate(call.Name, s, parseArguments(call))...)
		}
	}
	return misses
}

func (c *Comparer) validate(subject string, s *schema.Schema, value *tree.Node) (misses []Miss) {
	faults, unchecked := s.Validate(value)
	for _, what := range unchecked {
		c.schemas.Note("the schema of " + subject + ": " + what)
	}
	for _, f := range faults {
		misses = append(misses, Miss{Schema, subject + " " + f.Path, "", f.Value, schemaRule, f.Reason})
	}
	return misses
}

// Notes names what Validate has met so far and could not check, each once, sorted.
func (c *Comparer) Notes() []string { return c.schemas.Notes() }
