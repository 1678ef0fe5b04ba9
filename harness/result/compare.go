package result

// Compared says what a comparison was asked.
type Compared struct {
	// Good and Bad are the names as they were given.
	Good       string `json:"good"`
	Bad        string `json:"bad"`
	Trajectory string `json:"trajectory,omitzero"`
	Strict     bool   `json:"strict,omitzero"`
}

// A Comparison sets two runs side by side. The steps of its TraceResult are the good run's.
type Comparison struct {
	// Evidence is the reason for the trace's verdict in plain words.
	Evidence string `json:"evidence"`
	// Good and Bad are nil if the trace has no partner.
	Good *Outcome `json:"good,omitzero"`
	Bad  *Outcome `json:"bad,omitzero"`
	// Aligned is empty if no step differs.
	Aligned []AlignedStep `json:"aligned,omitzero"`
}

// An Outcome is what a run came to: its last words, with its successful writes as the calls.
type Outcome struct {
	ID    string `json:"id"`
	Steps int    `json:"steps"`
	Answer
}

// An AlignedStep is a step of each run. A side that has none is the zero BriefStep.
type AlignedStep struct {
	Good BriefStep `json:"good,omitzero"`
	Bad  BriefStep `json:"bad,omitzero"`
	// Mark is as in a side-by-side diff: "=" for the same step, "|" for steps that differ,
	// "<" and ">" for a step of the good or the bad run alone, and "?" if a scorer failed.
	Mark string `json:"mark"`
}

// A BriefStep is a step's number and the start of what it did.
type BriefStep struct {
	Step int    `json:"step"`
	Did  string `json:"did"`
}
