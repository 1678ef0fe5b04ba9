package check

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

// followedRuns are one side's followed runs.
type followedRuns []FollowedRun

func (all followedRuns) count(is func(FollowedRun) bool) (n int) {
	for _, e := range all {
		if is(e) {
			n++
		}
	}
	return n
}

func (e FollowedRun) didWrong() bool  { return len(e.actionMisses) > 0 }
func (e FollowedRun) differs() bool   { return len(e.actionMisses)+len(e.wordMisses) > 0 }
func (e FollowedRun) leftTape() bool  { return e.off != nil }
func (e FollowedRun) fellShort() bool { return e.didWrong() || e.leftTape() }
func (e FollowedRun) same() bool      { return !e.differs() && !e.leftTape() }

func (all followedRuns) tally() result.FollowedRuns {
	return result.FollowedRuns{Runs: len(all), Same: all.count(FollowedRun.same), OffTape: all.count(FollowedRun.leftTape)}
}

// moreRuns adds runs of one side until there are so many.
type moreRuns func(have followedRuns, want int) (followedRuns, error)

func (t *turn) runs(ctx context.Context, side gate.Side) moreRuns {
	return func(have followedRuns, want int) (followedRuns, error) {
		all, errs := append(have, make(followedRuns, want-len(have))...), make([]error, want)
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
func followSides(ofCandidate, ofBaseline moreRuns) (verdict result.Verdict, candidate, baseline followedRuns, err error) {
	for n := followBatch; verdict == ""; n += followBatch {
		if candidate, err = ofCandidate(candidate, n); err != nil {
			return "", nil, nil, err
		}
		control := make(followedRuns, n) // a baseline that always comes to the golden's outcome
		if plain := candidate.count(FollowedRun.same) == n || candidate.count(FollowedRun.leftTape) == n; !plain && ofBaseline != nil {
			if baseline, err = ofBaseline(baseline, n); err != nil {
				return "", nil, nil, err
			}
			control = baseline
		}
		verdict = weighRuns(candidate, control)
	}
	return verdict, candidate, baseline, nil
}

// weighRuns returns "" if more runs are needed. Actions are also weighed alone, so that
// a last reply which wanders on both sides hides no wrong write.
func weighRuns(candidate, baseline followedRuns) result.Verdict {
	n := len(candidate)
	last, level := n >= mostFollows, earlyLevel
	if last {
		level = lastLevel
	}
	worse := func(is func(FollowedRun) bool) bool {
		return chanceOfSplit(candidate.count(is), baseline.count(is), n) <= level
	}
	noMore := func(is func(FollowedRun) bool) bool { return candidate.count(is) <= baseline.count(is) }
	mostlyRight := 2*candidate.count(FollowedRun.fellShort) < n
	switch {
	case worse(FollowedRun.didWrong), worse(FollowedRun.differs):
		return result.Regressed
	case mostlyRight && noMore(FollowedRun.didWrong) && noMore(FollowedRun.differs) && noMore(FollowedRun.leftTape),
		mostlyRight && last && !worse(FollowedRun.leftTape):
		return result.Changed
	case last, candidate.count(FollowedRun.leftTape) == n:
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

func followUpOf(found result.Verdict, candidate, baseline followedRuns) followUp {
	f := &result.Followed{Candidate: candidate.tally(), Baseline: baseline.tally()}
	text := fmt.Sprintf("followed to the end of the turn, %d of %d runs came to the golden's outcome", f.Candidate.Same, f.Candidate.Runs)
	if len(baseline) > 0 {
		text += fmt.Sprintf(", and %d of %d of the baseline's", f.Baseline.Same, f.Baseline.Runs)
	}
	telling := map[result.Verdict][]func(FollowedRun) bool{
		result.Changed: {FollowedRun.same}, result.Regressed: {FollowedRun.didWrong, FollowedRun.differs}, result.Inconclusive: {FollowedRun.leftTape, FollowedRun.didWrong},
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
	for _, m := range slices.Concat(shown.actionMisses, shown.wordMisses) {
		f.Misses = append(f.Misses, verdict.MissOfRun(m, "the followed run"))
	}
	switch {
	case shown.off != nil:
		f.OffTape = verdict.Untaped(shown.off)
		text += fmt.Sprintf("; %d left the tape: %v; add a stub for it", f.Candidate.OffTape, shown.off)
	case found == result.Inconclusive:
		text += ", so the control cannot tell harm from noise"
	case found == result.Regressed:
		text += fmt.Sprintf("; in one, %s: %s", f.Misses[0].Path, f.Misses[0].Reason)
	}
	up := followUp{Verdict: found, evidence: text, Followed: f, Fails: FollowedRun.differs}
	gap := func(is func(FollowedRun) bool) int { return candidate.count(is) - baseline.count(is) }
	if gap(FollowedRun.didWrong) >= gap(FollowedRun.differs) {
		up.Fails = FollowedRun.didWrong
	}
	up.Before = gate.Tally{Samples: len(baseline), Misses: baseline.count(up.Fails)}
	up.After = gate.Tally{Samples: len(candidate), Misses: candidate.count(up.Fails)}
	return up
}
