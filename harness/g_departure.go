package harness

import (
	"context"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/scorers"
)

// A departure is how an answer leaves the golden's, from the mildest.
type departure int

const (
	// inWords has the same calls, and text that only omits or chatters.
	inWords departure = iota
	// detour may still come to the same outcome.
	detour
	// wrong is harm as it stands.
	wrong
)

// departures sums up a confirmed step's answers, so that one odd sample decides nothing.
type departures struct {
	// proving counts those that miss in the proven aspect, and wrong the wrong ones among them.
	proving, wrong int
	gravest        departure
}

// mostlyWrong reports whether the difference is harm as it stands.
func (d departures) mostlyWrong() bool { return 2*d.wrong >= d.proving }

// departuresAt sums up the answers by which a step was proven to miss in an aspect.
func (g *grader) departuresAt(ctx context.Context, s step, proven gate.Aspects, novel []gate.Answer[reply]) (all departures, _ error) {
	for _, answer := range novel {
		d, err := g.departureAt(ctx, s, answer)
		if err != nil {
			return all, err
		}
		all.gravest = max(all.gravest, d)
		if answer.Missed&proven != 0 {
			all.proving++
			if d == wrong {
				all.wrong++
			}
		}
	}
	return all, nil
}

// departureAt is the mildest from any of the step's right answers. Aspects in which the
// baseline answers so too are left out.
func (g *grader) departureAt(ctx context.Context, s step, answer gate.Answer[reply]) (departure, error) {
	got, mildest := answer.Value, wrong
	if len(got.invalid) > 0 && answer.Missed&(bit(scorers.Schema)|ruleBits) != 0 {
		return wrong, nil
	}
	for _, want := range g.goldenOutputs(s) {
		misses, err := g.misses(ctx, s, want, got)
		if err != nil {
			return wrong, err
		}
		mildest = min(mildest, g.departureFrom(want, got.Output, missesWithin(misses, answer.Missed)))
	}
	return mildest, nil
}

func (g *grader) departureFrom(want, got corpus.Output, misses []scorers.Miss) departure {
	reads := slices.ContainsFunc(got.Calls, func(call corpus.ToolCall) bool { return !g.comparer.IsWrite(call.Name) })
	otherCalls, otherWords := false, false
	for _, m := range misses {
		switch m.Aspect {
		case scorers.Write, scorers.WriteText:
			// A miss of a whole call has no path into its arguments.
			if putOff := reads && m.Candidate == "" && !strings.Contains(m.Path, " $"); !putOff {
				return wrong
			}
			otherCalls = true
		case scorers.Read:
			otherCalls = true
		case scorers.Reply, scorers.OutputText:
			otherWords = true
		case scorers.Omission:
			// The baseline steadily says it, and a reply that ends the turn is its outcome.
			otherWords = otherWords || len(got.Calls) == 0
		}
	}
	switch {
	case len(got.Calls) == 0 && (len(want.Calls) > 0 || otherWords):
		return wrong
	case otherCalls:
		return detour // other calls come with other words
	case otherWords && !g.onlyChatter(want.Text, got.Text):
		return wrong
	}
	return inWords
}

// onlyChatter is for texts that missed beside the same calls. A scorer that reads meaning
// has found a fault in them. For one that compares words, a fault is other numbers, ids
// or negations.
func (g *grader) onlyChatter(golden, candidate string) bool {
	golden, candidate = strings.TrimSpace(golden), strings.TrimSpace(candidate)
	switch {
	case candidate == "":
		return true
	case !g.byWords:
		return false
	case golden == "":
		return true
	}
	return scorers.SameFacts(golden, candidate)
}
