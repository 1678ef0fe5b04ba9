package main

import (
	"context"
	"path"
	"slices"

	"github.com/goldtape/goldtape/corpus"
)

const (
	greedy  = "greedy"
	sampled = "sampled"
	// The samples a step from which its miss rate is told, under the recorded prompt and under each edit.
	rateSamples, editSamples = 10, 4
)

var decodings = []string{sampled, greedy}

// A job is one measurement, and one line of the results file.
type job struct {
	kind, decoding, prompt string
	measure                func(context.Context, *project) (result, error)
}

func (j job) name() string { return path.Join(j.kind, j.decoding, j.prompt) }

func (j job) run(ctx context.Context, o options) (result, error) {
	p, err := openProject(ctx, o, j.decoding)
	if err != nil {
		return result{}, err
	}
	return j.measure(ctx, p)
}

func plan(edits []edit) (jobs []job) {
	for _, decoding := range decodings {
		add := func(kind, prompt string, measure func(context.Context, *project) (result, error)) {
			jobs = append(jobs, job{kind, decoding, prompt, measure})
		}
		for _, e := range edits {
			add("check", e.Name, func(ctx context.Context, p *project) (result, error) { return p.check(ctx, e) })
			add("rerun", e.Name, func(ctx context.Context, p *project) (result, error) { return p.rerun(ctx, e) })
		}
		add("rates", "placebo", func(ctx context.Context, p *project) (result, error) {
			return p.rates(ctx, withPlacebo, rateSamples)
		})
		add("rates", "recorded", func(ctx context.Context, p *project) (result, error) {
			if decoding == greedy {
				return p.rates(ctx, asRecorded, 2)
			}
			return p.rates(ctx, asRecorded, rateSamples)
		})
	}
	// Under greedy decoding, the first round of a rerun is all that an edit's rates could tell.
	for _, e := range edits {
		jobs = append(jobs, job{"rates", sampled, e.Name, func(ctx context.Context, p *project) (result, error) {
			return p.rates(ctx, e.request, editSamples)
		}})
	}
	// The gate blamed another step for this edit than the one that fails with no placebo.
	if at := slices.IndexFunc(edits, func(e edit) bool { return e.Name == "broken" }); at >= 0 {
		jobs = append(jobs, job{"rates", greedy, "broken+placebo", func(ctx context.Context, p *project) (result, error) {
			return p.rates(ctx, func(r corpus.Request) corpus.Request { return withPlacebo(edits[at].request(r)) }, rateSamples)
		}})
	}
	return append(jobs, job{"bisect", sampled, "history", func(ctx context.Context, p *project) (result, error) { return p.bisect(ctx) }})
}
