package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/scorers"
)

// The stages that come after the gate's own. Journals store the names.
const (
	followStage  gate.Stage = "follow"
	resweepStage gate.Stage = "resweep"
)

// A sequel is what became of a difference that the gate confirmed.
type sequel struct {
	verdict  result.Verdict
	evidence string
	followed *result.Followed
}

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

// follow settles each confirmed difference, and sweeps again without the steps whose
// difference was not shown to be harm, if the sweep counted it.
func (c *check) follow(ctx context.Context, g gate.Gate[reply], report *gate.Report[reply]) {
	var confirmed []int
	for n, f := range report.Findings {
		if f.Verdict == gate.Regressed {
			confirmed = append(confirmed, n)
		}
	}
	slices.Sort(confirmed)
	sequels := make([]sequel, len(confirmed))
	var group errgroup.Group
	var done atomic.Int64
	group.SetLimit(max(1, g.Workers))
	for i, n := range confirmed {
		group.Go(func() error {
			var err error
			if sequels[i], err = c.settle(ctx, n, report.Findings[n]); err != nil {
				sequels[i] = sequel{verdict: verdict.On(err), evidence: "it could not be followed: " + err.Error()}
			}
			if g.Progress != nil {
				g.Progress(followStage, int(done.Add(1)), len(confirmed))
			}
			return nil
		})
	}
	_ = group.Wait() // each step keeps its own error

	c.sequels, g.Changed = map[int]sequel{}, slices.Clone(g.Changed)
	for i, n := range confirmed {
		c.sequels[n] = sequels[i]
		counted := slices.ContainsFunc(report.Findings[n].Novel, func(a gate.Answer[reply]) bool { return a.Missed&g.Swept != 0 })
		if report.Sweep.Proven && counted && sequels[i].verdict != result.Regressed {
			g.Changed[n] = false
			c.unswept++
		}
	}
	if c.unswept > 0 {
		// The first sweep stopped at its proof, so it says little about the other steps.
		g.Draw = func(d gate.Draw) (gate.Answer[reply], error) {
			d.Stage = resweepStage
			return c.draw(ctx, d)
		}
		report.Sweep = g.Sweep()
	}
}

// departures sums up a confirmed step's answers, so that one odd sample decides nothing.
type departures struct {
	// proving counts those that miss in the proven aspect, and wrong the wrong ones among them.
	proving, wrong int
	gravest        departure
}

func (d departures) mostlyWrong() bool { return 2*d.wrong >= d.proving }

func (c *check) departuresAt(ctx context.Context, n int, proven gate.Aspects, novel []gate.Answer[reply]) (all departures, _ error) {
	for _, answer := range novel {
		d, err := c.departureAt(ctx, n, answer)
		if err != nil {
			return all, err
		}
		if all.gravest = max(all.gravest, d); answer.Missed&proven != 0 {
			if all.proving++; d == wrong {
				all.wrong++
			}
		}
	}
	return all, nil
}

func (c *check) settle(ctx context.Context, n int, f *gate.Finding[reply]) (sequel, error) {
	answers, err := c.departuresAt(ctx, n, f.Aspect, f.Novel)
	switch {
	case err != nil:
		return sequel{}, err
	case answers.mostlyWrong():
		return sequel{verdict: result.Regressed}, nil
	case answers.gravest == inWords:
		return sequel{verdict: result.Changed, evidence: "only the words beside the same calls differ"}, nil
	}
	t, err := c.turnFrom(n)
	if err != nil {
		return sequel{}, err
	}
	if at := t.trace.FailsAt; slices.Contains(t.indexes, at-1) {
		return sequel{verdict: result.Regressed, evidence: fmt.Sprintf("not followed, since the golden's turn goes wrong at step %d", at)}, nil
	}
	return t.judge(ctx)
}

// departureAt is the mildest from any of the step's right answers. Aspects in which the
// baseline answers so too are left out.
func (c *check) departureAt(ctx context.Context, n int, answer gate.Answer[reply]) (departure, error) {
	s, err := c.step(n)
	if err != nil {
		return wrong, err
	}
	got, mildest := answer.Value, wrong
	if len(got.invalid) > 0 && answer.Missed&(bit(scorers.Schema)|ruleBits) != 0 {
		return wrong, nil
	}
	for _, want := range c.goldenOutputs(s) {
		misses, err := c.misses(ctx, s, want, got)
		if err != nil {
			return wrong, c.sampler.scored(ctx, err)
		}
		misses = slices.DeleteFunc(misses, func(m scorers.Miss) bool { return answer.Missed&bit(m.Aspect) == 0 })
		mildest = min(mildest, c.departureFrom(want, got.Output, misses))
	}
	return mildest, nil
}

func (c *check) departureFrom(want, got corpus.Output, misses []scorers.Miss) departure {
	reads := slices.ContainsFunc(got.Calls, func(call corpus.ToolCall) bool { return !c.comparer.IsWrite(call.Name) })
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
	case otherWords && !c.onlyChatter(want.Text, got.Text):
		return wrong
	}
	return inWords
}

// onlyChatter is for texts that missed beside the same calls. A scorer that reads meaning
// has found a fault in them. For one that compares words, a fault is other numbers, ids
// or negations.
func (c *check) onlyChatter(golden, candidate string) bool {
	golden, candidate = strings.TrimSpace(golden), strings.TrimSpace(candidate)
	switch scorer := c.config.Text.Scorer; {
	case candidate == "":
		return true
	case scorer != "strict" && scorer != "tolerance":
		return false
	case golden == "":
		return true
	}
	return scorers.SameFacts(golden, candidate)
}
