package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/internal/project"
)

// readQuarantine keeps the entries that hold now, and divides the gate's steps by them.
func (p *Policy) readQuarantine(pl *plan.Plan, now time.Time) (notes []string) {
	for _, q := range p.settings.Quarantine {
		note := func(says string) {
			notes = append(notes, fmt.Sprintf("The quarantine of %s (%s) %s.", q, q.Origin, says))
		}
		switch {
		case !slices.ContainsFunc(pl.Picked, func(t project.Entry) bool { return project.MatchID(q.Trace, t.ID) && q.Step <= t.Steps }):
			if pl.Options.Filter.Empty() {
				note("matches nothing; correct it or remove it")
			}
		case !now.Before(q.Expires.AddDate(0, 0, 1)):
			note("expired on " + q.Expires.Format(time.DateOnly) + ", so it excuses nothing; remove it or set a later date")
		case q.Step > 0 && pl.Options.WholeRuns:
			note("is not applied, since whole runs are judged; leave out its step to cover the trace")
		default:
			p.quarantine = append(p.quarantine, q)
		}
	}
	for n, ref := range pl.Asked {
		if p.Waiver(ref.Trace, ref.Index) == "" {
			p.Gating = append(p.Gating, n)
		} else {
			p.Quarantined = append(p.Quarantined, n)
		}
	}
	return notes
}

// Waiver says why a step may fail, or is "" if it is not in quarantine.
func (p *Policy) Waiver(t *plan.Trace, index int) string {
	for _, q := range p.quarantine {
		if project.MatchID(q.Trace, t.ID) && (q.Step == 0 || q.Step == index+1) {
			return fmt.Sprintf("in quarantine until %s: %s", q.Expires.Format(time.DateOnly), strings.Join(strings.Fields(q.Reason), " "))
		}
	}
	return ""
}
