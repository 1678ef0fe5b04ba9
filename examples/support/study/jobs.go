package main

import (
	"context"
	"fmt"
	"path"

	"github.com/goldtape/goldtape/corpus"
)

const (
	greedy  = "greedy"
	sampled = "sampled"
	// The samples a step from which its miss rate is told, under the recorded prompt and under each edit.
	rateSamples, editSamples = 10, 4
)

var decodings = []string{sampled, greedy}

// masked names the edits that broke steps which the gate passed. They are sampled with the placebo too,
// and may be checked again.
var masked = map[string]struct {
	decoding         string
	samples, repeats int
}{"broken": {greedy, rateSamples, 0}, "no-lookup": {sampled, editSamples, 3}}

// A job is one measurement, and one line of the results file.
type job struct {
	kind, decoding, prompt string
	measure                func(context.Context, *project) (measured, error)
}

func (j job) name() string { return path.Join(j.kind, j.decoding, j.prompt) }

func (j job) run(ctx context.Context, o options) (measured, error) {
	p, err := openProject(ctx, o, j.decoding)
	if err != nil {
		return measured{}, err
	}
	return j.measure(ctx, p)
}

func plan(edits []edit) (jobs []job) {
	for _, decoding := range decodings {
		add := func(kind, prompt string, measure func(context.Context, *project) (measured, error)) {
			jobs = append(jobs, job{kind, decoding, prompt, measure})
		}
		for _, e := range edits {
			add("check", e.Name, func(ctx context.Context, p *project) (measured, error) { return p.check(ctx, e) })
			add("rerun", e.Name, func(ctx context.Context, p *project) (measured, error) { return p.rerun(ctx, e) })
		}
		add("rates", "placebo", func(ctx context.Context, p *project) (measured, error) {
			return p.rates(ctx, withPlacebo, rateSamples)
		})
		add("rates", "recorded", func(ctx context.Context, p *project) (measured, error) {
			if decoding == greedy {
				return p.rates(ctx, asRecorded, 2)
			}
			return p.rates(ctx, asRecorded, rateSamples)
		})
	}
	for _, e := range edits {
		// Under greedy decoding, the first round of a rerun is all that an edit's rates could tell.
		jobs = append(jobs, job{"rates", sampled, e.Name, func(ctx context.Context, p *project) (measured, error) {
			return p.rates(ctx, e.request, editSamples)
		}}, job{"no-placebo", sampled, e.Name, func(ctx context.Context, p *project) (measured, error) {
			return p.checkWithoutPlacebo(ctx, e)
		}})
		if m, ok := masked[e.Name]; ok {
			jobs = append(jobs, job{"rates", m.decoding, e.Name + "+placebo", func(ctx context.Context, p *project) (measured, error) {
				return p.rates(ctx, func(r corpus.Request) corpus.Request { return withPlacebo(e.request(r)) }, m.samples)
			}})
			for i := range m.repeats {
				again := e
				again.Name = fmt.Sprintf("%s-%d", e.Name, i+2)
				jobs = append(jobs, job{"check", m.decoding, again.Name, func(ctx context.Context, p *project) (measured, error) { return p.check(ctx, again) }})
			}
		}
	}
	return append(jobs, job{"bisect", sampled, "history", func(ctx context.Context, p *project) (measured, error) { return p.bisect(ctx) }})
}
