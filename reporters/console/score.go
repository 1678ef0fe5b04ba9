package console

import (
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// Scored prints one pair's line.
func (c *Console) Scored(p result.ScoredPair) {
	if c.JSON(p) {
		return
	}
	verdict, reason := "miss", plain.Line(p.Reason)
	if p.Match {
		verdict = "match"
	}
	if p.Fault != "" {
		reason = string(p.Fault) + ": " + reason
	}
	if p.Unsure {
		reason += " (unsure)"
	}
	if p.Same != nil && *p.Same != p.Match {
		reason += " (against its label)"
	}
	c.Say("%4d  %-5s  %.2f  %s", p.Line, verdict, p.Score, reason)
}

// ScoreTotals prints how many pairs matched, and how that agrees with their labels.
func (c *Console) ScoreTotals(pairs []result.ScoredPair) {
	matches := slices.DeleteFunc(slices.Clone(pairs), func(p result.ScoredPair) bool { return !p.Match })
	c.Say("\nMatched: %d of %d.", len(matches), len(pairs))
	labels := result.AccuracyOf(pairs)
	if labels.Labelled == 0 {
		return
	}
	share := func(right int) string {
		return fmt.Sprintf("%d of %d (%.1f%%)", right, labels.Labelled, 100*float64(right)/float64(labels.Labelled))
	}
	c.Say("As labelled: %s. False matches: %d. False misses: %d.", share(labels.Right), labels.FalseMatches, labels.FalseMisses)
	if labels.BestThreshold > 0 {
		c.Say("Best threshold on these scores: %g, with %s. Confirm it with --threshold %[1]g.", labels.BestThreshold, share(labels.BestRight))
	}
}
