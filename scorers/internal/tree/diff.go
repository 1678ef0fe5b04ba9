package tree

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
)

// A Difference is one place where two documents disagree. One node may be absent.
type Difference struct {
	Golden, Candidate *Node
	Rule, Reason      string
	// FreeText is set under a Text rule.
	FreeText bool
}

// Path is the golden's where it has one. In an unordered list the candidate's may differ.
func (d Difference) Path() string { return cmp.Or(d.Golden, d.Candidate).Path() }

// A Differ makes one comparison. Its results count only if Err then returns nil.
type Differ struct {
	ctx context.Context
	err error
	// skipText takes free text for equal, so that pairing asks a costly scorer only
	// about values that agree otherwise.
	skipText bool
	scored   map[question]answer
}

type question struct {
	rule              *Rule
	golden, candidate string
}

type answer struct {
	match  bool
	reason string
}

// NewDiffer returns a Differ whose Text rules run under ctx.
func NewDiffer(ctx context.Context) *Differ {
	return &Differ{ctx: ctx, scored: map[question]answer{}}
}

// Err returns the first failure of a Text rule, starting with its path.
func (d *Differ) Err() error { return d.err }

// Diff returns the differences between two marked documents.
func (d *Differ) Diff(golden, candidate *Node) []Difference {
	return d.diff(nil, golden, candidate, exact)
}

// diff appends to out. The rule is the nearest one above the nodes.
func (d *Differ) diff(out []Difference, g, c *Node, rule *Rule) []Difference {
	own := ownRule(g, c)
	unordered := own != nil && own.Kind == Unordered
	switch {
	case unordered && rule.Kind == Ignore:
		rule = exact
	case own != nil && !unordered:
		rule = own
	}
	switch {
	case rule.Kind == Ignore && (g == nil || !g.refined) && (c == nil || !c.refined):
		return out
	case g.isList() && c.isList() && unordered:
		for _, p := range d.pair(g.elements, c.elements, rule, math.MaxInt) {
			before := len(out)
			out = d.diff(out, p.Golden, p.Candidate, rule)
			if len(out) == before+1 && out[before].Rule == exact.Name && out[before].Golden == p.Golden && out[before].Candidate == p.Candidate {
				out[before].Rule = own.Name
			}
		}
		return out
	case g.isList() && c.isList(), g.isObject() && c.isObject():
		return d.diffChildren(out, g, c, rule)
	case rule.Kind == Ignore:
		// The shapes differ, and rules further down still want their values.
		return d.diffChildren(d.diffChildren(out, g, nil, rule), nil, c, rule)
	}
	if match, reason := d.compare(g, c, rule); !match {
		out = append(out, Difference{g, c, rule.Name, reason, rule.Kind == Text && !g.guarded() && !c.guarded()})
	}
	return out
}

// diffChildren takes two objects, two lists, or any node and nil.
func (d *Differ) diffChildren(out []Difference, g, c *Node, rule *Rule) []Difference {
	for _, child := range g.Children() {
		out = d.diff(out, child, c.counterpart(child), rule)
	}
	for _, child := range c.Children() {
		if g.counterpart(child) == nil {
			out = d.diff(out, nil, child, rule)
		}
	}
	return out
}

func (n *Node) counterpart(child *Node) *Node {
	if n.isList() && child.index < len(n.elements) {
		return n.elements[child.index]
	}
	if n.isObject() {
		return n.members[child.name]
	}
	return nil
}

// compare takes nodes that are not containers of one kind.
func (d *Differ) compare(g, c *Node, rule *Rule) (match bool, reason string) {
	switch {
	case c == nil:
		return false, "the candidate leaves it out"
	case g == nil:
		return false, "the candidate adds it"
	case g.Container() || c.Container():
	case g.Value == c.Value, sameEncoded(g, c):
		return true, ""
	case !g.Valid() && !c.Valid():
		return false, "neither is valid JSON, and the texts differ"
	case rule.Compare != nil && g.Valid() && c.Valid():
		reason = rule.Compare(g.Value, c.Value)
		return reason == "", reason
	}
	if g.kind() != c.kind() {
		return false, fmt.Sprintf("the golden has %s, and the candidate has %s", g.kind(), c.kind())
	}
	if text, ok := g.Value.(string); ok && rule.Kind == Text {
		return d.score(g, question{rule, text, c.Value.(string)})
	}
	return false, "the values differ"
}

// sameEncoded reports whether two strings hold the same JSON object or list.
func sameEncoded(g, c *Node) bool {
	a, _ := g.Value.(string)
	b, _ := c.Value.(string)
	if strings.IndexAny(strings.TrimSpace(a), "{[") != 0 {
		return false
	}
	x, y := Parse(a), Parse(b)
	return x.Container() && y.Container() && x.JSON() == y.JSON()
}

func (d *Differ) score(at *Node, q question) (match bool, reason string) {
	if d.skipText || d.err != nil {
		return true, ""
	}
	a, known := d.scored[q]
	if !known {
		var err error
		a.match, a.reason, err = q.rule.Score(d.ctx, q.golden, q.candidate)
		if err != nil {
			d.err = fmt.Errorf("%s by %s: %w", at.Path(), q.rule.Name, err)
		}
		d.scored[q] = a
	}
	return a.match, a.reason
}
