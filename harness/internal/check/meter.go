package check

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/policy"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	// tokensStage is the pairs drawn only to measure growth. Journals store the name.
	tokensStage gate.Stage = "tokens"
	// They are drawn growthBatch at a time: one for each step up to firstGrowthPairs, and then
	// up to maxGrowthPairs while the totals are over a limit and that is not proven.
	growthBatch, firstGrowthPairs, maxGrowthPairs = 8, 32, 144
)

// growthOrder returns the steps that pairs are drawn of, in turn.
func (c *Check) growthOrder(seed uint64) []int {
	order := slices.DeleteFunc(slices.Clone(c.policy.Gating), func(n int) bool { return c.Plan.Asked[n].Changed() == 0 })
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

func leastGrowthPairs(steps int) int {
	return (min(steps, firstGrowthPairs) + growthBatch - 1) / growthBatch * growthBatch
}

func (r *checkRun) measureGrowth(ctx context.Context) *policy.GrowthLimit {
	l := *r.limits.Growth
	order := r.growthOrder(r.trial.sampler.Journal.Seed)
	for next := 0; next < leastGrowthPairs(len(order)) || next < maxGrowthPairs && l.Unsettled(); next += growthBatch {
		var used [growthBatch][2]wire.Usage
		var errs [growthBatch][2]error
		r.Plan.Project.Each(string(tokensStage), 2*growthBatch, func(i int) {
			pair, side := i/2, []int{0, 1, 1, 0}[i%4]
			d := gate.Draw{Step: order[(next+pair)%len(order)], Side: r.sides()[side], Stage: tokensStage, N: (next + pair) / len(order)}
			used[pair][side], errs[pair][side] = r.usage(ctx, d)
		})
		for pair := range used {
			if err := cmp.Or(errs[pair][:]...); err != nil {
				l.Open = err.Error()
				return &l
			}
			l.Add(used[pair][0], used[pair][1])
		}
	}
	return &l
}

// usage draws a sample for its tokens alone, and does not grade it.
func (r *checkRun) usage(ctx context.Context, d gate.Draw) (wire.Usage, error) {
	s, err := r.trial.step(d.Step)
	if err != nil {
		return wire.Usage{}, err
	}
	got, err := r.trial.unit.sample(ctx, s, d)
	return got.Usage, err
}
