package main

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/provider"
	"github.com/goldtape/goldtape/scorers"
)

// A step that misses is asked reruns times more, and fails if rerunMisses of those miss.
const reruns, rerunMisses = 5, 3

// A variant makes the request of one sample from the recorded one.
type variant func(corpus.Request) corpus.Request

func asRecorded(r corpus.Request) corpus.Request { return r }

func (e edit) request(r corpus.Request) corpus.Request {
	return r.WithPrompt(strings.TrimSpace(e.prompt))
}

// withPlacebo adds the gate's default line, with an id of the same letters.
func withPlacebo(r corpus.Request) corpus.Request {
	const letters = "bcdfghjklmnpqrstvwxz"
	id := make([]byte, 8)
	for i := range id {
		id[i] = letters[rand.IntN(len(letters))]
	}
	return r.WithPromptLine(strings.Replace(config.Default(".").Gate.Placebo, "{{id}}", string(id), 1))
}

// rerun is both plain methods: its first round is "one sample".
func (p *project) rerun(ctx context.Context, e edit) (measured, error) {
	s, err := p.newSampler(e.request)
	if err != nil {
		return measured{}, err
	}
	r, err := s.round(ctx, 1, nil)
	if err != nil || len(r.Steps) == 0 {
		return r, err
	}
	again, err := s.round(ctx, reruns, r.Steps)
	r.Again = &again
	return r, err
}

// rates asks every step n times, with no part of the gate involved.
func (p *project) rates(ctx context.Context, v variant, n int) (measured, error) {
	s, err := p.newSampler(v)
	if err != nil {
		return measured{}, err
	}
	return s.round(ctx, n, nil)
}

type sampler struct {
	*project
	variant  variant
	client   *provider.Client
	comparer *scorers.Comparer
}

func (p *project) newSampler(v variant) (*sampler, error) {
	settings := config.Default(p.dir).Provider
	settings.BaseURL, settings.Concurrency = p.baseURL, p.concurrency
	// These are the scorers that the example's goldtape.yaml asks for.
	comparer, err := scorers.New(scorers.Options{Text: scorers.Tolerance(0), Tools: []scorers.Tool{{Name: "get_order", Effect: "read"}}})
	return &sampler{p, v, provider.New(settings, func(string) string { return "" }), comparer}, err
}

// round draws n samples of each step, or of those in only, and lists the steps that missed.
func (s *sampler) round(ctx context.Context, n int, only map[string]step) (measured, error) {
	r := measured{Steps: map[string]step{}}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.concurrency)
	for t, err := range corpus.Open(filepath.Join(s.dir, "golden")).All() {
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		for i, golden := range t.Steps {
			name := stepName(t.ID, i+1)
			if _, ok := only[name]; only != nil && !ok {
				continue
			}
			r.Asked++
			group.Go(func() error {
				found, spent, err := s.draw(ctx, golden, n)
				mu.Lock()
				defer mu.Unlock()
				r.Cost.add(spent)
				if found.Misses > 0 {
					r.Steps[name] = found
				}
				return err
			})
		}
	}
	err := group.Wait()
	return r, err
}

func (s *sampler) draw(ctx context.Context, golden corpus.Step, n int) (found step, spent cost, err error) {
	found.Wrong = map[string]int{}
	for ; found.Samples < n; found.Samples++ {
		request := s.variant(golden.Request)
		response, err := s.client.Ask(ctx, request)
		if err != nil {
			return found, spent, err
		}
		spent.add(cost{1, response.Usage.Input, response.Usage.Output})
		out := request.API.Output(response.Messages)
		misses, err := s.comparer.Compare(ctx, request, golden.Output(), out)
		if err != nil {
			return found, spent, err
		}
		if len(misses)+len(s.comparer.Validate(request, out)) > 0 {
			found.Misses++
			found.Wrong[describe(out)]++
		}
	}
	return found, spent, nil
}

func describe(out corpus.Output) string {
	words := out.Text
	for _, call := range out.Calls {
		words += " " + call.Name + " " + call.Arguments
	}
	return strings.TrimSpace(words)
}
