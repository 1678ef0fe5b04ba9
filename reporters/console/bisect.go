package console

import (
	"fmt"
	"math"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// Bisected prints the commits and lines that a bisect names.
func (c *Console) Bisected(r *result.BisectResult) {
	if c.JSON(r) {
		return
	}
	c.Say("%s  %s", strings.ToUpper(r.Verdict), plain.Line(r.Summary))
	for _, culprit := range r.Culprits {
		// Rounded down, so that a doubt never reads as none.
		sure := fmt.Sprintf("%.1f%% sure", math.Floor(1000*culprit.Confidence)/10)
		if culprit.Commit != "" {
			c.Say("\n%.12s %s (%s)", culprit.Commit, plain.Line(culprit.Subject), sure)
		} else {
			c.Say("\nOne of these (%s):\n  %s", sure, strings.Join(culprit.Among, "\n  "))
		}
		for _, merge := range culprit.Merges {
			c.Say("  merged by %.12s", merge)
		}
		for _, s := range culprit.Steps {
			c.Say("  %s %s: missed %d of %d at the bad end, %d of %d at the good", plain.Line(s.Name()), s.Verdict, s.BadMisses, s.BadSamples, s.GoodMisses, s.GoodSamples)
		}
		c.printHunks(culprit.Hunks)
	}
	for _, s := range r.Drifted {
		c.Say("  %s: missed %d of %d at the good end too", plain.Line(s.Name()), s.GoodMisses, s.GoodSamples)
	}
	c.Say("")
	for _, s := range r.Changed {
		c.Say("Not searched for: %s takes another path to the same outcome.", plain.Line(s.Name()))
	}
	for _, s := range r.Skipped {
		c.Say("Skipped %.12s: %s", s.Commit, plain.Line(s.Why))
	}
	for _, note := range r.Notes {
		c.Say("%s", plain.Line(note))
	}
	if r.Spent.Reused == 0 {
		c.Say("%d model calls.", r.Spent.Calls)
	} else {
		c.Say("%d model calls, and %d samples from the journal.", r.Spent.Calls, r.Spent.Reused)
	}
}

func (c *Console) printHunks(hunks []result.Hunk) {
	for _, h := range hunks {
		c.Say("\n  %s:%d", plain.Line(h.File), h.Line)
		if h.Removed != "" {
			c.Say("%s", plain.Block(h.Removed, "  - "))
		}
		if h.Added != "" {
			c.Say("%s", plain.Block(h.Added, "  + "))
		}
	}
}
