package scorers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/goldtape/goldtape/internal/hub"
	"github.com/goldtape/goldtape/scorers/internal/nli"
)

// A Claim asks whether the premise implies the hypothesis.
type Claim struct{ Premise, Hypothesis string }

// Entailment is the answer to a Claim, as probabilities that sum to one.
type Entailment struct{ Contradiction, Entailment, Neutral float64 }

// A Reader answers claims, in order. It must be safe for concurrent use.
type Reader func(ctx context.Context, claims []Claim) ([]Entailment, error)

// ModelOptions say where LocalModel finds its files.
type ModelOptions struct {
	// Dir holds config.json, tokenizer.json and model.safetensors of a RoBERTa entailment
	// model. If it and GOLDTAPE_MODEL_DIR are empty, the default model is fetched and cached.
	Dir string
	// Progress, if set, is called during a download.
	Progress func(doneBytes, totalBytes int64)
}

// ErrNoModel means that the text model could not be fetched or loaded.
var ErrNoModel = errors.New("the text model is not available")

// cachedClaims take about 20 MB.
const cachedClaims = 1 << 16

// LocalModel returns a Reader that runs an entailment model in this process. The model is
// loaded at the first claim; a failure to load it is remembered, and wraps ErrNoModel.
//
// Claims asked together are shared among the cores, and a repeated claim is answered from
// memory. A claim of over 512 tokens is read in windows; a text of over 32 KiB is an error.
// Each Reader holds its own 175 MB of weights, so make one and share it.
func LocalModel(o ModelOptions) Reader {
	m := &lazyModel{options: o, turn: make(chan struct{}, 1)}
	read := nli.Cached(m.read, cachedClaims)
	return func(ctx context.Context, claims []Claim) ([]Entailment, error) {
		asked := make([]nli.Claim, len(claims))
		for i, c := range claims {
			asked[i] = nli.Claim(c)
		}
		answers, err := read(ctx, asked)
		if err != nil {
			return nil, err
		}
		out := make([]Entailment, len(answers))
		for i, a := range answers {
			out[i] = Entailment(a)
		}
		return out, nil
	}
}

type lazyModel struct {
	options ModelOptions
	turn    chan struct{} // a lock on the fields below that a cancelled caller can stop waiting for
	model   *nli.Model
	err     error
}

func (m *lazyModel) read(ctx context.Context, claims []nli.Claim) ([]nli.Entailment, error) {
	model, err := m.get(ctx)
	if err != nil {
		return nil, err
	}
	return model.Read(ctx, claims)
}

func (m *lazyModel) get(ctx context.Context) (*nli.Model, error) {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if m.model != nil || m.err != nil {
		return m.model, m.err
	}
	model, err := loadModel(ctx, m.options)
	switch {
	case err == nil:
		m.model = model
	case ctx.Err() != nil: // says nothing of the model, so the next caller tries again
		return nil, ctx.Err()
	default:
		m.err = fmt.Errorf("%w: %w; "+
			"download config.json, tokenizer.json and model.safetensors from https://huggingface.co/%s elsewhere "+
			"and set `semantic.model_dir` to their folder; or set `semantic.embeddings`; or choose `text: tolerance` or `text: judge`",
			ErrNoModel, err, nli.DefaultModel.Name)
	}
	return m.model, m.err
}

func loadModel(ctx context.Context, o ModelOptions) (*nli.Model, error) {
	dir := cmp.Or(o.Dir, os.Getenv("GOLDTAPE_MODEL_DIR"))
	if dir == "" {
		var err error
		if dir, err = hub.Fetch(ctx, nli.DefaultModel, hub.Options{Progress: o.Progress}); err != nil {
			return nil, err
		}
	}
	return nli.Load(ctx, dir)
}
