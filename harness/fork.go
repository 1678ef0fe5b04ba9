package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/branch"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/mask"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/harness/internal/whatif"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/provider"
	"github.com/goldtape/goldtape/internal/redact"
)

// A forker is one fork, ready to run.
type forker struct {
	// plan has the candidate, the scorers and the rules, and no corpus.
	*plan
	o        ForkOptions
	config   *config.Config
	branches *branch.Plan
	runs     *outcomes
	client   *provider.Client
	// unreached says why the program cannot get to the cut, once that has been probed.
	probed    sync.Once
	unreached error

	mu     sync.Mutex
	result *result.Forked
	// outcomes goes with the result's.
	outcomes []outcome.Outcome
}

// Fork runs a trace on from a cut, several times. What came before is the recording's;
// from there the model is live and tools come from the tape.
//
// An error with no result means that the fork could not start. One beside a result means
// that the branches could not be saved.
func Fork(ctx context.Context, o ForkOptions) (*result.Forked, error) {
	f, err := newForker(o, nil)
	if err != nil {
		return nil, err
	}
	return f.fork(ctx)
}

func newForker(o ForkOptions, shared *budget.Budget) (*forker, error) {
	c, err := o.load()
	if err != nil {
		return nil, err
	}
	f := &forker{o: o, config: c, client: provider.New(*cmp.Or(c.Candidate.Provider, &c.Provider), os.Getenv)}
	f.plan = &plan{budget: cmp.Or(shared, budget.New(c.Gate, "")), redactor: redact.New(c, os.Environ()), options: CheckOptions{All: true, LiveWrites: o.LiveWrites}}
	if f.change, err = change.Load(c, f.redactor); err != nil {
		return nil, err
	}
	if f.comparer = o.comparer; f.comparer == nil {
		if f.comparer, err = newComparer(c, scoringEnv{progress: o.Progress, budget: f.budget}); err != nil {
			return nil, err
		}
	}
	f.runs = newOutcomes(c, f.comparer)
	if f.expect, err = newExpectations(c); err != nil {
		return nil, err
	}
	if err := f.prepareBranches(); err != nil {
		return nil, err
	}
	if err := f.chooseStage(); err != nil || f.agent != nil {
		return f, err
	}
	return f, f.branches.CheckLoop()
}

func (f *forker) prepareBranches() (err error) {
	o, parent := f.o, f.o.Parent
	if parent == nil {
		if parent, err = onlyTrace(o.Config, o.Trace); err != nil {
			return err
		}
	}
	clean := *parent // a file that was never imported still has its secrets
	clean.Redact(f.redactor)
	s := branch.Settings{
		Change: f.change, Masks: mask.New(f.config.Masks), Renames: f.expect.renames, Say: o.Say, State: o.State,
		OneTurn: o.Turn, MaxSteps: o.MaxSteps, Ask: f.ask, Live: f.runsLive,
	}
	s.Lineage, s.Golden = lineageOf(f.config, &clean)
	for _, t := range s.Lineage {
		s.Tapes = append(s.Tapes, tape.New(t, f.config, f.comparer))
	}
	if s.Cut, err = branch.FindCut(&clean, o.At); err != nil {
		return err
	}
	s.Hidden = play.HiddenSteps(&clean)
	if play.TapesHooks(&clean) {
		bypassed := play.Bypassed(&clean, f.config.ToolErrors)
		s.Hooked = slices.DeleteFunc(slices.Clone(clean.Run.Hooks), func(name string) bool { return slices.Contains(bypassed, name) })
	}
	for _, call := range play.Calls(&clean) {
		if slices.Contains(call.Steps, s.Cut.Step) {
			s.Around = append(s.Around, call.Call)
		}
	}
	if s.Overrides, err = whatif.Compile(o.overrides()); err != nil {
		return err
	}
	f.result = &result.Forked{Parent: &clean, At: s.Cut.Step, Ruled: f.expect.apply(&corpus.Trace{ID: s.Golden, Tags: clean.Tags})}
	f.branches, err = branch.New(s)
	return err
}

func (f *forker) fork(ctx context.Context) (*result.Forked, error) {
	total, before := cmp.Or(f.o.Runs, defaultForkRuns), f.budget.Spent()
	made, withAgent := make([]*branch.Run, total), make([]bool, total)
	var group errgroup.Group
	if group.SetLimit(max(f.config.Provider.Concurrency, 1)); f.agent != nil {
		group.SetLimit(max(min(f.config.Provider.Concurrency, 2*runtime.GOMAXPROCS(0)), 1))
	}
	var done atomic.Int64
	f.tell(0, total)
	for i := range total {
		group.Go(func() (err error) {
			made[i], withAgent[i], err = f.sample(ctx)
			f.tell(int(done.Add(1)), total)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r := f.result
	for i, run := range made {
		run.Trace.Redact(f.redactor)
		f.judge(ctx, run, withAgent[i])
		f.label(&r.Runs[i], run)
		f.note(run.Notes...)
	}
	slices.SortStableFunc(r.Outcomes, func(a, b result.ForkOutcome) int { return len(b.Runs) - len(a.Runs) })
	r.ParentBroken, r.Spent = f.breaches(r.Parent), f.budget.Since(before)
	for _, o := range f.branches.Overrides.Unused() {
		f.note(f.redactor.Text(fmt.Sprintf("No call in any run was matched by this override: %s.", o)))
	}
	f.note(slices.Concat(f.change.Notes, f.change.Unfilled(), f.comparer.Notes(), f.expect.comparer.Notes())...)
	return r, f.save()
}

func (f *forker) tell(done, total int) {
	if f.o.Progress != nil {
		f.o.Progress(cmp.Or(f.result.Name, "fork"), done, total)
	}
}

func (f *forker) note(notes ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.result.Notes = lists.Union(f.result.Notes, notes)
}

// ask makes one live call, with no placebo: a fork shows what the candidate would get.
func (f *forker) ask(ctx context.Context, request corpus.Request) (response corpus.Response, err error) {
	recorded := corpus.Step{Request: request}
	recorded.Request.API = f.result.Parent.Steps[min(f.result.At, len(f.result.Parent.Steps))-1].Request.API
	if err := cmp.Or(ctx.Err(), f.unsafe(step{golden: &recorded, candidate: &change.Step{Request: request}})); err != nil {
		return response, err
	}
	response, err = f.budget.Ask(ctx, f.client, request)
	if err != nil && ctx.Err() != nil {
		err = errors.Join(context.Canceled, err)
	}
	return f.redactor.Response(response), err
}
