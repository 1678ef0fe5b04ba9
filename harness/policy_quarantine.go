package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// readQuarantine keeps the entries that hold now, and divides the gate's steps by them.
func (p *policy) readQuarantine(pl *plan, now time.Time) (notes []string) {
	for _, q := range p.settings.Quarantine {
		note := func(says string) {
			notes = append(notes, fmt.Sprintf("The quarantine of %s (%s) %s.", q, q.Origin, says))
		}
		switch {
		case !slices.ContainsFunc(pl.picked, func(t entry) bool { return matchID(q.Trace, t.id) && q.Step <= t.steps }):
			if pl.options.Filter.empty() {
				note("matches nothing; correct it or remove it")
			}
		case !now.Before(q.Expires.AddDate(0, 0, 1)):
			note("expired on " + q.Expires.Format(time.DateOnly) + ", so it excuses nothing; remove it or set a later date")
		case q.Step > 0 && pl.options.WholeRuns:
			note("is not applied, since whole runs are judged; leave out its step to cover the trace")
		default:
			p.quarantine = append(p.quarantine, q)
		}
	}
	for n, ref := range pl.asked {
		if p.waiver(ref.trace, ref.index) == "" {
			p.gating = append(p.gating, n)
		} else {
			p.quarantined = append(p.quarantined, n)
		}
	}
	return notes
}

// waiver says why a step may fail, or is "" if it is not in quarantine.
func (p *policy) waiver(t *plannedTrace, index int) string {
	for _, q := range p.quarantine {
		if matchID(q.Trace, t.id) && (q.Step == 0 || q.Step == index+1) {
			return fmt.Sprintf("in quarantine until %s: %s", q.Expires.Format(time.DateOnly), strings.Join(strings.Fields(q.Reason), " "))
		}
	}
	return ""
}
