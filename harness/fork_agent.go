package harness

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync/atomic"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/branch"
	"github.com/goldtape/goldtape/harness/internal/play"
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
	f.note(f.redactor.Text("Forked without the agent's code, so no edit to it is in these runs: " + why + "."))
	return f.needsAgent(why)
}

// reach says why the program cannot get to the cut, or is nil. A recording shows only that
// a hooked call was under way there. Whether the step is inside it or beside it, as in async
// code, is learned from a replay, which costs no model call.
func (f *forker) reach(ctx context.Context) error {
	at := slices.IndexFunc(f.branches.Around, func(c play.Call) bool { return !f.runsLive(c.Name, false) })
	if at < 0 {
		return nil
	}
	replay := newRecordedRun(f.result.Parent, f.config, f.comparer, true)
	_ = f.agent.Play(ctx, f.result.Parent, replay, agent.PlayOptions{}) // however it ends, the steps tell
	if slices.Contains(replay.matcher.Unused(), f.result.At-1) {
		return fmt.Errorf("step %d was made while the hooked %s ran, which the program enters only if it is live", f.result.At, f.branches.Around[at].Name)
	}
	return nil
}

// sample makes one run. The error is one that every run would meet.
func (f *forker) sample(ctx context.Context) (run *branch.Run, withAgent bool, err error) {
	if f.agent != nil {
		f.probed.Do(func() { f.unreached = f.reach(ctx) })
	}
	if f.unreached != nil {
		if err := f.fallBack(f.unreached.Error()); err != nil {
			return nil, false, err
		}
	} else if f.agent != nil {
		director, input := f.branches.Direct(ctx), agent.InputOf(f.result.Parent)
		input.ID, input.Turns = f.branches.Golden, f.branches.Said(input.Turns)
		err := f.agent.Play(ctx, f.result.Parent, f.guarded(director), agent.PlayOptions{Input: &input, Live: func(tool string) bool {
			// A read with no hook has to run again for the program to reach the cut. A write never does.
			around := slices.ContainsFunc(f.branches.Around, func(c play.Call) bool { return c.Name == tool })
			return f.runsLive(tool, !director.Past() && !around && f.comparer.IsWrite(tool))
		}})
		if !errors.Is(err, agent.ErrNoHooks) && !errors.Is(err, errNotPlayed) {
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

// A watched Director stops a program that makes hooked calls without end, and one that has
// only the input file to go by and asks about something else than it says.
type watched struct {
	play.Director
	recording recordedRun
	heard     atomic.Bool
}

func (f *forker) guarded(d play.Director) play.Director {
	t := f.result.Parent
	w := &watched{Director: d, recording: recordedRun{trace: t}}
	w.heard.Store(f.agent.Ran(t) || len(f.o.Say) > 0 || !agent.Asks(t.Steps[0].Request, t))
	return w
}

func (w *watched) Call(ctx context.Context, call play.Call) (play.Answer, error) {
	if err := w.recording.countHookCall(call.Name); err != nil {
		return play.Answer{}, err
	}
	return w.Director.Call(ctx, call)
}

func (w *watched) Model(ctx context.Context, request corpus.Request, name string) (corpus.Response, error) {
	if !w.heard.Swap(true) && !agent.Asks(request, w.recording.trace) {
		return corpus.Response{}, errNotPlayed
	}
	return w.Director.Model(ctx, request, name)
}

// runsLive reports whether a tool or effect runs for real.
func (f *forker) runsLive(name string, beforeCut bool) bool {
	asked := slices.ContainsFunc(f.o.LiveTools, func(glob string) bool { return matchID(glob, name) })
	switch {
	case beforeCut && (!asked || !f.o.liveBefore), !asked && !f.config.IsLive(name):
		return false
	case f.comparer.IsWrite(name) && !f.o.LiveWrites:
		f.note(name + " did not run live, since it counts as a write; declare its effect as read, or pass --live-writes.")
		return false
	}
	return true
}
