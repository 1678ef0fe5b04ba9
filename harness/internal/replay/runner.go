package replay

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/mask"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/harness/internal/whatif"
	"github.com/goldtape/goldtape/internal/lists"
)

// chooseStage sets f.agent if the real program is to run.
func (f *Runner) chooseStage() error {
	for _, glob := range f.o.LiveTools {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("--live %s is no name or glob: %w", glob, err)
		}
	}
	other := f.version.Config.Candidate.Provider
	switch {
	case f.o.NoAgent:
		return f.needsAgent("--no-agent was given")
	case f.version.Agent == nil:
		return f.needsAgent("the config has no agent.command")
	case other != nil && other.API != "" && slices.ContainsFunc(f.parent.Steps, func(s corpus.Step) bool { return string(s.Request.API) != other.API }):
		return f.fallBack("the program could not read the replies of another API")
	}
	f.Agent = f.version.Agent
	return nil
}

// needsAgent refuses the options that would be ignored without the program.
func (f *Runner) needsAgent(why string) error {
	if len(f.o.LiveTools) > 0 || f.o.State != nil {
		return fmt.Errorf("live tools and --state need the agent's code, with hooks, but %s", why)
	}
	return nil
}

func (f *Runner) fallBack(why string) error {
	f.note("Forked without the agent's code, so no edit to it is in these runs: " + why + ".")
	return f.needsAgent(why)
}

// reach says why the program cannot get to the cut, or is nil. A recording shows only that
// a hooked call was under way there. Whether the step is inside it or beside it, as in async
// code, is learned from a replay, which costs no model call.
func (f *Runner) reach(ctx context.Context) error {
	at := slices.IndexFunc(f.Branches.Around, func(c play.Call) bool { return !f.runsLive(c.Name, false) })
	if at < 0 {
		return nil
	}
	replay := newRecordedRun(f.parent, f.version.Config, f.version.comparer, true)
	_ = f.Agent.Play(ctx, f.parent, replay, agent.PlayOptions{NeedsHooks: true}) // however it ends, the steps tell
	if slices.Contains(replay.matcher.Unused(), f.Branches.Cut.Step-1) {
		return fmt.Errorf("step %d was made while the hooked %s ran, which the program enters only if it is live", f.Branches.Cut.Step, f.Branches.Around[at].Name)
	}
	return nil
}

