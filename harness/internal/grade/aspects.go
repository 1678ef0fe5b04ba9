package grade

import (
	mathbits "math/bits"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/scorers"
)

// aspects gives each aspect its bit for the gate, the gravest first.
var aspects = []scorers.Aspect{
	scorers.Write, scorers.Schema, scorers.Read, scorers.WriteText, scorers.Form, scorers.Conclusion, scorers.Fact, scorers.Grounding,
	scorers.Code, scorers.Reply, scorers.OutputText, scorers.Judged, scorers.Unread, scorers.Omission, scorers.Addition,
}

// Each expect rule of a trace has a bit of its own above those; the last is shared.
const (
	firstRuleBit = 16
	RuleBits     = ^gate.Aspects(1<<firstRuleBit - 1)
)

// Bit returns an aspect's place in the gate's sets.
func Bit(aspect scorers.Aspect) gate.Aspects {
	if aspect == scorers.Expected {
		return 0 // which rule it was, only the reply knows
	}
	return 1 << slices.Index(aspects, aspect)
}

// Bits returns the aspects of some misses.
func Bits(misses []scorers.Miss) (set gate.Aspects) {
	for _, m := range misses {
		set |= Bit(m.Aspect)
	}
	return set
}

// AspectOf returns the gravest aspect of a set, or "".
func AspectOf(set gate.Aspects) scorers.Aspect {
	for _, aspect := range aspects {
		if set&Bit(aspect) != 0 {
			return aspect
		}
	}
	if set != 0 {
		return scorers.Expected
	}
	return ""
}

// MissesIn reports whether a set holds the aspect that a verdict is about.
func MissesIn(set gate.Aspects, aspect string) bool {
	for ; set != 0; set &= set - 1 {
		if aspect == "" || string(AspectOf(set&-set)) == aspect {
			return true
		}
	}
	return false
}

// milder reports whether set a is less grave than b. The gravest aspects have the lowest bits.
func milder(a, b gate.Aspects) bool {
	return mathbits.Reverse64(uint64(a)) < mathbits.Reverse64(uint64(b))
}

var (
	// Mild differences are shown, and are no harm.
	Mild = Bit(scorers.Omission) | Bit(scorers.Addition)
	// Swept leaves out what wanders without harm: reads, free-text fields, and text that cannot be read.
	Swept = ^(Bit(scorers.Read) | Bit(scorers.WriteText) | Bit(scorers.OutputText) | Bit(scorers.Unread) | Mild)
	// Guarding is what the baseline must get right to count as matching its golden. A golden may
	// itself break a rule, and of two good answers a judge may prefer either.
	Guarding = ^(Mild | Bit(scorers.Judged) | RuleBits)
)
