package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
)

// A turn is followed in batches, with a look at the counts after each.
const (
	followBatch = 8
	mostFollows = 24
	// An early look must be surer than the last, which has to decide.
	earlyLevel, lastLevel = 0.01, 0.05
)

// endings are one side's followed runs.
type endings []ending

func (all endings) count(is func(ending) bool) (n int) {
	for _, e := range all {
		if is(e) {
			n++
		}
	}
	return n
}

func (e ending) didWrong() bool  { return len(e.deeds) > 0 }
func (e ending) differs() bool   { return len(e.deeds)+len(e.words) > 0 }
func (e ending) leftTape() bool  { return e.off != nil }
func (e ending) fellShort() bool { return e.didWrong() || e.leftTape() }
func (e ending) same() bool      { return !e.differs() && !e.leftTape() }

func (all endings) tally() result.FollowedRuns {
	return result.FollowedRuns{Runs: len(all), Same: all.count(ending.same), OffTape: all.count(ending.leftTape)}
}

// moreRuns adds runs of one side until there are so many.
type moreRuns func(have endings, want int) (endings, error)

func (t *turn) runs(ctx context.Context, side gate.Side) moreRuns {
	return func(have endings, want int) (endings, error) {
		all, errs := append(have, make(endings, want-len(have))...), make([]error, want)
		var runs sync.WaitGroup
		for i := len(have); i < want; i++ {
			runs.Go(func() { all[i], errs[i] = t.run(ctx, side, i) })
		}
		runs.Wait()
		return all, cmp.Or(errs...)
	}
}

func (t *turn) judge(ctx context.Context) (followUp, error) {
	var control moreRuns
	if !t.options.NoControl {
		control = t.runs(ctx, gate.Baseline)
	}
	verdict, candidate, baseline, err := followSides(t.runs(ctx, gate.Candidate), control)
	if err != nil {
		return followUp{}, err
	}
	return followUpOf(verdict, candidate, baseline), nil
}

// followSides follows a turn until its verdict is plain. The baseline, which may be nil, is
// followed only once a run of the candidate has not come to the golden's outcome.
func followSides(ofCandidate, ofBaseline moreRuns) (verdict result.Verdict, candidate, baseline endings, err error) {
	for n := followBatch; verdict == ""; n += followBatch {
		if candidate, err = ofCandidate(candidate, n); err != nil {
			return "", nil, nil, err
		}
		control := make(endings, n) // a baseline that always comes to the golden's outcome
		if plain := candidate.count(ending.same) == n || candidate.count(ending.leftTape) == n; !plain && ofBaseline != nil {
			if baseline, err = ofBaseline(baseline, n); err != nil {
				return "", nil, nil, err
			}
			control = baseline
		}
		verdict = weighEndings(candidate, control)
	}
	return verdict, candidate, baseline, nil
}

// weighEndings returns "" if more runs are needed. Deeds are also weighed alone, so that
// a last reply which wanders on both sides hides no wrong write.
func weighEndings(candidate, baseline endings) result.Verdict {
	n := len(candidate)
	last, level := n >= mostFollows, earlyLevel
	if last {
		level = lastLevel
	}
	worse := func(is func(ending) bool) bool {
		return chanceOfSplit(candidate.count(is), baseline.count(is), n) <= level
	}
	noMore := func(is func(ending) bool) bool { return candidate.count(is) <= baseline.count(is) }
	mostlyRight := 2*candidate.count(ending.fellShort) < n
	switch {
	case worse(ending.didWrong), worse(ending.differs):
		return result.Regressed
	case mostlyRight && noMore(ending.didWrong) && noMore(ending.differs) && noMore(ending.leftTape),
		mostlyRight && last && !worse(ending.leftTape):
		return result.Changed
	case last, candidate.count(ending.leftTape) == n:
		return result.Inconclusive
	}
	return ""
}

// chanceOfSplit is Fisher's exact test, one-sided, for c and b cases in n runs a side:
// the chance that c or more of them fall to the first side if the sides are alike.
func chanceOfSplit(c, b, n int) (p float64) {
	choose := func(n, k int) float64 {
		ways := 1.0
		for i := range k {
			ways *= float64(n-i) / float64(i+1)
		}
		return ways
	}
	for k := c; k <= min(n, c+b); k++ {
		p += choose(n, k) * choose(n, c+b-k) / choose(2*n, c+b)
	}
	return p
}

func followUpOf(found result.Verdict, candidate, baseline endings) followUp {
	f := &result.Followed{Candidate: candidate.tally(), Baseline: baseline.tally()}
	text := fmt.Sprintf("followed to the end of the turn, %d of %d runs came to the golden's outcome", f.Candidate.Same, f.Candidate.Runs)
	if len(baseline) > 0 {
		text += fmt.Sprintf(", and %d of %d of the baseline's", f.Baseline.Same, f.Baseline.Runs)
	}
	telling := map[result.Verdict][]func(ending) bool{
		result.Changed: {ending.same}, result.Regressed: {ending.didWrong, ending.differs}, result.Inconclusive: {ending.leftTape, ending.didWrong},
	}
	shown := candidate[0]
	for _, is := range slices.Backward(telling[found]) {
		if at := slices.IndexFunc(candidate, is); at >= 0 {
			shown = candidate[at]
		}
	}
	for _, out := range shown.path {
		f.Steps = append(f.Steps, result.AnswerOf(out))
	}
	for _, m := range slices.Concat(shown.deeds, shown.words) {
		f.Misses = append(f.Misses, verdict.MissOfRun(m, "the followed run"))
	}
	switch {
	case shown.off != nil:
		f.OffTape = new(result.Untaped(*shown.off))
		text += fmt.Sprintf("; %d left the tape: %v; add a stub for it", f.Candidate.OffTape, shown.off)
	case found == result.Inconclusive:
		text += ", so the control cannot tell harm from noise"
	case found == result.Regressed:
		text += fmt.Sprintf("; in one, %s: %s", f.Misses[0].Path, f.Misses[0].Reason)
	}
	up := followUp{verdict: found, evidence: text, followed: f, fails: ending.differs}
	gap := func(is func(ending) bool) int { return candidate.count(is) - baseline.count(is) }
	if gap(ending.didWrong) >= gap(ending.differs) {
		up.fails = ending.didWrong
	}
	up.before = gate.Tally{Samples: len(baseline), Misses: baseline.count(up.fails)}
	up.after = gate.Tally{Samples: len(candidate), Misses: candidate.count(up.fails)}
	return up
}
