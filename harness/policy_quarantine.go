package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/config"
)

func covers(q config.Quarantine, t *plannedTrace, index int) bool {
	return matchID(q.Trace, t.id) && (q.Step == 0 || q.Step == index+1)
}

// readQuarantine keeps the entries that hold now, and divides the gate's steps by them.
func (c *check) readQuarantine(now time.Time) {
	for _, q := range c.config.Gate.Quarantine {
		note := func(says string) {
			c.notes = append(c.notes, fmt.Sprintf("The quarantine of %s (%s) %s.", q, q.Origin, says))
		}
		switch {
		case !slices.ContainsFunc(c.picked, func(t *plannedTrace) bool { return matchID(q.Trace, t.id) && q.Step <= len(t.changed) }):
			if c.options.Filter.empty() {
				note("matches nothing; correct it or remove it")
			}
		case !now.Before(q.Expires.AddDate(0, 0, 1)):
			note("expired on " + q.Expires.Format(time.DateOnly) + ", so it excuses nothing; remove it or set a later date")
		case q.Step > 0 && c.whole != nil:
			note("is not applied, since whole runs are judged; leave out its step to cover the trace")
		default:
			c.quarantine = append(c.quarantine, q)
		}
	}
	for n, ref := range c.asked {
		if c.waiver(ref.trace, ref.index) == "" {
			c.gating = append(c.gating, n)
		} else {
			c.quarantined = append(c.quarantined, n)
		}
	}
}

// waiver says why a step may fail, or is "" if it is not in quarantine.
func (c *check) waiver(t *plannedTrace, index int) string {
	for _, q := range c.quarantine {
		if covers(q, t, index) {
			return fmt.Sprintf("in quarantine until %s: %s", q.Expires.Format(time.DateOnly), strings.Join(strings.Fields(q.Reason), " "))
		}
	}
	return ""
}

// runGate judges quarantined steps apart and last, so that they count neither in the sweep
// nor toward gate.min_guarded. It takes them out of g for any later sweep too.
func (c *check) runGate(g *gate.Gate[reply]) gate.Report[reply] {
	if len(c.quarantined) == 0 {
		return g.Run()
	}
	report := g.RunOn(c.gating)
	apart := *g
	apart.NoSweep, apart.MinGuarded = true, 0
	maps.Copy(report.Findings, apart.RunOn(c.quarantined).Findings)
	for _, n := range c.quarantined {
		g.Changed[n] = false
	}
	return report
}
