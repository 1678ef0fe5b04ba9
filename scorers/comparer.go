package scorers

import (
	"context"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers/internal/meaning"
	"github.com/goldtape/goldtape/scorers/internal/schema"
	"github.com/goldtape/goldtape/scorers/internal/tree"
)

// Options configure a Comparer.
type Options struct {
	// Text compares replies that are prose; nil ignores them.
	Text  Text
	Tools []Tool
	// Output holds the rules for replies that are JSON.
	Output []Rule
}

// A Comparer scores outputs. It is safe for concurrent use.
type Comparer struct {
	text     Text
	tools    []declaration
	output   []*tree.Rule
	schemas  schema.Cache
	contexts meaning.Contexts
}

// New returns a Comparer, or an error for the first bad rule or tool.
func New(o Options) (*Comparer, error) {
	if err := checkText(o.Text); err != nil {
		return nil, err
	}
	output, err := compile(o.Output)
	if err != nil {
		return nil, err
	}
	c := &Comparer{text: o.Text, output: output, contexts: meaning.NewContexts()}
	for _, t := range o.Tools {
		d, err := declare(t)
		if err != nil {
			return nil, err
		}
		c.tools = append(c.tools, d)
	}
	return c, nil
}

// Compare returns every miss of every aspect but Schema: first those of calls, then
// those of the reply. Call ids and the order of calls are ignored. It fails if a
// Text scorer does, or if rules conflict on either output.
func (c *Comparer) Compare(ctx context.Context, request corpus.Request, golden, candidate corpus.Output) ([]Miss, error) {
	var misses []Miss
	if !slices.EqualFunc(golden.Calls, candidate.Calls, sameCall) {
		pairs, err := c.PairCalls(ctx, golden.Calls, candidate.Calls)
		if err != nil {
			return nil, err
		}
		for _, p := range pairs {
			misses = append(misses, p.Misses...)
		}
	}
	if golden.Text == candidate.Text {
		return misses, nil
	}
	found, err := c.compareReplies(ctx, request, golden.Text, candidate)
	if err != nil {
		return nil, err
	}
	return append(misses, found...), nil
}

// Check returns an error if two rules or two globs conflict on an output. Run on the
// goldens, it finds them before any model call is paid for.
func (c *Comparer) Check(out corpus.Output) error {
	for _, tool := range toolNames(out.Calls, nil) {
		s, err := c.settings(tool)
		if err != nil {
			return err
		}
		if len(s.named)+len(s.globbed) < 2 {
			continue
		}
		if _, err := s.arguments(tool, out.Calls, map[*tree.Node]int{}); err != nil {
			return err
		}
	}
	if len(c.output) < 2 {
		return nil
	}
	return tree.Parse(out.Text).Mark(outputPath, c.output)
}

// missesOf gives the aspect free to the differences under a FreeText rule.
func missesOf(differences []tree.Difference, subject string, exact, free Aspect) (misses []Miss) {
	for _, d := range differences {
		aspect := exact
		if d.FreeText {
			aspect = free
		}
		misses = append(misses, Miss{aspect, subject + " " + d.Path(), d.Golden.JSON(), d.Candidate.JSON(), d.Rule, d.Reason})
	}
	return misses
}
