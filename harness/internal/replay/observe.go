package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/internal/redact"
)

var errStoppedEarly = errors.New("the agent was stopped before its first model call")

var errStarved = errors.New("the agent's request differs, perhaps only because it was refused a call that it made first")

// OfOneTrace reports whether an error from observe leaves the other traces to be checked.
func OfOneTrace(err error) bool {
	return AgentFailed(err) || errors.Is(err, errNotPlayed) || errors.Is(err, errStarved) || errors.Is(err, errStoppedEarly)
}

// Observed is what a version's program was seen to ask for one trace.
type Observed struct {
	Requests []change.Observation
	// Stopped says why a program with hooks was not seen to make every step, and unfinished
	// why one that made them all was not played to its end.
	Stopped, Unfinished error
	// Wrote is a write that the program now makes, given the recorded replies, and the recording lacks.
	Wrote *WrongWrite
	// Doubts lists what, other than the change, may have altered the requests.
	Doubts []string
}

// Observe learns the requests that the program now makes for a trace: all of them if it can be given
// the golden's replies, and otherwise those that it opens with.
func (v *Version) Observe(ctx context.Context, t *corpus.Trace, liveWrites bool) (Observed, error) {
	seen, err := v.observe(ctx, t, liveWrites)
	if seen.Wrote == nil {
		return seen, err
	}
	// A write that differs from run to run holds the time or a random id, which is no fault of the change.
	if again, _ := v.observe(ctx, t, false); !seen.Wrote.Same(again.Wrote) || seen.Wrote.onlyIncidental() {
		seen.Unfinished = fmt.Errorf("its call to %s differs from run to run, or only in a time or a secret; add a mask or an args rule, or list the variable under agent.env: %s", seen.Wrote.Name, seen.Wrote.Arguments)
		seen.Wrote = nil
		if seen.Stopped != nil {
			seen.Stopped = seen.Unfinished
		}
	}
	return seen, err
}

func (v *Version) observe(ctx context.Context, t *corpus.Trace, liveWrites bool) (seen Observed, _ error) {
	run := &watchedRun{recordedRun: newRecordedRun(t, v.Config, v.comparer, true), held: map[string]jsontext.Value{}}
	opening, ending := v.Agent.Open(ctx, t, run, agent.PlayOptions{Live: LiveTools(v.Config, v.comparer, liveWrites)}, len(change.Openers(t)))
	if off, left := errors.AsType[*tape.Off](ending); left && off.Write {
		seen.Wrote = &WrongWrite{Off: off}
		for _, o := range run.observed {
			seen.Wrote.Index = o.Index
		}
	}
	switch {
	case opening == nil || ctx.Err() != nil || project.StopsRun(ending):
		return seen, cmp.Or(ctx.Err(), ending)
	case len(opening.Requests) == 0 && !AgentFailed(ending):
		return seen, fmt.Errorf("%w: %w", errStoppedEarly, ending)
	case len(opening.Requests) == 0:
		if v.Agent.failures.Add(1); v.Agent.Broken() {
			return seen, fmt.Errorf("for %d traces in a row, %s", brokenAfter, ending.Error())
		}
		return seen, ending
	}
	v.Agent.worked.Store(true)
	if !v.Agent.Ran(t) && !slices.ContainsFunc(opening.Requests, func(r corpus.Request) bool { return agent.Asks(r, t) }) {
		return Observed{}, errNotPlayed
	}
	seen.Requests = run.observations()
	if seen.Requests == nil {
		seen.Requests = run.matcher.Opening(opening.Requests)
	}
	if opening.Played {
		seen.Stopped = run.whyIncomplete(ending)
	}
	if opening.Played && seen.Stopped == nil {
		grave, unheard := run.unheard(v.Agent.Renames, v.comparer.IsWrite, opening.Confined)
		if grave {
			return seen, fmt.Errorf("in %s, %w. The check stops here, so that it does not happen for every trace; put the hook back, or record again", t.ID, unheard)
		}
		seen.Unfinished = cmp.Or(ending, unheard)
	}
	var err error
	if v.Change.Differs(t, seen.Requests) {
		seen.Doubts, err = v.doubts(t, seen.Requests, opening.Refused)
	}
	return seen, err
}

// doubts is for requests that differ: the check's own guards may be the cause, and not
// the change. That is likely after a refused call to the provider, as for embeddings.
func (v *Version) doubts(t *corpus.Trace, requests []change.Observation, refused []string) (doubts []string, _ error) {
	if v.Change.NewlyDated(t, requests, time.Now()) {
		doubts = append(doubts, "its prompt holds today's date, which one of the config's masks can keep as recorded")
	}
	for _, what := range refused {
		if strings.HasPrefix(what, "/") {
			return doubts, fmt.Errorf("%w: %s", errStarved, what)
		}
		doubts = append(doubts, "it was refused a call to "+what)
	}
	if run := t.Run; run != nil && redact.Holds(strings.Join(run.Command, " ")+string(run.Stdin)) {
		doubts = append(doubts, "its arguments or input had secrets removed")
	}
	return doubts, nil
}

// Unseen says why a step's request is unknown, in the light of how far the agent was played. A request
// may be inferred if the agent could not be played on, and not if it left the recording by itself.
func (o Observed) Unseen(s *change.Step) error {
	switch {
	case o.Stopped == nil || !s.Inferred:
		return s.Unknown
	case AgentFailed(o.Stopped):
		return o.Stopped
	case change.Unreached(s.Unknown), s.Unknown == nil && !unplayable(o.Stopped):
		return fmt.Errorf("the agent could not be played as far as this step: %w", o.Stopped)
	}
	return s.Unknown
}

func unplayable(stopped error) bool {
	_, unhooked := errors.AsType[*agent.Unhooked](stopped)
	return unhooked || errors.Is(stopped, agent.ErrNoHooks) || errors.Is(stopped, agent.ErrRefused) || errors.Is(stopped, errOtherAPI) || errors.Is(stopped, errHidden)
}

// A WrongWrite is new, repeated or different. Index is the last step before it, from 0.
type WrongWrite struct {
	Index int
	*tape.Off
}

// Same reports whether two runs made the same one.
func (w *WrongWrite) Same(other *WrongWrite) bool {
	return w != nil && other != nil && w.Name == other.Name && w.Arguments == other.Arguments
}

// incidental matches dates, times, and secrets or their lack, which differ from a recording's with no change to the program.
var incidental = regexp.MustCompile(`\d{4}-\d\d-\d\d([T ][\d:.]+)?|\b1\d{9}(\d{3})?(\.\d+)?\b|"\[redacted[^"]*"|\bnull\b|""`)

func (w *WrongWrite) onlyIncidental() bool {
	return w.Recorded != w.Arguments && incidental.ReplaceAllString(w.Recorded, "") == incidental.ReplaceAllString(w.Arguments, "")
}
