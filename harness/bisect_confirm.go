package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/culprit"
	"github.com/goldtape/goldtape/harness/internal/gate"
)

const (
	// screenings is how often the ends are compared before bisect gives up, since one
	// screen often passes over a fault that shows only some of the time. The last one has
	// the sweep, and watches for drift.
	screenings = 3
	// maxSymptoms bounds the steps that are searched for.
	maxSymptoms = 20
)

// A symptom is a proven difference between the ends.
type symptom struct {
	Symptom
	// steps has one step, or else all that changed, in random order.
	steps   []int
	aspects gate.Aspects
	// own holds the good end's other answers, which are no misses.
	own       []reply
	good, bad culprit.Tally
	fault     *culprit.Fault
}

// confirm runs the gate with the good end as its baseline. The gravest symptom comes first.
func (b *bisection) confirm(ctx context.Context, good, bad *version) ([]*symptom, error) {
	changed, same, err := b.compareEnds(good, bad)
	if err != nil {
		return nil, err
	}
	for round := 1; ; round++ {
		steps, last := changed, round == screenings
		if last {
			steps = slices.Concat(changed, same)
		}
		g := b.endsGate(ctx, good, bad, steps, round)
		g.NoSweep, g.Watch = !last, last
		for i := range changed {
			g.Changed[i] = true
		}
		report := g.Run()
		var symptoms []*symptom
		var drifted []Symptom
		open := report.Sweep.Err
		for _, i := range slices.Sorted(maps.Keys(report.Findings)) {
			f, ref := report.Findings[i], b.asked[steps[i]]
			s := newSymptom(steps[i:i+1], f.Aspect, f.Baseline, f.Candidate)
			s.Trace, s.Step, s.Aspect, s.own = ref.trace.id, ref.index+1, string(aspectOf(f.Aspect)), f.Own
			switch f.Verdict {
			case gate.Regressed, gate.Shifted:
				symptoms = append(symptoms, s)
			case gate.Drift:
				drifted = append(drifted, s.Symptom)
			case gate.Open:
				open = cmp.Or(open, f.Err)
			}
		}
		if len(symptoms) == 0 && report.Sweep.Proven {
			rand.New(rand.NewPCG(g.Seed, 0)).Shuffle(len(changed), func(i, j int) { changed[i], changed[j] = changed[j], changed[i] })
			symptoms = append(symptoms, newSymptom(changed, swept, report.Sweep.Baseline, report.Sweep.Candidate))
		}
		if len(symptoms) > 0 {
			if open != nil {
				b.note("Some steps could not be compared at the ends: %v.", open)
			}
			return b.gravest(symptoms), nil
		}
		if last || open != nil {
			if open == nil {
				b.found.Drifted = drifted
			}
			return nil, open
		}
	}
}

func newSymptom(steps []int, aspects gate.Aspects, good, bad gate.Tally) *symptom {
	return &symptom{
		Symptom: Symptom{GoodMisses: good.Misses, GoodSamples: good.Samples, BadMisses: bad.Misses, BadSamples: bad.Samples},
		steps:   steps, aspects: aspects, good: culprit.Tally(good), bad: culprit.Tally(bad),
	}
}

// compareEnds divides the steps by whether the ends ask them alike.
func (b *bisection) compareEnds(good, bad *version) (changed, same []int, err error) {
	var unknown error
	for n := range b.asked {
		was, goodErr := good.digest(n)
		now, badErr := bad.digest(n)
		err := cmp.Or(goodErr, badErr)
		switch _, broken := errors.AsType[brokenVersion](err); {
		case broken:
			unknown = cmp.Or(unknown, err)
		case err != nil:
			return nil, nil, err
		case was == now:
			same = append(same, n)
		default:
			changed = append(changed, n)
		}
	}
	if unknown != nil {
		b.note("%d steps were left out, since their requests are unknown at an end: %v.", len(b.asked)-len(changed)-len(same), unknown)
	}
	if len(changed) == 0 {
		b.note("Both ends make the same requests. If the prompt lives in code, set agent.command.")
	}
	return changed, same, nil
}

// endsGate is a gate over the given steps, with samples that no other round shares.
func (b *bisection) endsGate(ctx context.Context, good, bad *version, steps []int, round int) gate.Gate[reply] {
	whole := bad.gate(ctx)
	g := whole
	g.FalseAlarm /= screenings
	g.MinGuarded = 0
	g.Changed = make([]bool, len(steps))
	g.Draw = func(d gate.Draw) (gate.Answer[reply], error) {
		v := bad
		if d.Side == gate.Baseline {
			v = good
		}
		return v.ask(ctx, steps[d.Step], gate.Stage(fmt.Sprintf("%s-%d", d.Stage, round)), d.N)
	}
	g.Differ = func(i int, x, y reply) (gate.Aspects, error) { return whole.Differ(steps[i], x, y) }
	g.Wrong = func(i int) bool { return whole.Wrong(steps[i]) }
	return g
}

// gravest puts wrong writes, rules and contradictions first, and then the widest gaps.
func (b *bisection) gravest(symptoms []*symptom) []*symptom {
	weight := func(s *symptom) float64 {
		gap := s.bad.Rate() - s.good.Rate()
		if s.aspects&swept != 0 {
			gap++
		}
		return gap
	}
	slices.SortStableFunc(symptoms, func(x, y *symptom) int { return cmp.Compare(weight(y), weight(x)) })
	if len(symptoms) > maxSymptoms {
		b.note("%d steps regressed, and the %d gravest were searched for. Pick others with --id.", len(symptoms), maxSymptoms)
	}
	return symptoms[:min(len(symptoms), maxSymptoms)]
}
