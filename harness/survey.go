package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/lists"
)

// survey reads every trace once, and notes what the change does to each step.
func (p *plan) survey(ctx context.Context, files []string) error {
	traces, problems := make([]*plannedTrace, len(files)), make([]error, len(files))
	group, stopped := errgroup.WithContext(ctx)
	workers := runtime.GOMAXPROCS(0)
	var done atomic.Int64
	tell := func(done int) {
		if p.version.agent != nil {
			p.project.progress("agent", done, len(files))
		}
	}
	tell(0)
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(files) && stopped.Err() == nil; i += workers {
				traces[i], problems[i] = p.surveyTrace(ctx, files[i], p.options.Shard.has(i))
				if problems[i] != nil {
					return problems[i]
				}
				tell(int(done.Add(1)))
			}
			return nil
		})
	}
	_ = group.Wait() // the problems are reported in the files' order
	if err := cmp.Or(cmp.Or(problems...), ctx.Err()); err != nil {
		return err
	}
	traces = slices.DeleteFunc(traces, func(t *plannedTrace) bool { return t == nil })
	slices.SortStableFunc(traces, func(a, b *plannedTrace) int { return cmp.Compare(a.id, b.id) })
	for i, t := range traces {
		if i > 0 && traces[i-1].id == t.id {
			return fmt.Errorf("%s and %s both hold the trace %s; delete one", traces[i-1].file, t.file, t.id)
		}
		p.picked = append(p.picked, t.entry)
		if t.changed != nil {
			p.traces = append(p.traces, t)
		}
	}
	return nil
}

// surveyTrace returns nil for a trace that the filter leaves out, and only the entry of one
// that is not this shard's own.
func (p *plan) surveyTrace(ctx context.Context, file string, own bool) (*plannedTrace, error) {
	stamp := stampOf(file)
	trace, err := p.project.corpus.Load(file)
	if err != nil || !p.options.Filter.keeps(trace) {
		return nil, err
	}
	t := &plannedTrace{entry: entry{id: trace.ID, file: file, tags: trace.Tags, steps: len(trace.Steps)}}
	if !own {
		return t, p.noteUsedRules(trace)
	}
	t.stamp, t.bytes, t.failsAt, t.changed = stamp, sizeOf(trace), trace.FailsAt, make([]change.Parts, t.steps)
	var unobserved error
	if p.version.agent != nil && t.steps > 0 {
		t.seen, unobserved = p.version.observe(ctx, trace, p.options.LiveWrites)
		if unobserved != nil && !ofOneTrace(unobserved) {
			return nil, unobserved
		}
	}
	if err := p.baselines.watch(ctx, trace, t, p.options.LiveWrites); err != nil {
		return nil, err
	}
	loaded, err := p.loaded.get(t, func() (loadedTrace, error) { return p.prepare(trace, t) })
	if err != nil {
		return nil, err
	}
	for i := 0; i < t.steps && !t.pastFailure(i); i++ {
		s := step{loadedTrace: loaded, index: i}
		p.grader.expect.noteTools(s.golden(), s.changed().Request)
		if err := p.grader.comparer.Check(p.grader.goldenOutput(s)); err != nil {
			return nil, fmt.Errorf("%w (trace %s, step %d)", err, t.id, i+1)
		}
		var unruled error
		if len(s.rules.brokenByGolden(i)) > 0 {
			t.known = append(t.known, i)
		} else if s.failing() {
			unruled = errors.New("the trace fails at this step, but the recorded answer breaks no expect rule, so a fix could not be told from it; add a rule that it breaks")
		}
		t.note(s, cmp.Or(unobserved, t.seen.unseen(s.changed()), p.unsafe(s), unruled))
	}
	return t, nil
}

func (p *plan) prepare(trace *corpus.Trace, t *plannedTrace) (loadedTrace, error) {
	candidates, err := p.version.change.Apply(trace, t.seen.requests)
	if err != nil {
		return loadedTrace{}, err
	}
	loaded := loadedTrace{trace: trace, rules: p.grader.expect.ruled(trace), candidate: sideRequests{steps: candidates, via: gate.Candidate}}
	if p.version.config != p.project.config {
		loaded.candidate.rename = p.renaming(p.version)
	}
	if steps := p.baselines.apply(trace, t, candidates); steps != nil {
		loaded.baseline, loaded.atBase = sideRequests{steps, p.renaming(p.baselines.version), gate.Baseline}, true
		return loaded, nil
	}
	loaded.baseline = sideRequests{make([]change.Step, len(trace.Steps)), p.renaming(nil), gate.Baseline}
	for i, s := range trace.Steps {
		loaded.baseline.steps[i].Request = s.Request
	}
	return loaded, nil
}

func (t *plannedTrace) note(s step, unknown error) {
	candidate := s.changed()
	t.changed[s.index] = candidate.Changed
	if candidate.Ahead {
		t.ahead = append(t.ahead, s.index)
	}
	t.guessed = t.guessed || candidate.Guessed
	t.models = lists.Including(t.models, cmp.Or(s.golden().Response.Model, s.golden().Request.Model))
	for _, loss := range candidate.Lost {
		t.lost = lists.Including(t.lost, loss)
	}
	if unknown != nil {
		t.leaveUnchecked(s.index, unknown)
	} else if candidate.Inferred {
		t.inferred = append(t.inferred, s.index)
	}
}

func (t *plannedTrace) leaveUnchecked(index int, why error) {
	if t.unknown == nil {
		t.unknown = map[int]error{}
	}
	t.unknown[index] = why
}

// noteUsedRules notes which of the config's prompts and rules another shard's trace uses.
func (p *plan) noteUsedRules(trace *corpus.Trace) error {
	candidates, err := p.version.change.Apply(trace, nil)
	for i, candidate := range candidates {
		p.grader.expect.noteTools(&trace.Steps[i], candidate.Request)
	}
	return err
}

// renaming turns a version's names for tools, or with nil the golden's, into the project's.
func (p *plan) renaming(from *version) func(corpus.Output, *corpus.Step) corpus.Output {
	return func(out corpus.Output, golden *corpus.Step) corpus.Output {
		if from != nil {
			out = from.change.Unrename(out, golden)
		}
		return change.Renamed(out, p.grader.outcomes.renames)
	}
}

// unsafe says why asking a step could change something outside the run.
func (p *plan) unsafe(s step) error {
	if s.changed().Changed == 0 && !p.options.All {
		return nil
	}
	for _, r := range []corpus.Request{s.golden().Request, s.request(gate.Baseline), s.request(gate.Candidate)} {
		if err := unsafe(r, s.request(gate.Candidate).API, p.options.LiveWrites); err != nil {
			return err
		}
	}
	return nil
}
