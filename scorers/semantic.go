package scorers

import (
	"context"

	"github.com/goldtape/goldtape/scorers/internal/words"
)

// An Embedder returns one vector for each text. It must be safe for concurrent use.
type Embedder func(ctx context.Context, texts []string) ([][]float64, error)

// SemanticOptions configure Semantic.
type SemanticOptions struct {
	Reader Reader
	// Embedder stands in for Reader.
	Embedder Embedder
	// Threshold is the least Score that matches; 0 means the default.
	Threshold float64
}

// Semantic matches texts that state the same facts.
func Semantic(o SemanticOptions) Text { return &semantic{o} }

type semantic struct{ SemanticOptions }

func (*semantic) String() string { return "semantic" }

func (*semantic) Compare(_ context.Context, p Pair) (Score, error) {
	if reason := words.Disagreement(words.Read(p.Golden), words.Read(p.Candidate)); reason != "" {
		return Score{Reason: reason, Fault: Contradicts}, nil
	}
	return Score{Match: true, Score: 1, Reason: "the facts agree", Unsure: true}, nil
}
