// Package scorers says whether one model output is the same as another and, if not,
// where and why. It imports corpus and the module's internal packages, but knows
// nothing of config files, providers or statistics.
package scorers

import "context"

// An Aspect is a part of an output that is judged apart from the others, so that
// wandering wording never hides a wrong recipient.
type Aspect string

// The aspects of an output.
const (
	// Write is a write's name and exact arguments.
	Write Aspect = "write"
	// WriteText is a write's free-text arguments: those under a FreeText rule.
	WriteText Aspect = "write text"
	// Read is a read's name and all its arguments.
	Read Aspect = "read"
	// Reply is the output's text, structured or not.
	Reply Aspect = "text"
	// Omission is a reply that only leaves out something that the golden says.
	Omission Aspect = "omission"
	// OutputText is the fields of structured output that are under a FreeText rule.
	OutputText Aspect = "output text"
	// Schema is whether arguments and structured output meet their schemas.
	Schema Aspect = "schema"
	// Form is how a reply ends, whether it refuses, its language, and whether it has an image, audio, code or JSON.
	Form Aspect = "form"
	// Conclusion is the answer that a worked reply ends on, or all of a reply that is only a label or a value.
	Conclusion Aspect = "conclusion"
	// Fact is the values, names and statements that the baseline always gives.
	Fact Aspect = "fact"
	// Grounding is whether a reply states only what its context holds.
	Grounding Aspect = "grounding"
	// Code is a reply's code, by token.
	Code Aspect = "code"
	// Unread is a difference in text that the scorers cannot read. It may or may not be harm.
	Unread Aspect = "unread"
	// Addition is a statement that only the candidate makes. Like Omission, it is a change and no harm.
	Addition Aspect = "addition"
	// Expected is a broken expect rule of the config. Only harness finds such misses.
	Expected Aspect = "expect"
)

// A Miss is one difference.
type Miss struct {
	Aspect Aspect
	// Path is like "issue_refund $.amount", "text" or "output $.total". A tool's name
	// alone stands for a whole call.
	Path string
	// Golden and Candidate are the values as JSON, or empty where there is none.
	Golden, Candidate string
	// Rule is like "exact" or "abs: 0.01".
	Rule string
	// Reason is in plain words, and may quote the model.
	Reason string
}

// A Pair is two texts to compare.
type Pair struct {
	Golden, Candidate string
	// Context is what the model had been told, for the scorers that use it. It may be empty.
	Context string
}

// A Fault says in which way a text differs.
type Fault string

// The faults. A scorer that cannot tell them apart leaves the Fault empty.
const (
	Contradicts Fault = "contradiction"
	// Invents states a fact found neither in the golden nor in the context.
	Invents Fault = "invention"
	Refuses Fault = "refusal"
	Omits   Fault = "omission"
)

// A Score is a Text scorer's answer.
type Score struct {
	Match bool
	// Score runs from 0, for nothing in common, to 1.
	Score  float64
	Reason string
	Fault  Fault
	// Unsure means that the pair is near the scorer's threshold, or beyond what it can read.
	Unsure bool
}

// A Text scorer compares two texts. It must be safe for concurrent use, and is not
// asked about equal texts. If it is a fmt.Stringer, that is its name in Miss.Rule.
type Text interface {
	Compare(ctx context.Context, p Pair) (Score, error)
}
