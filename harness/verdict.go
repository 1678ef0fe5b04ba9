package harness

import (
	"cmp"
	"errors"
	"slices"
)

// A Verdict is the judgement on a step, a trace or a run.
type Verdict string

// The verdicts, from the mildest to the gravest.
const (
	// Unchanged matches the golden, or has the same request as the baseline.
	Unchanged Verdict = "unchanged"
	// Noise missed, but no more than chance explains.
	Noise Verdict = "noise"
	// Improved matches where the baseline does not.
	Improved Verdict = "improved"
	// Flaky means that the baseline itself misses often.
	Flaky Verdict = "flaky"
	// Drift means that the baseline itself always misses.
	Drift Verdict = "drift"
	// Shifted is proven to miss more, where the baseline was not steady.
	Shifted Verdict = "shifted"
	// Changed reliably takes another path to the same outcome.
	Changed Verdict = "changed"
	// Unchecked means that the step's new request could not be learned.
	Unchecked Verdict = "unchecked"
	// Inconclusive ran out of budget or of saved samples.
	Inconclusive Verdict = "inconclusive"
	// Error means that the provider failed.
	Error Verdict = "error"
	// Regressed is reliably worse.
	Regressed Verdict = "regressed"
)

// The exit statuses. ExitRegressed outranks ExitError, which outranks ExitInconclusive.
const (
	ExitPass         = 0
	ExitRegressed    = 1
	ExitError        = 2
	ExitInconclusive = 3
)

var (
	byGravity = []Verdict{Unchanged, Noise, Improved, Flaky, Drift, Shifted, Changed, Unchecked, Inconclusive, Error, Regressed}
	byRank    = []int{ExitPass, ExitInconclusive, ExitError, ExitRegressed}
)

// graver returns the graver of two verdicts with its exit status. The status decides
// first, since flags can make a mild verdict fail.
func graver(a Verdict, aExit int, b Verdict, bExit int) (Verdict, int) {
	if cmp.Or(slices.Index(byRank, bExit)-slices.Index(byRank, aExit), slices.Index(byGravity, b)-slices.Index(byGravity, a)) > 0 {
		return b, bExit
	}
	return a, aExit
}

// exitOf is a verdict's status where no flag or policy adds to what fails.
func exitOf(v Verdict) int {
	switch v {
	case Regressed:
		return ExitRegressed
	case Error:
		return ExitError
	case Inconclusive:
		return ExitInconclusive
	default:
		return ExitPass
	}
}

// verdictOn tells a shortfall from a failure.
func verdictOn(err error) Verdict {
	if _, ok := errors.AsType[shortfall](err); ok {
		return Inconclusive
	}
	return Error
}

// A shortfall is a reason for lacking a sample that is nobody's failure. It makes a
// step inconclusive, where any other error makes it an error.
type shortfall string

func (s shortfall) Error() string { return string(s) }
