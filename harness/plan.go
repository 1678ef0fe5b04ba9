package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
	"github.com/goldtape/goldtape/scorers"
)

// A plan says which steps of a corpus are to be asked. It holds a few bytes a step, and
// loads a trace again when a sample needs it.
type plan struct {
	corpus   *corpus.Corpus
	change   *change.Change
	comparer *scorers.Comparer
	redactor *redact.Redactor
	loaded   traceCache
	options  CheckOptions
	// agent is nil if the config names none.
	agent *observer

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
	// observed is what the agent asked, and inferred the steps that were made from that.
	observed []change.Observation
	inferred []int
	// lost lists what a translation to another API left behind.
	lost []string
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
	p := &plan{corpus: corpus.Open(c.Path(c.Corpus)), redactor: redact.New(c, os.Environ()), options: o, agent: newObserver(c)}
	var err error
	if p.change, err = change.Load(c, p.redactor); err != nil {
		return nil, err
	}
	if p.comparer, err = newComparer(c, scoringEnv{}); err != nil {
		return nil, err
	}
	files, err := p.corpus.Files()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the corpus %s holds no traces; add some with `goldtape import FILE`", c.Path(c.Corpus))
	}
	// Before any recorded argument reaches the agent.
	if err := checkSignatures(c); err != nil {
		return nil, err
	}
	if err := p.survey(ctx, files); err != nil {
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

func (p *plan) survey(ctx context.Context, files []string) error {
	traces, problems := make([]*plannedTrace, len(files)), make([]error, len(files))
	group, stopped := errgroup.WithContext(ctx)
	workers := runtime.GOMAXPROCS(0)
	var done atomic.Int64
	tell := func(done int) {
		if p.agent != nil && p.options.Progress != nil {
			p.options.Progress("agent", done, len(files))
		}
	}
	tell(0)
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(files) && stopped.Err() == nil; i += workers {
				if traces[i], problems[i] = p.surveyTrace(ctx, files[i]); problems[i] != nil {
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
func (p *plan) surveyTrace(ctx context.Context, file string) (*plannedTrace, error) {
	trace, err := p.corpus.Load(file)
	if err != nil || !p.options.Filter.Keeps(trace) {
		return nil, err
	}
	t := &plannedTrace{id: trace.ID, file: file, tags: trace.Tags, changed: make([]change.Parts, len(trace.Steps))}
	var unobserved error
	if p.agent != nil && len(trace.Steps) > 0 {
		if t.observed, unobserved = p.observe(ctx, trace); unobserved != nil && !ofOneTrace(unobserved) {
			return nil, unobserved
		}
	}
	candidates, err := p.change.Apply(trace, t.observed)
	if err != nil {
		return nil, err
	}
	for i := range candidates {
		s := step{&trace.Steps[i], &candidates[i]}
		if err := p.comparer.Check(p.goldenOutput(s)); err != nil {
			return nil, fmt.Errorf("%w (trace %s, step %d)", err, t.id, i+1)
		}
		t.note(i, s, cmp.Or(unobserved, s.candidate.Unknown, p.unsafe(s)))
	}
	p.loaded.offer(t, trace, candidates)
	return t, nil
}

func (t *plannedTrace) note(index int, s step, unknown error) {
	t.changed[index] = s.candidate.Changed
	t.guessed = t.guessed || s.candidate.Guessed
	t.models = including(t.models, cmp.Or(s.golden.Response.Model, s.golden.Request.Model))
	for _, loss := range s.candidate.Lost {
		t.lost = including(t.lost, loss)
	}
	switch {
	case unknown != nil && t.unknown == nil:
		t.unknown = map[int]error{index: unknown}
	case unknown != nil:
		t.unknown[index] = unknown
	case s.candidate.Inferred:
		t.inferred = append(t.inferred, index)
	}
}

// unsafe says why asking a step could change something outside the run.
func (p *plan) unsafe(s step) error {
	if s.candidate.Changed == 0 && !p.options.All {
		return nil
	}
	for _, r := range []corpus.Request{s.golden.Request, s.candidate.Request} {
		if _, conversation := r.Continues(); conversation != "" {
			return errors.New("the request continues a conversation that the provider keeps, which asking again would add to; record the run from its start")
		}
		if previous, _ := r.Continues(); previous != "" && s.candidate.Request.API != r.API {
			return errors.New("part of the request's history is known only to its provider, so it cannot be asked elsewhere; record the run from its start")
		}
		if remote := r.RemoteTools(); len(remote) > 0 && !p.options.LiveWrites {
			return fmt.Errorf("the provider itself would run %s, which may write; if that is safe, pass --live-writes", strings.Join(remote, ", "))
		}
	}
	return nil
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
		candidates, err := p.change.Apply(trace, ref.trace.observed)
		return trace, candidates, err
	})
	if err != nil {
		return step{}, err
	}
	return step{&t.trace.Steps[ref.index], &t.candidates[ref.index]}, nil
}
