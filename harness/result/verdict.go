package result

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

// Steady is a calibration's verdict on a step that misses no more often than gate.steady.
const Steady Verdict = "steady"
