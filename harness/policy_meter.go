package harness

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	// tokensStage is the pairs drawn only to measure growth. Journals store the name.
	tokensStage gate.Stage = "tokens"
	// They are drawn growthBatch at a time, up to maxGrowthPairs beyond the sweep's.
	growthBatch, maxGrowthPairs = 8, 64
)

// A meter keeps the tokens of the draws that a limit on growth may read. A nil one keeps nothing.
type meter struct {
	mu   sync.Mutex
	used map[gate.Draw]wire.Usage
	// whole holds the draws that came to an answer.
	whole map[gate.Draw]bool
}

func (m *meter) add(d gate.Draw, usage wire.Usage) {
	d.Stage = gate.Stage(strings.TrimPrefix(string(d.Stage), "run-"))
	if m == nil || d.Stage != gate.Screen && d.Stage != tokensStage {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used[d] = wire.Usage{Input: m.used[d].Input + usage.Input, Output: m.used[d].Output + usage.Output}
}

func (m *meter) finish(d gate.Draw, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, metered := m.used[d]; metered && err == nil {
		m.whole[d] = true
	}
}

// read gives a pair to the limit, unless one of its draws failed.
func (m *meter) read(l *growthLimit, d gate.Draw) bool {
	candidate, baseline := d, d
	candidate.Side, baseline.Side = gate.Candidate, gate.Baseline
	c, b := m.used[candidate], m.used[baseline]
	switch {
	case !m.whole[candidate] || !m.whole[baseline]:
		return false
	case c == wire.Usage{} || b == wire.Usage{}:
		l.Unmetered++
	default:
		l.Pairs = append(l.Pairs, tokenPair{Input: tokenCounts{c.Input, b.Input}, Output: tokenCounts{c.Output, b.Output}})
	}
	return true
}

// meterTokens has the gate's draws metered, if growth is limited.
func (c *check) meterTokens(g *gate.Gate[reply]) {
	if c.limits.Growth == nil {
		return
	}
	m, draw := &meter{used: map[gate.Draw]wire.Usage{}, whole: map[gate.Draw]bool{}}, g.Draw
	c.sampler.meter = m
	g.Draw = func(d gate.Draw) (gate.Answer[reply], error) {
		answer, err := draw(d)
		m.finish(d, err)
		return answer, err
	}
}

// measureGrowth takes just the pairs that the first sweep read, since how far its workers got
// beyond those depends on timing. A small corpus has too few for proof, so it draws more while
// the totals are over a limit.
func (c *check) measureGrowth(ctx context.Context, g gate.Gate[reply], sweep gate.SweepReport) {
	l, m := c.limits.Growth, c.sampler.meter
	if l == nil {
		return
	}
	order := g.SweepOrder(c.gating)
	next := 0
	for read := 0; next < len(order) && read < sweep.Candidate.Samples; next++ {
		if m.read(l, gate.Draw{Step: order[next], Stage: gate.Screen}) {
			read++
		}
	}
	failed := sweep.Err
	for end := next + maxGrowthPairs; next < end && l.unsettled(); next += growthBatch {
		pair := func(i int) gate.Draw {
			return gate.Draw{Step: order[(next+i)%len(order)], Stage: tokensStage, N: (next + i) / len(order)}
		}
		var errs [2 * growthBatch]error
		var draws sync.WaitGroup
		workers := make(chan struct{}, max(1, g.Workers))
		for i := range errs {
			d := pair(i / 2)
			d.Side = []gate.Side{gate.Candidate, gate.Baseline, gate.Baseline, gate.Candidate}[i%4]
			workers <- struct{}{}
			draws.Go(func() {
				defer func() { <-workers }()
				errs[i] = c.drawUnscored(ctx, d)
				m.finish(d, errs[i])
			})
		}
		draws.Wait()
		for i := range growthBatch {
			m.read(l, pair(i))
		}
		if failed = cmp.Or(errs[:]...); failed != nil {
			break
		}
	}
	if failed != nil {
		l.Open = failed.Error()
	}
}

func (c *check) drawUnscored(ctx context.Context, d gate.Draw) error {
	s, err := c.step(d.Step)
	if err == nil {
		_, err = c.drawReply(ctx, s, d)
	}
	return err
}
