package result

// An Estimate is what a Check would spend if the change is harmless.
type Estimate struct {
	// Steps counts those of the traces that the filter keeps.
	Steps int `json:"steps"`
	// Changed lists the traces with steps whose request differs from the baseline's.
	Changed []ChangedSteps `json:"changed"`
	// Unchecked counts the steps whose new request could not be learned.
	Unchecked int `json:"unchecked"`
	// Expected is for a noisy model, and Least for one that never varies.
	Expected Spending `json:"expected"`
	Least    Spending `json:"least"`
	// Budget is nil if none is set.
	Budget *BudgetFit `json:"budget,omitzero"`
	// Method says in plain words how the figures were made.
	Method string   `json:"method"`
	Notes  []string `json:"notes,omitzero"`
}

// ChangedSteps numbers a trace's changed steps, from 1.
type ChangedSteps struct {
	ID    string `json:"id"`
	Steps []int  `json:"steps"`
}

// An Spending is an amount of model calls.
type Spending struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Cost is in the currency of the config's prices, and zero without them.
	Cost float64 `json:"cost,omitzero"`
}

// A BudgetFit says whether the budget covers the expected spending.
type BudgetFit struct {
	Suffices bool   `json:"suffices"`
	Evidence string `json:"evidence"`
}

// Remembered is the result of filling the memory of the baseline.
type Remembered struct {
	// Steps counts those that were remembered already too.
	Steps int      `json:"steps"`
	Spent Spent    `json:"spent"`
	Notes []string `json:"notes,omitzero"`
}
