package check

import (
	"cmp"
	"context"
	"sync"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/policy"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	// tokensStage is the pairs drawn only to measure growth. Journals store the name.
	tokensStage gate.Stage = "tokens"
	// They are drawn growthBatch at a time, up to maxGrowthPairs beyond the sweep's.
	growthBatch, maxGrowthPairs = 8, 64
)

// A meter keeps the tokens of the screen's draws, among which are the sweep's.
type meter struct{ used sync.Map }

func (m *meter) metering(draw func(gate.Draw) (gate.Answer[grade.Reply], error)) func(gate.Draw) (gate.Answer[grade.Reply], error) {
	return func(d gate.Draw) (gate.Answer[grade.Reply], error) {
		answer, err := draw(d)
		if err == nil && d.Stage == gate.Screen {
			m.used.Store(d, answer.Value.Usage)
		}
		return answer, err
	}
}

// read gives a pair to the limit, unless one of its draws failed.
func (m *meter) read(l *policy.GrowthLimit, d gate.Draw) bool {
	d.Side = gate.Candidate
	candidate, hasCandidate := m.used.Load(d)
	d.Side = gate.Baseline
	baseline, hasBaseline := m.used.Load(d)
	if hasCandidate && hasBaseline {
		l.Add(candidate.(wire.Usage), baseline.(wire.Usage))
	}
	return hasCandidate && hasBaseline
}

// measureGrowth takes just the pairs that the first sweep read, since how far its workers got
// beyond those depends on timing. A small corpus has too few for proof, so it draws more while
// the totals are over a limit.
func (r *checkRun) measureGrowth(ctx context.Context, m *meter, order []int, sweep gate.SweepReport) *policy.GrowthLimit {
	l, next := *r.limits.Growth, 0
	for read := 0; next < len(order) && read < sweep.Candidate.Samples; next++ {
		if m.read(&l, gate.Draw{Step: order[next], Stage: gate.Screen}) {
			read++
		}
	}
	failed := sweep.Err
	for end := next + maxGrowthPairs; next < end && l.Unsettled(); next += growthBatch {
		pair := func(i int) gate.Draw {
			return gate.Draw{Step: order[(next+i)%len(order)], Stage: tokensStage, N: (next + i) / len(order)}
		}
		var errs [2 * growthBatch]error
		r.Plan.Project.Each(string(tokensStage), len(errs), func(i int) {
			d := pair(i / 2)
			d.Side = []gate.Side{gate.Candidate, gate.Baseline, gate.Baseline, gate.Candidate}[i%4]
			errs[i] = r.meterDraw(ctx, m, d)
		})
		for i := range growthBatch {
			m.read(&l, pair(i))
		}
		if failed = cmp.Or(errs[:]...); failed != nil {
			break
		}
	}
	if failed != nil {
		l.Open = failed.Error()
	}
	return &l
}

// meterDraw draws a sample for its tokens alone, and does not grade it.
func (r *checkRun) meterDraw(ctx context.Context, m *meter, d gate.Draw) error {
	s, err := r.trial.step(d.Step)
	if err != nil {
		return err
	}
	got, err := r.trial.unit.sample(ctx, s, d)
	if err == nil {
		m.used.Store(d, got.Usage)
	}
	return err
}
