package result

// A Calibration is the whole record of a Calibrate, and what --json prints. Its strings
// may hold anything that a user, a model or a provider wrote.
type Calibration struct {
	// Exit is 0, or 2 or 3 if samples are lacking, and then Problem says why.
	Exit    int    `json:"exit"`
	Problem string `json:"problem,omitzero"`
	Summary string `json:"summary"`
	Runs    int    `json:"runs"`
	// Baseline counts all samples under the config, and Proposed under it with YAML added.
	Baseline Tally            `json:"baseline"`
	Proposed Tally            `json:"proposed"`
	Steps    []CalibratedStep `json:"steps"`
	// YAML holds Rules as they go into the config.
	YAML    string           `json:"yaml"`
	Rules   []ProposedRule   `json:"rules"`
	Answers []ProposedAnswer `json:"answers"`
	Notes   []string         `json:"notes,omitzero"`
	Spent   Spent            `json:"spent"`
	Seed    uint64           `json:"seed"`
	Journal string           `json:"journal,omitzero"`
}

// A CalibratedStep is how the baseline did at one step.
type CalibratedStep struct {
	Trace string `json:"trace"`
	Step  int    `json:"step"`
	// Verdict is Steady, Flaky or Drift; or Unchecked, Inconclusive or Error, with a Problem.
	Verdict  Verdict       `json:"verdict"`
	Problem  string        `json:"problem,omitzero"`
	Baseline Tally         `json:"baseline"`
	Fields   []MissedField `json:"fields"`
	// Claims is what the step's text is held to. Unguarded says why that could not show wrong content.
	Claims    []string `json:"claims,omitzero"`
	Unguarded string   `json:"unguarded,omitzero"`
}

// A MissedField is a path, such as "refund $.items[*].price", and the samples that missed there.
type MissedField struct {
	Path   string `json:"path"`
	Misses int    `json:"misses"`
}

// A ProposedRule is one line of the proposal.
type ProposedRule struct {
	// Tool is empty for structured output and for the text scorer.
	Tool string `json:"tool,omitzero"`
	// Key is a JSONPath, "effect" or "text", and Value is YAML.
	Key      string `json:"key"`
	Value    string `json:"value"`
	Evidence string `json:"evidence"`
	// Warning says why the line is commented out, and so not counted in Proposed.
	Warning string `json:"warning,omitzero"`
}

// A ProposedAnswer is one that the baseline gave at least twice and that no rule covers.
type ProposedAnswer struct {
	// Name is TRACE:STEP, and then "/" and a number if the step has several.
	Name    string `json:"name"`
	Trace   string `json:"trace"`
	Step    int    `json:"step"`
	Times   int    `json:"times"`
	Golden  Answer `json:"golden"`
	Answer  Answer `json:"answer"`
	Warning string `json:"warning,omitzero"`
	// Accepted means that this run wrote it into the golden.
	Accepted bool `json:"accepted"`
}
