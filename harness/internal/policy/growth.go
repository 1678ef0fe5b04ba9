package policy

import (
	"fmt"
	"math"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/internal/wire"
)

// growthAlarm is the part of gate.false_alarm that each limit on growth in tokens takes.
const growthAlarm = 0.1

// A GrowthLimit bounds the rise in tokens from the baseline to the candidate.
type GrowthLimit struct {
	// Input and Output are zero for no limit.
	Input  float64 `json:"input,omitzero"`
	Output float64 `json:"output,omitzero"`
	// Level bounds each limit's chance of a false alarm.
	Level float64     `json:"level"`
	Pairs []tokenPair `json:"pairs,omitzero"`
	// Unmetered counts the pairs for which the provider reported no usage.
	Unmetered int `json:"unmetered,omitzero"`
	// Open says why a pair that was needed could not be drawn.
	Open string `json:"open,omitzero"`
}

// A tokenPair is what the two sides used on one step, or in one whole run.
type tokenPair struct {
	Input  tokenCounts `json:"input"`
	Output tokenCounts `json:"output"`
}

// tokenCounts are one kind of tokens on the two sides.
type tokenCounts struct {
	Candidate int `json:"candidate"`
	Baseline  int `json:"baseline"`
}

// A growthTest is the state of one of the two limits.
type growthTest struct {
	kind         string
	limit        float64
	total        tokenCounts
	over, proven bool
}

// The bets are each stake at each scale, in tokens. A small scale only asks which side used
// more. A large one weighs by how much, and so sees a few steps that grow a lot.
var (
	growthStakes = []float64{0.5, 0.9}
	growthScales = []float64{1, 8, 64, 512, 4096}
)

func (l GrowthLimit) tests() (tests []growthTest) {
	if l.Input > 0 {
		tests = append(tests, l.test("input", l.Input, func(p tokenPair) tokenCounts { return p.Input }))
	}
	if l.Output > 0 {
		tests = append(tests, l.test("output", l.Output, func(p tokenPair) tokenCounts { return p.Output }))
	}
	return tests
}

// test bets on d = candidate - (1+limit) baseline, with the factor 1 + stake tanh(d/scale).
// If the sides are alike, each of a pair's two counts is as likely the candidate's, and the
// two values that d could then have sum to at most 0. So the factor's mean is at most 1
// however long the tails are, and the evidence ever reaches 1/Level with at most that chance.
func (l GrowthLimit) test(kind string, limit float64, of func(tokenPair) tokenCounts) growthTest {
	t := growthTest{kind: kind, limit: limit}
	excess := func(n tokenCounts) float64 { return float64(n.Candidate) - (1+limit)*float64(n.Baseline) }
	for _, p := range l.Pairs {
		t.total.Candidate += of(p).Candidate
		t.total.Baseline += of(p).Baseline
	}
	evidence := 0.0
	for _, stake := range growthStakes {
		for _, scale := range growthScales {
			won := 0.0
			for _, p := range l.Pairs {
				won += math.Log1p(stake * math.Tanh(excess(of(p))/scale))
			}
			evidence += math.Exp(won) / float64(len(growthStakes)*len(growthScales))
		}
	}
	t.over = excess(t.total) > 1e-6 // growth of just the limit is within it, however it rounds
	t.proven = t.over && evidence >= 1/l.Level
	return t
}

// Unsettled reports whether more pairs could prove what the totals suggest.
func (l GrowthLimit) Unsettled() bool {
	for _, t := range l.tests() {
		if t.over && !t.proven {
			return true
		}
	}
	return false
}

func (l GrowthLimit) judge() (results []result.PolicyResult) {
	for _, t := range l.tests() {
		p := result.PolicyResult{Rule: "gate.max_token_growth." + t.kind, Verdict: result.Unchanged}
		p.Evidence = fmt.Sprintf("%s tokens went from %d to %d over %s of samples", t.kind, t.total.Baseline, t.total.Candidate, plain.Count(len(l.Pairs), "pair"))
		if t.total.Baseline > 0 {
			p.Evidence += fmt.Sprintf(" (%+.1f%%)", 100*(float64(t.total.Candidate)/float64(t.total.Baseline)-1))
		}
		switch limit := "the limit of +" + plain.Percent(t.limit); {
		case t.proven:
			p.Verdict, p.Exit = result.Regressed, result.ExitRegressed
			p.Evidence += ", beyond " + limit
		case l.Open != "" && (t.over || len(l.Pairs) == 0):
			p.Verdict, p.Exit = result.Inconclusive, result.ExitInconclusive
			p.Evidence = fmt.Sprintf("too few samples to judge the growth in %s tokens: %s", t.kind, l.Open)
		case len(l.Pairs) == 0 && l.Unmetered > 0:
			p.Verdict, p.Exit = result.Inconclusive, result.ExitInconclusive
			p.Evidence = "the provider reports no usage, so growth in tokens cannot be measured; remove gate.max_token_growth"
		case len(l.Pairs) == 0:
			p.Evidence = "no changed request was sampled"
		case t.over:
			p.Verdict = result.Noise
			p.Evidence += ", which falls short of proof that they pass " + limit
		default:
			p.Evidence += ", within " + limit
		}
		results = append(results, p)
	}
	return results
}

// Add takes what the two sides of a pair used.
func (l *GrowthLimit) Add(candidate, baseline wire.Usage) {
	if candidate == (wire.Usage{}) || baseline == (wire.Usage{}) {
		l.Unmetered++
		return
	}
	l.Pairs = append(l.Pairs, tokenPair{tokenCounts{candidate.Input, baseline.Input}, tokenCounts{candidate.Output, baseline.Output}})
}
