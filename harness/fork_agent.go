package harness

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/branch"
)

// chooseStage sets f.agent if the real program is to run.
func (f *forker) chooseStage() error {
	for _, glob := range f.o.LiveTools {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("--live %s is no name or glob: %w", glob, err)
		}
	}
	other := f.config.Candidate.Provider
	switch {
	case f.o.NoAgent:
		return f.needsAgent("--no-agent was given")
	case len(f.config.Agent.Command) == 0:
		return f.needsAgent("the config has no agent.command")
	case other != nil && other.API != "" && slices.ContainsFunc(f.result.Parent.Steps, func(s corpus.Step) bool { return string(s.Request.API) != other.API }):
		return f.fallBack("the program could not read the replies of another API")
	}
	f.agent = newObserver(f.config, f.redactor)
	return checkSignatures(f.config) // before any recorded argument reaches the agent
}

// needsAgent refuses the options that would be ignored without the program.
func (f *forker) needsAgent(why string) error {
	if len(f.o.LiveTools) > 0 || f.o.State != nil {
		return fmt.Errorf("live tools and --state need the agent's code, with hooks, but %s", why)
	}
	return nil
}

func (f *forker) fallBack(why string) error {
	f.note(f.redactor.Text("Forked without the agent's code: " + why + "."))
	return f.needsAgent(why)
}

// sample makes one run. The error is one that every run would meet.
func (f *forker) sample(ctx context.Context) (run *branch.Run, withAgent bool, err error) {
	if f.agent != nil {
		director, input := f.branches.Direct(ctx), agent.InputOf(f.result.Parent)
		input.ID, input.Turns = f.branches.Golden, f.branches.Said(input.Turns)
		err := f.agent.Play(ctx, f.result.Parent, director, agent.PlayOptions{Input: &input, Live: func(tool string) bool {
			// A read with no hook has to run again for the program to reach the cut. A write never does.
			return f.runsLive(tool, !director.Past() && f.comparer.IsWrite(tool))
		}})
		if !errors.Is(err, agent.ErrNoHooks) {
			if _, withheld := errors.AsType[*agent.Unhooked](err); withheld {
				f.note("To fork without the agent's code, pass --no-agent.")
			}
			return director.End(err), true, nil
		}
		if err := f.fallBack(err.Error()); err != nil {
			return nil, false, err
		}
	}
	run, err = f.branches.Loop(ctx)
	return run, false, err
}

// runsLive reports whether a tool or effect runs for real.
func (f *forker) runsLive(name string, beforeCut bool) bool {
	asked := slices.ContainsFunc(f.o.LiveTools, func(glob string) bool { return matchID(glob, name) })
	switch {
	case beforeCut && (!asked || !f.o.LiveBefore), !asked && !f.config.IsLive(name):
		return false
	case f.comparer.IsWrite(name) && !f.o.LiveWrites:
		f.note(name + " did not run live, since it counts as a write; declare its effect as read, or pass --live-writes.")
		return false
	}
	return true
}
