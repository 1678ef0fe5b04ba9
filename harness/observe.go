package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/internal/config"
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

func newObserver(c *config.Config) *observer {
	if len(c.Agent.Command) == 0 {
		return nil
	}
	o := &observer{Program: agent.Program{Agent: c.Agent, Dir: c.Dir, Environ: os.Environ()}}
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
func ofOneTrace(err error) bool { return agentFailed(err) || errors.Is(err, errNotPlayed) }

func agentFailed(err error) bool {
	_, failed := errors.AsType[*agent.Failure](err)
	return failed
}

// observe returns the requests with which the agent now opens a trace's run.
func (p *plan) observe(ctx context.Context, t *corpus.Trace) ([]change.Observation, error) {
	requests, err := p.agent.Opening(ctx, t, len(change.Openers(t)))
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		failure.Why = p.redactor.Text(failure.Why)
		if p.agent.failures.Add(1) >= brokenAfter && !p.agent.worked.Load() {
			return nil, fmt.Errorf("for %d traces in a row, %s", brokenAfter, failure.Error())
		}
	}
	if err != nil {
		return nil, err
	}
	p.agent.worked.Store(true)
	for i, r := range requests {
		requests[i] = p.redactor.Request(r)
	}
	if !p.agent.Ran(t) && !slices.ContainsFunc(requests, func(r corpus.Request) bool { return agent.Asks(r, t) }) {
		return nil, errNotPlayed
	}
	return p.change.Observe(t, requests), nil
}
