package main

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/goldtape/goldtape/harness"
)

func (p *project) checkWithoutPlacebo(ctx context.Context, e edit) (measured, error) {
	settings, err := os.ReadFile(filepath.Join(p.dir, "goldtape.yaml"))
	if err != nil {
		return measured{}, err
	}
	if err := p.write("no-placebo.yaml", string(settings)+"gate: {placebo: false}\n"); err != nil {
		return measured{}, err
	}
	e.Name += "-no-placebo"
	return p.check(ctx, e, "--config", "no-placebo.yaml")
}

// check runs the gate on an edit.
func (p *project) check(ctx context.Context, e edit, flags ...string) (measured, error) {
	file := path.Join("prompts", e.Name+".md")
	if err := p.write(file, e.prompt); err != nil {
		return measured{}, err
	}
	var checked harness.Result
	if err := p.judge(ctx, &checked, path.Join("samples", e.Name+".jsonl"), append([]string{"check", "--prompt", file}, flags...)...); err != nil {
		return measured{}, err
	}
	r := measured{Exit: checked.Exit, Cost: costOf(checked.Spent), Steps: map[string]step{}}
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
