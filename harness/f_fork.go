package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/branch"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/provider"
)

const defaultForkRuns = 3

// changesOf lists in words what the options change, beside the candidate.
func changesOf(o runOptions) (changes []string) {
	for _, override := range o.Overrides {
		changes = append(changes, override.String())
	}
	for _, turn := range slices.Sorted(maps.Keys(o.Say)) {
		changes = append(changes, fmt.Sprintf("say %d=%s", turn, o.Say[turn]))
	}
	if o.State != nil {
		changes = append(changes, "state "+string(o.State))
	}
	for _, tool := range o.LiveTools {
		changes = append(changes, "live "+tool)
	}
	return changes
}

// forkOptions are as in harness.ForkOptions. Name is a what-if's, in a sweep.
type forkOptions struct {
	runOptions
	Name   string
	Runs   int
	NoSave bool
}

// A forker is one fork, ready to run once.
type forker struct {
	project *project
	grader  *grader
	version *version
	runner  *runner
	client  *provider.Client
	o       forkOptions
	result  *result.Forked
	// outcomes goes with the result's.
	outcomes []outcome.Outcome
}

// newForker checks a fork before any call is paid for. The config is the project's, or a copy
// with another candidate.
func newForker(p *project, c *config.Config, parent *corpus.Trace, o forkOptions) (*forker, error) {
	switch {
	case o.At == "":
		return nil, errors.New("say where to cut with --at STEP, the first step that is live; `goldtape show` numbers the steps")
	case o.Runs < 0 || o.MaxSteps < 0:
		return nil, errors.New("--runs and --max-steps must be above 0")
	case o.State != nil && !o.State.IsValid():
		return nil, errors.New(`--state must be JSON, such as {"cart":[]}`)
	}
	v, versionErr := newVersion(p, c)
	g, err := newGrader(p.config, p.comparer)
	if err = cmp.Or(versionErr, err); err != nil {
		return nil, err
	}
	clean := *parent // a file that was never imported still has its secrets
	clean.Redact(p.redactor)
	r, err := newRunner(v, &clean, o.runOptions)
	if err == nil && r.agent != nil {
		err = checkSignatures(c) // before any recorded argument reaches the agent
	}
	if err != nil {
		return nil, err
	}
	return &forker{
		project: p, grader: g, version: v, runner: r, o: o, client: provider.New(*cmp.Or(c.Candidate.Provider, &c.Provider), os.Getenv),
		result: &result.Forked{Name: o.Name, Parent: &clean, At: r.branches.Cut.Step, Ruled: g.expect.apply(&corpus.Trace{ID: r.branches.Golden, Tags: clean.Tags})},
	}, nil
}

// fork makes the runs. An error beside a result means that the branches could not be saved.
func (f *forker) fork(ctx context.Context) (*result.Forked, error) {
	total, before := cmp.Or(f.o.Runs, defaultForkRuns), f.project.budget.Spent()
	made, withAgent, errs := make([]*branch.Run, total), make([]bool, total), make([]error, total)
	workers := f.project.config.Provider.Concurrency
	if f.runner.agent != nil {
		workers = min(workers, 2*runtime.GOMAXPROCS(0))
	}
	f.project.eachOf(workers, cmp.Or(f.o.Name, "fork"), total, func(i int) { made[i], withAgent[i], errs[i] = f.runner.run(ctx, f.ask) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	r, notes := f.result, f.runner.notes()
	for i, run := range made {
		run.Trace.Redact(f.project.redactor)
		f.judge(ctx, run, withAgent[i])
		f.label(&r.Runs[i], run)
		notes = append(notes, run.Notes...)
	}
	slices.SortStableFunc(r.Outcomes, func(a, b result.ForkOutcome) int { return len(b.Runs) - len(a.Runs) })
	r.ParentBroken, r.Spent = f.brokenRules(r.Parent), f.project.budget.Since(before)
	for _, note := range slices.Concat(notes, f.version.change.Notes, f.version.change.Unfilled(), f.grader.notes()) {
		r.Notes = lists.Union(r.Notes, []string{f.project.redactor.Text(note)})
	}
	return r, f.save()
}

// ask makes one live call, with no placebo: a fork shows what the candidate would get.
func (f *forker) ask(ctx context.Context, request corpus.Request) (corpus.Response, error) {
	steps, recorded := f.result.Parent.Steps, request
	recorded.API = steps[min(f.result.At, len(steps))-1].Request.API
	if err := cmp.Or(unsafe(recorded, request.API, f.o.LiveWrites), unsafe(request, request.API, f.o.LiveWrites)); err != nil {
		return corpus.Response{}, err
	}
	response, err := f.project.budget.Ask(ctx, f.client, request)
	if err != nil && ctx.Err() != nil {
		err = errors.Join(context.Canceled, err)
	}
	return f.project.redactor.Response(response), err
}
