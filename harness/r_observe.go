package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/internal/redact"
)

var errStoppedEarly = errors.New("the agent was stopped before its first model call")

var errStarved = errors.New("the agent's request differs, perhaps only because it was refused a call that it made first")

// ofOneTrace reports whether an error from observe leaves the other traces to be checked.
func ofOneTrace(err error) bool {
	return agentFailed(err) || errors.Is(err, errNotPlayed) || errors.Is(err, errStarved) || errors.Is(err, errStoppedEarly)
}

// observed is what a version's program was seen to ask for one trace.
type observed struct {
	requests []change.Observation
	// stopped says why a program with hooks was not seen to make every step, and unfinished
	// why one that made them all was not played to its end.
	stopped, unfinished error
	// doubts lists what, other than the change, may have altered the requests.
	doubts []string
}

// observe learns the requests that the program now makes for a trace: all of them if its
// hooks let it be given the golden's replies, and otherwise those that it opens with.
func (v *version) observe(ctx context.Context, t *corpus.Trace, liveWrites bool) (seen observed, _ error) {
	run := &watchedRun{recordedRun: newRecordedRun(t, v.config, v.comparer, true), held: map[string]jsontext.Value{}}
	opening, ending := v.agent.Open(ctx, t, run, agent.PlayOptions{Live: liveTools(v.config, v.comparer, liveWrites)}, len(change.Openers(t)))
	switch {
	case opening == nil || ctx.Err() != nil || stopsRun(ending):
		return seen, cmp.Or(ctx.Err(), ending)
	case len(opening.Requests) == 0 && !agentFailed(ending):
		return seen, fmt.Errorf("%w: %w", errStoppedEarly, ending)
	case len(opening.Requests) == 0:
		if v.agent.failures.Add(1); v.agent.broken() {
			return seen, fmt.Errorf("for %d traces in a row, %s", brokenAfter, ending.Error())
		}
		return seen, ending
	}
	v.agent.worked.Store(true)
	if !v.agent.Ran(t) && !slices.ContainsFunc(opening.Requests, func(r corpus.Request) bool { return agent.Asks(r, t) }) {
		return seen, errNotPlayed
	}
	seen.requests = run.observations()
	if seen.requests == nil {
		seen.requests = v.change.Observe(t, opening.Requests)
	}
	if opening.Hooked {
		seen.stopped = run.whyIncomplete(ending)
	}
	if opening.Hooked && seen.stopped == nil {
		grave, unheard := run.unheard(v.agent.Renames, v.comparer.IsWrite)
		if grave {
			return seen, fmt.Errorf("in %s, %w. The check stops here, so that it does not happen for every trace; put the hook back, or record again", t.ID, unheard)
		}
		seen.unfinished = cmp.Or(ending, unheard)
	}
	var err error
	if v.change.Differs(t, seen.requests) {
		seen.doubts, err = v.doubts(t, seen.requests, opening.Refused)
	}
	return seen, err
}

// doubts is for requests that differ: the check's own guards may be the cause, and not
// the change. That is likely after a refused call to the provider, as for embeddings.
func (v *version) doubts(t *corpus.Trace, requests []change.Observation, refused []string) (doubts []string, _ error) {
	if v.change.NewlyDated(t, requests, time.Now()) {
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

// unseen says why a step's request is unknown, in the light of how far the agent was played.
func (o observed) unseen(s *change.Step) error {
	switch {
	case o.stopped == nil || !s.Inferred:
		return s.Unknown
	case agentFailed(o.stopped):
		return o.stopped
	case change.Unreached(s.Unknown):
		return fmt.Errorf("the agent could not be played as far as this step: %w", o.stopped)
	}
	return s.Unknown
}
