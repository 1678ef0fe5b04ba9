package harness

import (
	"errors"
	"os"
	"sync/atomic"

	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
	"github.com/goldtape/goldtape/scorers"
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
	o := &observer{Program: agent.Program{Agent: c.Agent, Dir: c.Dir, Environ: os.Environ(), Redactor: r, Renames: c.Renames(), ToolErrors: c.ToolErrors}}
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

// broken reports whether the program has failed so often, and never worked, that it is not worth running.
func (o *observer) broken() bool { return o.failures.Load() >= brokenAfter && !o.worked.Load() }

var errNotPlayed = errors.New("this trace was not recorded from agent.command, and the agent did not ask about its first turn; have it read the turns in $" + agent.InputVariable + ", or record the trace again")

// agentFailed reports whether an error is the program's own failure.
func agentFailed(err error) bool {
	_, failed := errors.AsType[*agent.Failure](err)
	return failed
}

// liveTools says which tools may run for real.
func liveTools(c *config.Config, comparer *scorers.Comparer, liveWrites bool) func(string) bool {
	return func(tool string) bool { return c.IsLive(tool) && (liveWrites || !comparer.IsWrite(tool)) }
}

// A version is one way in which the project makes its requests: the working tree's, a
// commit's, or the recording's.
type version struct {
	config *config.Config
	change *change.Change
	// comparer knows the tools by this version's names.
	comparer *scorers.Comparer
	// agent is nil if the config names none.
	agent *observer
}

// newVersion reads the files of a config's candidate. The config is the project's, or a copy with
// another candidate, agent or tool names.
func newVersion(p *project, c *config.Config) (_ *version, err error) {
	v := &version{config: c, comparer: p.comparer, agent: newObserver(c, p.redactor)}
	if c != p.config {
		v.comparer, err = p.comparerFor(c)
		if err != nil {
			return nil, err
		}
	}
	v.change, err = change.Load(c, p.redactor)
	return v, err
}

// recordedVersion returns the version with no candidate and no agent.
func recordedVersion(p *project) (*version, error) {
	bare := *p.config
	bare.Candidate, bare.Agent.Command = config.Candidate{}, nil
	ch, err := change.Load(&bare, p.redactor)
	return &version{config: &bare, change: ch, comparer: p.comparer}, err
}
