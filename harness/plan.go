package harness

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/scorers"
)

// A plan says which steps of a corpus are to be asked. It holds a few bytes a step, and
// loads a trace again when a sample needs it.
type plan struct {
	corpus   *corpus.Corpus
	change   *change.Change
	comparer *scorers.Comparer
	loaded   traceCache

	// traces is in the order of the ids.
	traces []*plannedTrace
	// asked lists the gate's steps.
	asked []stepRef
}

type plannedTrace struct {
	id, file string
	tags     []string
	// changed has an entry for each step.
	changed []change.Parts
	// unknown says, by step, why a request could not be learned.
	unknown map[int]error
	guessed bool
	models  []string
}

type stepRef struct {
	trace *plannedTrace
	index int
}

// A step is a golden step beside its candidate request.
type step struct {
	golden    *corpus.Step
	candidate *change.Step
}

func (s step) request(side gate.Side) corpus.Request {
	if side == gate.Baseline {
		return s.golden.Request
	}
	return s.candidate.Request
}

// newPlan reads the whole corpus, so that any fault in it shows before a call is paid for.
func newPlan(ctx context.Context, c *config.Config, o CheckOptions) (*plan, error) {
	p := &plan{corpus: corpus.Open(c.Path(c.Corpus))}
	var err error
	if p.change, err = change.Load(c); err != nil {
		return nil, err
	}
	if p.comparer, err = newComparer(c); err != nil {
		return nil, err
	}
	files, err := p.corpus.Files()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the corpus %s holds no traces; add some with `goldtape import FILE`", c.Path(c.Corpus))
	}
	if err := p.survey(ctx, files, o.Filter); err != nil {
		return nil, err
	}
	if err := o.Filter.checkUsed(p.traces); err != nil {
		return nil, err
	}
	if o.Filter.empty() {
		if err := p.change.CheckUsed(); err != nil {
			return nil, err
		}
	}
	for _, t := range p.traces {
		for i, parts := range t.changed {
			if t.unknown[i] == nil && (parts != 0 || o.All) {
				p.asked = append(p.asked, stepRef{t, i})
			}
		}
	}
	return p, nil
}

func (p *plan) survey(ctx context.Context, files []string, filter Filter) error {
	traces, problems := make([]*plannedTrace, len(files)), make([]error, len(files))
	group, stopped := errgroup.WithContext(ctx)
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(files) && stopped.Err() == nil; i += workers {
				if traces[i], problems[i] = p.surveyTrace(files[i], filter); problems[i] != nil {
					return problems[i]
				}
			}
			return nil
		})
	}
	_ = group.Wait() // the problems are reported in the files' order
	if err := cmp.Or(cmp.Or(problems...), ctx.Err()); err != nil {
		return err
	}
	p.traces = slices.DeleteFunc(traces, func(t *plannedTrace) bool { return t == nil })
	slices.SortStableFunc(p.traces, func(a, b *plannedTrace) int { return cmp.Compare(a.id, b.id) })
	for i := 1; i < len(p.traces); i++ {
		if a, b := p.traces[i-1], p.traces[i]; a.id == b.id {
			return fmt.Errorf("%s and %s both hold the trace %s; delete one", a.file, b.file, a.id)
		}
	}
	return nil
}

// surveyTrace returns nil for a trace that the filter leaves out.
func (p *plan) surveyTrace(file string, filter Filter) (*plannedTrace, error) {
	trace, err := p.corpus.Load(file)
	if err != nil || !filter.Keeps(trace) {
		return nil, err
	}
	candidates, err := p.change.Apply(trace)
	if err != nil {
		return nil, err
	}
	t := &plannedTrace{id: trace.ID, file: file, tags: trace.Tags, changed: make([]change.Parts, len(candidates))}
	for i, candidate := range candidates {
		golden := &trace.Steps[i]
		if err := p.comparer.Check(p.goldenOutput(step{golden: golden})); err != nil {
			return nil, fmt.Errorf("%w (trace %s, step %d)", err, t.id, i+1)
		}
		t.changed[i] = candidate.Changed
		t.guessed = t.guessed || candidate.Guessed
		t.models = including(t.models, cmp.Or(golden.Response.Model, golden.Request.Model))
		if candidate.Unknown != nil {
			if t.unknown == nil {
				t.unknown = map[int]error{}
			}
			t.unknown[i] = candidate.Unknown
		}
	}
	p.loaded.offer(t, trace, candidates)
	return t, nil
}

// including adds a name to a sorted list, unless it is there or empty.
func including(names []string, name string) []string {
	if at, found := slices.BinarySearch(names, name); !found && name != "" {
		return slices.Insert(names, at, name)
	}
	return names
}

// step returns one of the gate's steps.
func (p *plan) step(n int) (step, error) {
	ref := p.asked[n]
	t, err := p.loaded.get(ref.trace, func() (*corpus.Trace, []change.Step, error) {
		trace, err := p.corpus.Load(ref.trace.file)
		if err != nil {
			return nil, nil, err
		}
		if trace.ID != ref.trace.id || len(trace.Steps) != len(ref.trace.changed) {
			return nil, nil, fmt.Errorf("%s was replaced during the run; run the check again", ref.trace.file)
		}
		candidates, err := p.change.Apply(trace)
		return trace, candidates, err
	})
	if err != nil {
		return step{}, err
	}
	return step{&t.trace.Steps[ref.index], &t.candidates[ref.index]}, nil
}