// Run makes one run. The error is one that every run would meet.
func (f *Runner) Run(ctx context.Context, ask Ask) (run *Run, withAgent bool, err error) {
	if f.Agent != nil {
		if caveat := f.Agent.Caveat(); f.writesLive() {
			f.note("The agent ran with no sandbox, so that its live writes could happen.")
		} else if caveat != "" {
			f.note(caveat)
		}
		f.probed.Do(func() { f.unreached = f.reach(ctx) })
	}
	if f.unreached != nil {
		if err := f.fallBack(f.unreached.Error()); err != nil {
			return nil, false, err
		}
	} else if f.Agent != nil {
		director, input := f.Branches.direct(ctx, ask), agent.InputOf(f.parent)
		input.ID, input.Turns = f.Branches.Golden, f.Branches.Said(input.Turns)
		err := f.Agent.Play(ctx, f.parent, f.guarded(director), agent.PlayOptions{Input: &input, NeedsHooks: !f.overridesHTTP(), Unconfined: f.writesLive(), Live: func(tool string) bool {
			// A read with no hook has to run again for the program to reach the cut. A write never does.
			around := slices.ContainsFunc(f.Branches.Around, func(c play.Call) bool { return c.Name == tool })
			return f.runsLive(tool, !director.Past() && !around && f.version.comparer.IsWrite(tool))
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
	run, err = f.Branches.Loop(ctx, ask)
	return run, false, err
}

// A watched Director stops a program that makes hooked calls without end, and one that has
// only the input file to go by and asks about something else than it says.
type watched struct {
	play.Director
	recording recordedRun
	heard     atomic.Bool
}

func (f *Runner) guarded(d play.Director) play.Director {
	t := f.parent
	w := &watched{Director: d, recording: recordedRun{trace: t}}
	w.heard.Store(f.Agent.Ran(t) || len(f.o.Say) > 0 || !agent.Asks(t.Steps[0].Request, t))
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
func (f *Runner) runsLive(name string, beforeCut bool) bool {
	asked := slices.ContainsFunc(f.o.LiveTools, func(glob string) bool { return project.MatchID(glob, name) })
	switch {
	case beforeCut && (!asked || !f.o.LiveBefore), !asked && !f.version.Config.IsLive(name):
		return false
	case f.version.comparer.IsWrite(name) && !f.o.LiveWrites:
		f.note(name + " did not run live, since it counts as a write; declare its effect as read, or pass --live-writes.")
		return false
	}
	return true
}

// RunOptions say where a trace is run on from, and what is changed. They are as in harness.ForkOptions.
type RunOptions struct {
	At        string
	Say       map[int]string
	Overrides []whatif.Override
	State     jsontext.Value
	OneTurn   bool
	MaxSteps  int
	NoAgent   bool
	LiveTools []string
	// LiveBefore runs LiveTools before the cut too.
	LiveBefore, LiveWrites bool
	// Requests, if set, are the trace's as some version makes them, and Rename goes with them.
	Requests []change.Step
	Rename   func(corpus.Output, *corpus.Step) corpus.Output
}

// A Runner runs one trace on from a cut, through the program if it can and otherwise by the
// loop. It is safe for concurrent use.
type Runner struct {
	version  *Version
	o        RunOptions
	parent   *corpus.Trace
	Branches *Branching
	// Agent is nil unless the real program is to run.
	Agent *Agent
	// unreached says why the program cannot get to the cut, once that has been probed.
	probed    sync.Once
	unreached error

	mu    sync.Mutex
	noted []string
}

// NewRunner checks the options against the trace, whose secrets have been removed.
func NewRunner(v *Version, parent *corpus.Trace, o RunOptions) (_ *Runner, err error) {
	f := &Runner{version: v, o: o, parent: parent}
	s := settings{
		Config: v.Config, Change: v.Change, Masks: mask.New(v.Config.Masks), Renames: v.Config.Renames(), Say: o.Say, State: o.State,
		OneTurn: o.OneTurn, MaxSteps: o.MaxSteps, Live: f.runsLive, Hidden: play.HiddenSteps(parent),
		Requests: o.Requests, Rename: o.Rename,
	}
	s.Lineage, s.Golden = project.LineageOf(v.Config, parent)
	for _, t := range s.Lineage {
		s.Tapes = append(s.Tapes, tape.New(t, v.Config, v.comparer))
	}
	s.Cut, err = FindCut(parent, o.At)
	if err != nil {
		return nil, err
	}
	if play.TapesHooks(parent) {
		bypassed := play.Bypassed(parent, v.Config.ToolErrors)
		s.Hooked = slices.DeleteFunc(slices.Clone(parent.Run.Hooks), func(name string) bool { return slices.Contains(bypassed, name) })
	}
	for _, call := range play.Calls(parent) {
		if slices.Contains(call.Steps, s.Cut.Step) {
			s.Around = append(s.Around, call.Call)
		}
	}
	s.Overrides, err = whatif.Compile(o.Overrides)
	if err == nil {
		f.Branches, err = newBranching(s)
	}
	if err == nil {
		err = f.chooseStage()
	}
	if err == nil && f.Agent == nil {
		err = f.Branches.checkLoop()
	}
	return f, err
}

func (f *Runner) note(note string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.noted = lists.Union(f.noted, []string{note})
}

// Notes is for when all runs have ended.
func (f *Runner) Notes() []string {
	notes := slices.Clone(f.noted)
	for _, o := range f.Branches.Overrides.Unused() {
		notes = append(notes, fmt.Sprintf("No call in any run was matched by this override: %s.", o))
	}
	return notes
}

// overridesHTTP reports whether an override is for an HTTP call, which only the program makes. Without
// one, a tool with no hook is better served by the loop, where its result can be given.
func (f *Runner) overridesHTTP() bool {
	return slices.ContainsFunc(f.o.Overrides, func(o whatif.Override) bool { return play.Call{Kind: play.Effect, Name: o.Call}.Host() != "" })
}

// writesLive reports whether the user has asked, for this run, that some write really happen.
func (f *Runner) writesLive() bool { return f.o.LiveWrites && len(f.o.LiveTools) > 0 }
