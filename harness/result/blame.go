package result

// An Owner is who a failure belongs to.
type Owner string

// The owners.
const (
	// OwnerModel is the prompt or the model.
	OwnerModel Owner = "model"
	// OwnerData is what a tool returned at the time, and no longer does.
	OwnerData Owner = "data"
	// OwnerIntegration is a tool as it works today.
	OwnerIntegration Owner = "integration"
	OwnerUnknown     Owner = "unknown"
)

// Blamed is the result of a Blame.
type Blamed struct {
	Trace string `json:"trace"`
	Owner Owner  `json:"owner"`
	// Exit is 0 if an owner is named, and otherwise 3.
	Exit int `json:"exit"`
	// Failure says what is wrong with the run, and Why how the owner follows.
	Failure string `json:"failure"`
	Why     string `json:"why"`
	// At is the first live step of the runs that decided it.
	At int `json:"at"`
	// Cuts holds every cut that was tried, in order.
	Cuts []*BlameCut `json:"cuts"`
	// Results lists the calls whose live results differ from the recorded ones.
	Results []ChangedResult `json:"changed_results"`
	Notes   []string        `json:"notes,omitempty"`
	Spent   Spent           `json:"spent"`
}

// A BlameCut counts the runs from one cut, by where their tool results came from.
type BlameCut struct {
	At    int      `json:"at"`
	Taped Attempts `json:"taped"`
	Live  Attempts `json:"live,omitzero"`
	// Good is with the good trace's results.
	Good Attempts `json:"good,omitzero"`
}

// Attempts counts runs. An undecided one left the tape, or was stopped, too early to tell.
type Attempts struct {
	Failed    int `json:"failed"`
	Passed    int `json:"passed"`
	Undecided int `json:"undecided"`
}

// A ChangedResult is one call's result then and now.
type ChangedResult struct {
	Call     string `json:"call"`
	Tool     string `json:"tool"`
	Recorded string `json:"recorded"`
	Live     string `json:"live"`
}
