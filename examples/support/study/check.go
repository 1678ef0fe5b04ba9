package main

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/goldtape/goldtape/harness"
)

func (p *project) checkWithoutPlacebo(ctx context.Context, e edit) (result, error) {
	settings, err := os.ReadFile(filepath.Join(p.dir, "goldtape.yaml"))
	if err != nil {
		return result{}, err
	}
	if err := p.write("no-placebo.yaml", string(settings)+"gate: {placebo: false}\n"); err != nil {
		return result{}, err
	}
	e.Name += "-no-placebo"
	return p.check(ctx, e, "--config", "no-placebo.yaml")
}

// check runs the gate on an edit.
func (p *project) check(ctx context.Context, e edit, flags ...string) (result, error) {
	file := path.Join("prompts", e.Name+".md")
	if err := p.write(file, e.prompt); err != nil {
		return result{}, err
	}
	var checked harness.Result
	if err := p.judge(ctx, &checked, path.Join("samples", e.Name+".jsonl"), append([]string{"check", "--prompt", file}, flags...)...); err != nil {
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
