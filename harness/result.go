package harness

import "github.com/goldtape/goldtape/harness/result"

// A Result is the whole record of a Check, a Compare or a Merge.
type Result = result.Result

// A Verdict is the judgement on a step, a trace or a run.
type Verdict = result.Verdict

// The verdicts and exit statuses, which package result describes.
const (
	Unchanged    = result.Unchanged
	Noise        = result.Noise
	Improved     = result.Improved
	Flaky        = result.Flaky
	Drift        = result.Drift
	Shifted      = result.Shifted
	Changed      = result.Changed
	Unchecked    = result.Unchecked
	Inconclusive = result.Inconclusive
	Error        = result.Error
	Regressed    = result.Regressed

	ExitPass         = result.ExitPass
	ExitRegressed    = result.ExitRegressed
	ExitError        = result.ExitError
	ExitInconclusive = result.ExitInconclusive
)
