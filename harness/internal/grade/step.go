package grade

import (
	"context"
	"errors"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
)

// A Case is a golden trace with the requests that each side makes for it.
type Case struct {
	Trace               *corpus.Trace
	Candidate, Baseline Requests
	// AtBase means that the baseline is a commit's, and not the recording.
	AtBase bool
	// Rules is nil if no expect rule is for the trace.
	Rules *TraceRules
}

// Requests are a trace's requests as one version of the project makes them.
type Requests struct {
	// Steps goes with the trace's.
	Steps []change.Step
	// Rename, unless it is nil, gives the tools in an answer the names that the rules use.
	Rename func(out corpus.Output, golden *corpus.Step) corpus.Output
	// Via is the side whose provider is asked, and under which samples are saved.
	Via gate.Side
}

// A Step is what the gate judges: one of a trace's, or a whole run, for which its last stands.
type Step struct {
	Case
	Index int
	Whole bool
	// Samples is where the step's claims are learned from. If it is nil, they are all that the golden says.
	Samples Baseline
}

// A Baseline gives what the baseline answers at a step.
type Baseline interface {
	// Known returns the answers that cost no call.
	Known(s Step) []Reply
	// Ask returns the nth of its fresh answers.
	Ask(ctx context.Context, s Step, n int) (Reply, error)
}

// Golden returns the recorded step.
func (s Step) Golden() *corpus.Step { return &s.Trace.Steps[s.Index] }

// Failing reports whether the golden is wrong, so that only the rules judge.
func (s Step) Failing() bool { return s.Index+1 == s.Trace.FailsAt }

// Side returns one side's requests.
func (t Case) Side(side gate.Side) Requests {
	if side == gate.Candidate {
		return t.Candidate
	}
	return t.Baseline
}

// Request returns what a side asks at the step.
func (s Step) Request(side gate.Side) corpus.Request { return s.Side(side).Steps[s.Index].Request }

// Changed returns the candidate's request, with how it differs from the baseline's.
func (s Step) Changed() *change.Step { return &s.Candidate.Steps[s.Index] }

// ErrNoMore is from a Baseline whose answers so far are all that claims are to be learned from.
var ErrNoMore = errors.New("the baseline has no more answers")
