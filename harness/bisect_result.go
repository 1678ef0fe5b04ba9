package harness

import (
	"fmt"
	"slices"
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

// conclude takes the error that ended the run early, if one did.
func (r *BisectResult) conclude(err error) {
	r.Exit = ExitInconclusive
	if len(r.Culprits) > 0 {
		r.Culprit = r.Culprits[max(0, slices.IndexFunc(r.Culprits, func(c Culprit) bool { return c.Commit != "" }))]
		if err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("The search ended early: %v.", err))
		}
	}
	switch {
	case r.Commit != "" && !slices.ContainsFunc(r.Steps, Symptom.harmful):
		r.Verdict, r.Exit, r.Summary = "found", ExitPass, fmt.Sprintf("A difference came with %.12s, but was not shown to be harm.", r.Commit)
	case r.Commit != "":
		r.Verdict, r.Exit, r.Summary = "found", ExitPass, fmt.Sprintf("The regression came with %.12s.", r.Commit)
	case len(r.Among) > 0:
		r.Verdict, r.Summary = "hidden", fmt.Sprintf("The regression came with one of %d commits, of which only the last runs.", len(r.Among))
	case undecided(err):
		r.Verdict, r.Summary = "inconclusive", fmt.Sprintf("No commit can be named: %v.", err)
	case err != nil:
		r.Verdict, r.Exit, r.Summary = "error", ExitError, fmt.Sprintf("The search failed: %v.", err)
	case len(r.Drifted) > 0:
		r.Verdict, r.Summary = "provider drift", "Both ends fail alike, so this is provider drift, or older than the good commit."
	case len(r.Changed) > 0:
		r.Verdict, r.Summary = "no regression", "The bad commit only takes another path to the same outcome; --strict finds where that began."
	default:
		r.Verdict, r.Summary = "no regression", "The bad commit was not shown to miss more than the good one."
	}
}
