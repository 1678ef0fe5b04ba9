// Package nli runs a RoBERTa entailment model from its safetensors and tokenizer files,
// without cgo. It imports internal/hub, internal/jsonx and internal/textfile.
//
// The encoder is written here because no Go library is fast enough. On a model a quarter
// of this one's cost, hugot's pure Go backend takes 380 ms for 32 tokens and returns one
// logit of the three, and gonum's matrix product takes 90 ms; cybertron has no RoBERTa.
package nli

import (
	"context"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A Claim asks whether the premise implies the hypothesis.
type Claim struct{ Premise, Hypothesis string }

// Entailment holds probabilities that sum to one.
type Entailment struct{ Contradiction, Entailment, Neutral float64 }

// A Model is safe for concurrent use. It keeps its weights file open, to read embeddings from.
type Model struct {
	config    config
	tokenizer *tokenizer
	encoder   *encoder
	// idle holds a workspace for each core in use, and so bounds all callers together.
	idle chan *workspace
}

const (
	// More tokens than this in a batch push its activations out of the second-level cache.
	batchTokens = 256
	// A workspace grows to about 16 MB.
	maxWorkers = 8
)

// Load reads config.json, tokenizer.json and model.safetensors from dir.
func Load(ctx context.Context, dir string) (*Model, error) {
	c, err := readConfig(filepath.Join(dir, "config.json"))
	if err != nil {
		return nil, err
	}
	m := &Model{config: c, idle: make(chan *workspace, min(runtime.GOMAXPROCS(0), maxWorkers))}
	m.tokenizer, err = readTokenizer(filepath.Join(dir, "tokenizer.json"), c.Vocabulary)
	if err != nil {
		return nil, err
	}
	m.encoder, err = readEncoder(ctx, filepath.Join(dir, "model.safetensors"), c)
	if err != nil {
		return nil, err
	}
	for range cap(m.idle) {
		m.idle <- new(workspace)
	}
	return m, nil
}

// Read answers each claim. An answer does not depend on the other claims.
func (m *Model) Read(ctx context.Context, claims []Claim) ([]Entailment, error) {
	plans := make([]plan, len(claims))
	var inputs [][]int
	for i, c := range claims {
		err := ctx.Err()
		if err == nil {
			plans[i], err = m.tokenizer.plan(c, m.config.maxTokens())
		}
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, plans[i].windows...)
	}
	answers, err := m.classify(ctx, inputs)
	if err != nil {
		return nil, err
	}
	out := make([]Entailment, len(claims))
	for i, p := range plans {
		out[i], answers = p.choose(answers[:len(p.windows)]), answers[len(p.windows):]
	}
	return out, nil
}

func (m *Model) classify(ctx context.Context, inputs [][]int) ([]Entailment, error) {
	out := make([]Entailment, len(inputs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(m.idle))
	rest := out
	for _, batch := range batches(inputs, cap(m.idle)) {
		answers := rest[:len(batch)]
		rest = rest[len(batch):]
		group.Go(func() error {
			select {
			case w := <-m.idle:
				defer func() { m.idle <- w }()
				return m.encoder.classify(ctx, w, batch, answers)
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}
	return out, group.Wait()
}

// batches cuts inputs into runs of about equal work, as many for each worker.
func batches(inputs [][]int, workers int) [][][]int {
	total := 0
	for _, in := range inputs {
		total += len(in)
	}
	count := (total/(workers*batchTokens) + 1) * workers
	var out [][][]int
	before, last := 0, -1
	for _, in := range inputs {
		if share := (before + len(in)/2) * count / total; share != last {
			out, last = append(out, nil), share
		}
		out[len(out)-1] = append(out[len(out)-1], in)
		before += len(in)
	}
	return out
}
