package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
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
		if p.agent != nil && p.options.Progress != nil {
			p.options.Progress("agent", done, len(files))
		}
	}
	tell(0)
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(files) && stopped.Err() == nil; i += workers {
				if traces[i], problems[i] = p.surveyTrace(ctx, files[i], p.part.has(i)); problems[i] != nil {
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
	p.picked = slices.DeleteFunc(traces, func(t *plannedTrace) bool { return t == nil })
	slices.SortStableFunc(p.picked, func(a, b *plannedTrace) int { return cmp.Compare(a.id, b.id) })
	for i := 1; i < len(p.picked); i++ {
		if a, b := p.picked[i-1], p.picked[i]; a.id == b.id {
			return fmt.Errorf("%s and %s both hold the trace %s; delete one", a.file, b.file, a.id)
		}
	}
	p.traces = slices.DeleteFunc(slices.Clone(p.picked), func(t *plannedTrace) bool { return t.foreign })
	return nil
}

// surveyTrace returns nil for a trace that the filter leaves out.
func (p *plan) surveyTrace(ctx context.Context, file string, own bool) (*plannedTrace, error) {
	stamp := stampOf(file)
	trace, err := p.corpus.Load(file)
	if err != nil || !p.options.Filter.Keeps(trace) {
		return nil, err
	}
	t := &plannedTrace{id: trace.ID, file: file, stamp: stamp, tags: trace.Tags, failsAt: trace.FailsAt, changed: make([]change.Parts, len(trace.Steps))}
	if t.foreign = !own; t.foreign {
		return t, p.glance(trace)
	}
	var unobserved error
	if p.agent != nil && len(trace.Steps) > 0 {
		if unobserved = p.observe(ctx, trace, t); unobserved != nil && !ofOneTrace(unobserved) {
			return nil, unobserved
		}
	}
	if err := p.baselines.watch(ctx, trace, t); err != nil {
		return nil, err
	}
	loaded, err := p.prepare(trace, t)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(trace.Steps) && !t.pastFailure(i); i++ {
		s := loaded.step(i)
		p.expect.noteTools(s)
		if err := p.comparer.Check(p.goldenOutput(s)); err != nil {
			return nil, fmt.Errorf("%w (trace %s, step %d)", err, t.id, i+1)
		}
		var unruled error
		if len(s.rules.brokenByGolden(i)) > 0 {
			t.known = append(t.known, i)
		} else if s.failing {
			unruled = errors.New("the trace fails at this step, but the recorded answer breaks no expect rule, so a fix could not be told from it; add a rule that it breaks")
		}
		t.note(i, s, cmp.Or(unobserved, t.unseen(s.candidate), p.unsafe(s), unruled))
	}
	p.loaded.offer(t, loaded)
	return t, nil
}

// glance notes which of the config's prompts and rules another shard's trace uses.
func (p *plan) glance(trace *corpus.Trace) error {
	candidates, err := p.change.Apply(trace, nil)
	for i := range candidates {
		p.expect.noteTools(step{golden: &trace.Steps[i], candidate: &candidates[i]})
	}
	return err
}

func (p *plan) prepare(trace *corpus.Trace, t *plannedTrace) (*loadedTrace, error) {
	candidates, err := p.change.Apply(trace, t.observed)
	if err != nil {
		return nil, err
	}
	return &loadedTrace{trace, candidates, p.baselines.apply(trace, t, candidates), p.expect.ruled(trace)}, nil
}

func (t *plannedTrace) note(index int, s step, unknown error) {
	t.changed[index] = s.candidate.Changed
	if s.candidate.Ahead {
		t.ahead = append(t.ahead, index)
	}
	t.guessed = t.guessed || s.candidate.Guessed
	t.models = lists.Including(t.models, cmp.Or(s.golden.Response.Model, s.golden.Request.Model))
	for _, loss := range s.candidate.Lost {
		t.lost = lists.Including(t.lost, loss)
	}
	if unknown != nil {
		t.leaveUnchecked(index, unknown)
	} else if s.candidate.Inferred {
		t.inferred = append(t.inferred, index)
	}
}

func (t *plannedTrace) leaveUnchecked(index int, why error) {
	if t.unknown == nil {
		t.unknown = map[int]error{}
	}
	t.unknown[index] = why
}

// unsafe says why asking a step could change something outside the run.
func (p *plan) unsafe(s step) error {
	if s.candidate.Changed == 0 && !p.options.All {
		return nil
	}
	for _, r := range []corpus.Request{s.golden.Request, s.request(gate.Baseline), s.candidate.Request} {
		if _, conversation := r.Continues(); conversation != "" {
			return errors.New("the request continues a conversation that the provider keeps, which asking again would add to; record the run from its start")
		}
		if previous, _ := r.Continues(); previous != "" && s.candidate.Request.API != r.API {
			return errors.New("part of the request's history is known only to its provider, so it cannot be asked elsewhere; record the run from its start")
		}
		if remote := p.remoteTools(r); len(remote) > 0 && !p.options.LiveWrites {
			return fmt.Errorf("the provider itself would run %s, which may write; if that is safe, pass --live-writes", strings.Join(remote, ", "))
		}
	}
	return nil
}

// A remoteScan is the remote tools of the requests with some tools and parameters.
type remoteScan struct {
	tools, params string
	names         []string
}

// remoteTools remembers its last few answers, since most steps share their tools.
func (p *plan) remoteTools(r corpus.Request) []string {
	for i := range p.scans {
		if scan := p.scans[i].Load(); scan != nil && scan.tools == string(r.Tools) && scan.params == string(r.Params) {
			return scan.names
		}
	}
	scan := &remoteScan{string(r.Tools), string(r.Params), r.RemoteTools()}
	p.scans[rand.N(len(p.scans))].Store(scan)
	return scan.names
}
