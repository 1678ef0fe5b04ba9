package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
)

// brokenAfter is how many runs of the agent may fail, with no success, before the check
// stops: each may take the whole of agent.timeout.
const brokenAfter = 6

// An observer runs the config's agent for each trace.
type observer struct {
	agent.Program
	config   *config.Config
	failures atomic.Int64
	worked   atomic.Bool
}

func newObserver(c *config.Config, r *redact.Redactor) *observer {
	if len(c.Agent.Command) == 0 {
		return nil
	}
	o := &observer{config: c, Program: agent.Program{Agent: c.Agent, Dir: c.Dir, Environ: os.Environ(), Redactor: r, Renames: c.Renames(), ToolErrors: c.ToolErrors}}
	for _, p := range []*config.Provider{&c.Provider, c.Candidate.Provider} {
		if p != nil {
			o.KeyVariables = append(o.KeyVariables, p.APIKeyEnv)
			for _, vendor := range p.Vendors {
				o.KeyVariables = append(o.KeyVariables, vendor.APIKeyEnv)
			}
		}
	}
	return o
}

func (o *observer) broken() bool { return o.failures.Load() >= brokenAfter && !o.worked.Load() }

var errAgentBroken = errors.New("the agent has failed for every trace so far")

var errNotPlayed = errors.New("this trace was not recorded from agent.command, and the agent did not ask about its first turn; have it read the turns in $" + agent.InputVariable + ", or record the trace again")

var errStoppedEarly = errors.New("the agent was stopped before its first model call")

// ofOneTrace reports whether an error from observe leaves the other traces to be checked.
func ofOneTrace(err error) bool {
	return agentFailed(err) || errors.Is(err, errNotPlayed) || errors.Is(err, errStarved) || errors.Is(err, errStoppedEarly)
}

func agentFailed(err error) bool {
	_, failed := errors.AsType[*agent.Failure](err)
	return failed
}

// observe learns the requests that the agent now makes for a trace: all of them if its
// hooks let it be given the golden's replies, and otherwise those that it opens with.
func (p *plan) observe(ctx context.Context, t *corpus.Trace, into *plannedTrace) error {
	c := p.agent.config
	run := &watchedRun{recordedRun: newRecordedRun(t, c, p.comparer, true), held: map[string]jsontext.Value{}}
	opening, ending := p.agent.Open(ctx, t, run, agent.PlayOptions{Live: liveTools(c, p.comparer, p.options.LiveWrites)}, len(change.Openers(t)))
	switch {
	case opening == nil || ctx.Err() != nil || stopsRun(ending):
		return cmp.Or(ctx.Err(), ending)
	case len(opening.Requests) == 0 && !agentFailed(ending):
		return fmt.Errorf("%w: %w", errStoppedEarly, ending)
	case len(opening.Requests) == 0:
		if p.agent.failures.Add(1); p.agent.broken() {
			return fmt.Errorf("for %d traces in a row, %s", brokenAfter, ending.Error())
		}
		return ending
	}
	p.agent.worked.Store(true)
	if !p.agent.Ran(t) && !slices.ContainsFunc(opening.Requests, func(r corpus.Request) bool { return agent.Asks(r, t) }) {
		return errNotPlayed
	}
	if into.observed = run.observations(); into.observed == nil {
		into.observed = p.change.Observe(t, opening.Requests)
	}
	if opening.Hooked {
		if into.stopped = run.shortfall(ending); into.stopped == nil {
			grave, unheard := run.unheard(p.agent.Renames, p.comparer.IsWrite)
			if grave {
				return fmt.Errorf("in %s, %w. The check stops here, so that it does not happen for every trace; put the hook back, or record again", t.ID, unheard)
			}
			into.unfinished = cmp.Or(ending, unheard)
		}
	}
	if p.change.Differs(t, into.observed) {
		if p.change.NewlyDated(t, into.observed, time.Now()) {
			into.doubts = append(into.doubts, "its prompt holds today's date, which one of the config's masks can keep as recorded")
		}
		return into.doubt(t, opening.Refused)
	}
	return nil
}

// unseen says why a step's request is unknown, in the light of how far the agent was played.
func (t *plannedTrace) unseen(s *change.Step) error {
	switch {
	case t.stopped == nil || !s.Inferred:
		return s.Unknown
	case agentFailed(t.stopped):
		return t.stopped
	case change.Unreached(s.Unknown):
		return fmt.Errorf("the agent could not be played as far as this step: %w", t.stopped)
	}
	return s.Unknown
}

// doubt is for a request that differs: the check's own guards may be the cause, and not
// the change. That is likely after a refused call to the provider, as for embeddings.
func (t *plannedTrace) doubt(trace *corpus.Trace, refused []string) error {
	for _, what := range refused {
		if strings.HasPrefix(what, "/") {
			return fmt.Errorf("%w: %s", errStarved, what)
		}
		t.doubts = append(t.doubts, "it was refused a call to "+what)
	}
	if run := trace.Run; run != nil && redact.Holds(strings.Join(run.Command, " ")+string(run.Stdin)) {
		t.doubts = append(t.doubts, "its arguments or input had secrets removed")
	}
	return nil
}

var errStarved = errors.New("the agent's request differs, perhaps only because it was refused a call that it made first")
