package scorers

import (
	"context"
	"errors"
	"fmt"
	"math"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/goldtape/goldtape/scorers/internal/meaning"
)

// An Embedder returns one vector for each text. It must be safe for concurrent use.
type Embedder func(ctx context.Context, texts []string) ([][]float64, error)

// cachedVectors of 3,072 numbers, the largest in common use, take 50 MB.
const cachedVectors = 2048

// embeddings answers claims by cosine. It keeps vectors, since a golden meets many samples.
type embeddings struct {
	embed   Embedder
	vectors *lru.Cache[string, []float64]
}

func newEmbeddings(embed Embedder) *embeddings {
	vectors, _ := lru.New[string, []float64](cachedVectors) // fails only for a size under 1
	return &embeddings{embed, vectors}
}

func (e *embeddings) read(ctx context.Context, claims []meaning.Claim) ([]meaning.Reading, error) {
	vectors := map[string][]float64{}
	var unknown []string
	for _, claim := range claims {
		for _, text := range []string{claim.Premise, claim.Hypothesis} {
			if _, seen := vectors[text]; !seen {
				vectors[text], seen = e.vectors.Get(text)
				if !seen {
					unknown = append(unknown, text)
				}
			}
		}
	}
	if unknown != nil {
		fresh, err := e.embed(ctx, unknown)
		if err != nil {
			return nil, err
		}
		if len(fresh) != len(unknown) {
			return nil, fmt.Errorf("the embedder gave %d vectors for %d texts", len(fresh), len(unknown))
		}
		for i, text := range unknown {
			vectors[text] = fresh[i]
		}
	}
	readings := make([]meaning.Reading, len(claims))
	for i, claim := range claims {
		var err error
		readings[i].Support, err = cosineOf(vectors[claim.Premise], vectors[claim.Hypothesis])
		if err != nil {
			return nil, err
		}
	}
	for _, text := range unknown {
		e.vectors.Add(text, vectors[text])
	}
	return readings, nil
}

func cosineOf(a, b []float64) (float64, error) {
	if len(a) != len(b) {
		return 0, fmt.Errorf("the embedder gave vectors of %d and %d numbers", len(a), len(b))
	}
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
	}
	cosine := ab / math.Sqrt(aa*bb)
	if math.IsNaN(cosine) {
		return 0, errors.New("the embedder gave a vector that is empty, all zeros or not finite")
	}
	return min(max(cosine, 0), 1), nil
}
