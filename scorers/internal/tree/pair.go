package tree

import (
	"slices"

	"github.com/goldtape/goldtape/scorers/internal/assign"
)

// A Pair is two nodes to compare. One is nil if the other has no partner.
type Pair struct{ Golden, Candidate *Node }

// Pair matches two sets of documents. It makes as many pairs as possible that differ
// in free text at most; among such pairings, it has the most pairs that do not differ
// at all; and what is left goes with its nearest.
//
// Equal documents find each other anywhere. Others are sought only near their own place,
// which bounds the work on the thousands of calls of a long run.
func (d *Differ) Pair(golden, candidate []*Node) []Pair {
	return d.pair(golden, candidate, exact, maxNearest+max(len(golden)-len(candidate), len(candidate)-len(golden)))
}

// maxNearest is how many values, all known to be misses, are worth a quadratic search
// for the partner that explains each best.
const maxNearest = 64

func (d *Differ) pair(golden, candidate []*Node, rule *Rule, reach int) []Pair {
	if len(golden) <= 1 && len(candidate) <= 1 {
		return inOrder(golden, candidate)
	}
	equal, goldenLeft, candidateLeft := pairEqual(golden, candidate)
	if len(goldenLeft) == 0 && len(candidateLeft) == 0 {
		return equal
	}
	// Only equality is transitive. Under a tolerance, pairing 2 with 2 may leave 1
	// with 3, where 1 with 2 and 2 with 3 would both pass.
	ruled := func(n *Node) bool { return n.rule != nil || n.refined }
	if rule != exact || slices.ContainsFunc(golden, ruled) || slices.ContainsFunc(candidate, ruled) {
		return d.pairCheapest(golden, candidate, rule, reach)
	}
	if max(len(goldenLeft), len(candidateLeft)) > maxNearest {
		return append(equal, inOrder(goldenLeft, candidateLeft)...)
	}
	return append(equal, d.pairCheapest(goldenLeft, candidateLeft, rule, reach)...)
}

func nth(nodes []*Node, i int) *Node {
	if i < len(nodes) {
		return nodes[i]
	}
	return nil
}

func inOrder(golden, candidate []*Node) (pairs []Pair) {
	for i := range max(len(golden), len(candidate)) {
		pairs = append(pairs, Pair{nth(golden, i), nth(candidate, i)})
	}
	return pairs
}

func pairEqual(golden, candidate []*Node) (pairs []Pair, goldenLeft, candidateLeft []*Node) {
	type key struct {
		json  string
		valid bool
	}
	waiting, taken := map[key][]*Node{}, map[*Node]bool{}
	for _, c := range candidate {
		k := key{c.JSON(), c.Valid()}
		waiting[k] = append(waiting[k], c)
	}
	for _, g := range golden {
		k := key{g.JSON(), g.Valid()}
		if same := waiting[k]; len(same) > 0 {
			pairs, waiting[k], taken[same[0]] = append(pairs, Pair{g, same[0]}), same[1:], true
		} else {
			goldenLeft = append(goldenLeft, g)
		}
	}
	return pairs, goldenLeft, slices.DeleteFunc(slices.Clone(candidate), func(c *Node) bool { return taken[c] })
}

// maxCounted caps the differences that count toward nearness, which bounds the costs.
const maxCounted = 100

func (d *Differ) pairCheapest(golden, candidate []*Node, rule *Rule, reach int) []Pair {
	n := max(len(golden), len(candidate))
	// Each cost outweighs any sum of the lesser ones.
	textCost := int64(n)*maxCounted + 1
	exactCost := int64(n)*textCost + textCost
	texts := make([]string, len(candidate))
	for j, c := range candidate {
		texts[j] = c.JSON()
	}
	cost := make([][]int64, n)
	for i := range cost {
		cost[i] = make([]int64, n)
		text := nth(golden, i).JSON()
		for j := range cost[i] {
			if i >= len(golden) || j >= len(candidate) {
				cost[i][j] = exactCost
			} else if max(i-j, j-i) > reach && text != texts[j] {
				cost[i][j] = exactCost + maxCounted
			} else if count, textOnly := d.distance(golden[i], candidate[j], rule); !textOnly {
				cost[i][j] = exactCost + int64(min(count, maxCounted))
			} else if count > 0 {
				cost[i][j] = textCost
			}
		}
	}
	pairs := make([]Pair, n)
	for j, i := range assign.Cheapest(cost) {
		pairs[i] = Pair{nth(golden, i), nth(candidate, j)}
	}
	return pairs
}

func (d *Differ) distance(g, c *Node, rule *Rule) (count int, textOnly bool) {
	skipping := d.skipText
	d.skipText = true
	found := d.diff(nil, g, c, rule)
	d.skipText = skipping
	textOnly = !slices.ContainsFunc(found, func(f Difference) bool { return !f.FreeText })
	if len(found) == 0 && !skipping {
		found = d.diff(nil, g, c, rule)
	}
	return len(found), textOnly
}
