package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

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
	failures atomic.Int64
	worked   atomic.Bool
}

func newObserver(c *config.Config, r *redact.Redactor) *observer {
	if len(c.Agent.Command) == 0 {
		return nil
	}
	o := &observer{Program: agent.Program{Agent: c.Agent, Dir: c.Dir, Environ: os.Environ(), Learn: r.Learn}}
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

var errNotPlayed = errors.New("this trace was not recorded from agent.command, and the agent did not ask about its first turn; have it read the turns in $" + agent.InputVariable + ", or record the trace again")

// ofOneTrace reports whether an error from observe leaves the other traces to be checked.
func ofOneTrace(err error) bool {
	return agentFailed(err) || errors.Is(err, errNotPlayed) || errors.Is(err, errStarved)
}

func agentFailed(err error) bool {
	_, failed := errors.AsType[*agent.Failure](err)
	return failed
}

// observe learns the requests with which the agent now opens a trace's run.
func (p *plan) observe(ctx context.Context, t *corpus.Trace, into *plannedTrace) error {
	opening, err := p.agent.Open(ctx, t, len(change.Openers(t)))
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		failure.Why = p.redactor.Text(failure.Why)
		if p.agent.failures.Add(1) >= brokenAfter && !p.agent.worked.Load() {
			return fmt.Errorf("for %d traces in a row, %s", brokenAfter, failure.Error())
		}
	}
	if err != nil {
		return err
	}
	p.agent.worked.Store(true)
	for i, r := range opening.Requests {
		opening.Requests[i] = p.redactor.Request(r)
	}
	if !p.agent.Ran(t) && !slices.ContainsFunc(opening.Requests, func(r corpus.Request) bool { return agent.Asks(r, t) }) {
		return errNotPlayed
	}
	if into.observed = p.change.Observe(t, opening.Requests); p.change.Differs(t, into.observed) {
		return into.doubt(t, opening.Refused)
	}
	return nil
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
