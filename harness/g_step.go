package harness

import (
	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
)

// A loadedTrace is a golden trace with the requests that each side makes for it.
type loadedTrace struct {
	trace               *corpus.Trace
	candidate, baseline sideRequests
	// atBase means that the baseline is a commit's, and not the recording.
	atBase bool
	// rules is nil if no expect rule is for the trace.
	rules *ruledTrace
}

// sideRequests are a trace's requests as one version of the project makes them.
type sideRequests struct {
	// steps goes with the trace's.
	steps []change.Step
	// rename, unless it is nil, gives the tools in an answer the names that the rules use.
	rename func(out corpus.Output, golden *corpus.Step) corpus.Output
	// via is the side whose provider is asked, and under which samples are saved.
	via gate.Side
}

// A step is what the gate judges: one of a trace's, or a whole run, for which its last stands.
type step struct {
	loadedTrace
	index int
	whole bool
}

// golden returns the recorded step.
func (s step) golden() *corpus.Step { return &s.trace.Steps[s.index] }

// failing reports whether the golden is wrong, so that only the rules judge.
func (s step) failing() bool { return s.index+1 == s.trace.FailsAt }

// side returns one side's requests.
func (t loadedTrace) side(side gate.Side) sideRequests {
	if side == gate.Candidate {
		return t.candidate
	}
	return t.baseline
}

// request returns what a side asks at the step.
func (s step) request(side gate.Side) corpus.Request { return s.side(side).steps[s.index].Request }

// changed returns the candidate's request, with how it differs from the baseline's.
func (s step) changed() *change.Step { return &s.candidate.steps[s.index] }
