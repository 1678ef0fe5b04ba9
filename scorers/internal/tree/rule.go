package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

// A Kind says what a Rule does.
type Kind int

// The kinds of Rule.
const (
	// Plain wants equal values, or ones that Rule.Compare accepts.
	Plain Kind = iota
	Ignore
	Unordered
	// Text hands strings to Rule.Score.
	Text
)

// A Rule is a filter and a comparer. Two rules of one Name count as the same.
type Rule struct {
	Path *jsonpath.Path
	// Source is the path as the user wrote it.
	Source, Origin string
	Name           string
	Kind           Kind
	// Compare returns "" for two unequal scalars that are close enough, or else why not.
	Compare func(golden, candidate any) string
	Score   func(ctx context.Context, golden, candidate string) (match bool, reason string, err error)
}

var exact = &Rule{Name: "exact"}

// Mark gives each node of a document the rule that selects it. Earlier layers override
// later ones; within a layer, two different rules for one node are an error.
func (n *Node) Mark(subject string, layers ...[]*Rule) error {
	for _, rules := range layers {
		marked := map[*Node]bool{}
		for _, rule := range rules {
			for _, found := range rule.Path.SelectLocated(n.Value) {
				node := n.at(found.Path)
				if node.rule == nil {
					node.rule, marked[node] = rule, true
				} else if marked[node] && node.rule.Name != rule.Name {
					return Conflict(subject+" "+node.Path(), node.rule, rule)
				}
				for above := node.parent; above != nil && !above.refined; above = above.parent {
					above.refined = true
				}
			}
		}
	}
	return nil
}

func (n *Node) at(path spec.NormalizedPath) *Node {
	for _, selector := range path {
		switch selector := selector.(type) {
		case spec.Name:
			n = n.members[string(selector)]
		case spec.Index:
			n = n.elements[selector]
		}
	}
	return n
}

// Conflict returns the error for two different rules that select one node.
func Conflict(path string, first, second *Rule) error {
	message := fmt.Sprintf("two rules select %s: %s (%s) here, and %s (%s) at %s; remove one, or narrow its path",
		path, second.Source, second.Name, first.Source, first.Name, cmp.Or(first.Origin, "an earlier entry"))
	if second.Origin != "" {
		message = second.Origin + ": " + message
	}
	return errors.New(message)
}

// ownRule prefers the golden's, so that a candidate cannot pick its own rule by
// meeting a filter.
func ownRule(golden, candidate *Node) *Rule {
	if golden != nil && golden.rule != nil {
		return golden.rule
	}
	if candidate != nil {
		return candidate.rule
	}
	return nil
}

// guarded reports whether a node below n has a Plain rule of its own.
func (n *Node) guarded() bool {
	if n == nil || !n.refined {
		return false
	}
	for _, child := range n.Children() {
		if child.rule != nil && child.rule.Kind == Plain || child.guarded() {
			return true
		}
	}
	return false
}
