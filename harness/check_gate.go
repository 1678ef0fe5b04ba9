package harness

import (
	"context"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/gate"
)

func (c *check) gate(ctx context.Context) gate.Gate[reply] {
	return c.gateWith(ctx, c.sampler.journal.Seed)
}

// gateAlarm is what the limits on growth leave of the bound on false alarms.
func (c *check) gateAlarm() float64 {
	alarm := c.config.Gate.FalseAlarm
	if growth := c.limits.Growth; growth != nil {
		alarm -= growth.Level * float64(len(growth.tests()))
	}
	return alarm
}

func (c *check) gateWith(ctx context.Context, seed uint64) gate.Gate[reply] {
	settings := c.config.Gate
	g := gate.Gate[reply]{
		Settings: gate.Settings{
			FalseAlarm: c.gateAlarm(), Steady: settings.Steady, Unsteady: settings.Unsteady,
			ThinHarm: settings.ThinHarm, MinGuarded: settings.MinGuarded, Swept: swept, Guarding: guarding,
			Watch: c.options.All, Shards: c.part.count, Seed: seed, Workers: c.config.Provider.Concurrency,
		},
		Changed: make([]bool, len(c.asked)),
		Draw:    func(d gate.Draw) (gate.Answer[reply], error) { return c.draw(ctx, d) },
		Differ: func(n int, a, b reply) (gate.Aspects, error) {
			s, err := c.step(n)
			if err != nil {
				return 0, err
			}
			misses, err := c.misses(ctx, s, a.Output, b)
			return bits(misses) | b.broken, c.sampler.scored(ctx, err)
		},
		Wrong:     func(n int) bool { return slices.Contains(c.asked[n].trace.known, c.asked[n].index) },
		Continues: func(n int) bool { return n > 0 && c.asked[n-1].trace == c.asked[n].trace },
	}
	if c.baselines != nil {
		g.Ahead = func(n int) bool {
			ahead := c.asked[n].trace.ahead
			return slices.Contains(ahead, c.asked[n].index) || c.whole != nil && ahead != nil
		}
	}
	if c.options.NoControl {
		g.Swept = 0 // against a baseline that never misses, any noise would be proof
	}
	for n, ref := range c.asked {
		g.Changed[n] = ref.trace.changed[ref.index] != 0
	}
	if tell := c.options.Progress; tell != nil {
		g.Progress = func(stage gate.Stage, done, total int) { tell(string(stage), done, total) }
	}
	return g
}

func (c *check) draw(ctx context.Context, d gate.Draw) (answer gate.Answer[reply], err error) {
	s, err := c.step(d.Step)
	if err != nil {
		return answer, err
	}
	got, err := c.drawReply(ctx, s, d)
	if err != nil {
		return answer, err
	}
	missed, err := c.missed(ctx, s, got)
	if err == nil {
		c.logSample(d, s, got, missed)
	}
	return gate.Answer[reply]{Value: got, Missed: missed}, c.sampler.scored(ctx, err)
}

func (c *check) drawReply(ctx context.Context, s step, d gate.Draw) (got reply, err error) {
	if c.whole != nil {
		return c.drawRun(ctx, d)
	}
	response := s.golden.Response // which stands in for the baseline when there is no control
	if !c.options.NoControl || d.Side == gate.Candidate {
		if response, err = c.sampler.sample(ctx, c.asked[d.Step], d, s.request(d.Side)); err != nil {
			return got, err
		}
	}
	return c.read(s, d.Side, response), nil
}
