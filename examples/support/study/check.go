package main

import (
	"context"
	"path"

	"github.com/goldtape/goldtape/harness"
)

// check runs the gate on an edit.
func (p *project) check(ctx context.Context, e edit) (result, error) {
	file := path.Join("prompts", e.Name+".md")
	if err := p.write(file, e.prompt); err != nil {
		return result{}, err
	}
	var checked harness.Result
	if err := p.judge(ctx, &checked, path.Join("samples", e.Name+".jsonl"), "check", "--prompt", file); err != nil {
		return result{}, err
	}
	r := result{Exit: checked.Exit, Cost: costOf(checked.Spent), Steps: map[string]step{}}
	if checked.Corpus != nil {
		r.Sweep = string(checked.Corpus.Verdict)
	}
	for _, t := range checked.Traces {
		for _, s := range t.Steps {
			r.Asked++
			if f := s.Finding; f != nil {
				r.Steps[stepName(t.ID, s.Step)] = step{Verdict: string(s.Verdict), tally: tally(f.Candidate), Baseline: tally(f.Baseline)}
			}
		}
	}
	return r, nil
}
