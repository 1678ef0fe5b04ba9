package result

import (
	"fmt"
)

// A BisectResult is what Bisect found. Its own Culprit is the main one: the first of
// Culprits that has a Commit, if any has.
type BisectResult struct {
	// Verdict is "found", "hidden", "no regression", "provider drift", "inconclusive" or "error".
	Verdict string `json:"verdict"`
	Exit    int    `json:"exit"`
	Summary string `json:"summary"`
	Culprit
	Culprits []Culprit `json:"culprits"`
	// Drifted lists the steps that fail at both ends, if no regression was found.
	Drifted []Symptom `json:"drifted,omitempty"`
	// Changed lists the steps that take another path to the same outcome, and were not searched for.
	Changed []Symptom       `json:"changed,omitempty"`
	Skipped []SkippedCommit `json:"skipped,omitempty"`
	Notes   []string        `json:"notes,omitempty"`
	Spent   Spent           `json:"spent"`
	Journal string          `json:"journal,omitempty"`
}

// A Culprit is where some steps went wrong.
type Culprit struct {
	// Commit is "" if commits that do not run hide it. It is then one of Among.
	Commit  string   `json:"commit"`
	Subject string   `json:"subject,omitempty"`
	Among   []string `json:"among,omitempty"`
	// Merges brought the commit in, the outermost first.
	Merges     []string  `json:"merges,omitempty"`
	Confidence float64   `json:"confidence"`
	Hunks      []Hunk    `json:"hunks"`
	Steps      []Symptom `json:"steps"`
}

// A Hunk is one edit. File is from the repository's root, and Line is in the commit's text.
type Hunk struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Removed string `json:"removed"`
	Added   string `json:"added"`
}

// A Symptom is a step with its samples at the two ends. With no Trace it is the corpus as a whole.
type Symptom struct {
	Trace  string `json:"trace,omitempty"`
	Step   int    `json:"step,omitzero"`
	Aspect string `json:"aspect,omitempty"`
	// Verdict is what a check of the bad end against the good would say.
	Verdict     Verdict `json:"verdict,omitempty"`
	GoodMisses  int     `json:"good_misses"`
	GoodSamples int     `json:"good_samples"`
	BadMisses   int     `json:"bad_misses"`
	BadSamples  int     `json:"bad_samples"`
}

// Name says which step it is.
func (s Symptom) Name() string {
	if s.Trace == "" {
		return "the corpus as a whole"
	}
	return fmt.Sprintf("%s step %d", s.Trace, s.Step)
}

// A SkippedCommit is one that the search needed, and that did not run.
type SkippedCommit struct {
	Commit string `json:"commit"`
	Why    string `json:"why"`
}

// An Explanation names the edits, since some commit, that a check's regression comes from.
type Explanation struct {
	// Since is the commit as the user named it, or the start of the merge base's hash.
	Since string `json:"since"`
	// Hunks is empty if none were found, and then Notes says why.
	Hunks []Hunk    `json:"hunks"`
	Steps []Symptom `json:"steps"`
	Notes []string  `json:"notes,omitempty"`
	// Spent is beside the check's own.
	Spent Spent `json:"spent"`
}
