package scorers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/goldtape/goldtape/scorers/internal/meaning"
	"github.com/goldtape/goldtape/scorers/internal/shape"
)

// SemanticOptions configure Semantic.
type SemanticOptions struct {
	Reader Reader
	// Embedder stands in for Reader. It tells subjects apart, but seldom opposites.
	Embedder Embedder
	// Threshold is the least Score that matches. 0 means 0.5, or with an Embedder 0.7.
	Threshold float64
}

const (
	readerThreshold = 0.5
	cosineThreshold = 0.7
	cachedScores    = 1 << 14
)

// Semantic forgives wording and catches a changed fact. Rules compare amounts, dates, ids
// and negations, and a model is asked only about sentences that they leave open. A miss
// has a Fault. The Score is 0 if a rule found it, and otherwise that of the weakest sentence.
func Semantic(o SemanticOptions) Text {
	s := &semantic{reader: o.Reader, threshold: cmp.Or(o.Threshold, readerThreshold), contexts: meaning.NewContexts()}
	if o.Embedder != nil {
		s.embeddings, s.threshold = newEmbeddings(o.Embedder), cmp.Or(o.Threshold, cosineThreshold)
	}
	s.scores, _ = lru.New[[sha256.Size]byte, Score](cachedScores) // fails only for a size under 1
	return s
}

type semantic struct {
	reader     Reader
	embeddings *embeddings
	threshold  float64
	contexts   meaning.Contexts
	scores     *lru.Cache[[sha256.Size]byte, Score]
}

func (*semantic) String() string { return "semantic" }

func (s *semantic) check() error {
	if s.reader == nil && s.embeddings == nil {
		return errors.New("the semantic scorer has no model; give it a Reader, such as LocalModel, or an Embedder")
	}
	return checkThreshold(s.threshold)
}

var faults = map[meaning.Fault]Fault{
	meaning.Omits: Omits, meaning.Invents: Invents, meaning.Contradicts: Contradicts, meaning.Refuses: Refuses,
}

func (s *semantic) Compare(ctx context.Context, p Pair) (Score, error) {
	if err := s.check(); err != nil {
		return Score{}, err
	}
	key := digestOf(p.Golden, p.Candidate, p.Context)
	if score, ok := s.scores.Get(key); ok {
		return score, nil
	}
	if golden, candidate := shape.Split(p.Golden), shape.Split(p.Candidate); golden.Code != "" && candidate.Code != "" {
		if was, now, differ := shape.CodeDifference(golden.Code, candidate.Code); differ {
			return Score{Fault: Contradicts, Reason: "the code differs: " + meaning.Versus(was, now)}, nil
		}
		p.Golden, p.Candidate = golden.Prose+"\n"+golden.JSON, candidate.Prose+"\n"+candidate.JSON
	}
	v, err := meaning.Compare(p.Golden, p.Candidate, meaning.Options{
		Read:      s.model(ctx),
		Cosine:    s.embeddings != nil,
		Threshold: s.threshold,
		Context:   s.contexts.Of(p.Context),
	})
	if err != nil {
		return Score{}, err
	}
	score := Score{Match: v.Fault == meaning.None, Score: v.Score, Reason: v.Reason, Fault: faults[v.Fault], Unsure: v.Unsure}
	s.scores.Add(key, score)
	return score, nil
}

// semanticIn returns the semantic scorer that a Text asks first, or nil.
func semanticIn(text Text) *semantic {
	if s, ok := text.(settle); ok {
		return semanticIn(s.first)
	}
	s, _ := text.(*semantic)
	return s
}

func (s *semantic) model(ctx context.Context) func([]meaning.Claim) ([]meaning.Reading, error) {
	read := s.read
	if s.embeddings != nil {
		read = s.embeddings.read
	}
	return func(claims []meaning.Claim) ([]meaning.Reading, error) { return read(ctx, claims) }
}

func (s *semantic) read(ctx context.Context, asked []meaning.Claim) ([]meaning.Reading, error) {
	claims := make([]Claim, len(asked))
	for i, claim := range asked {
		claims[i] = Claim(claim)
	}
	answers, err := s.reader(ctx, claims)
	if err != nil {
		return nil, err
	}
	if len(answers) != len(claims) {
		return nil, fmt.Errorf("the model gave %d answers to %d claims", len(answers), len(claims))
	}
	readings := make([]meaning.Reading, len(answers))
	for i, a := range answers {
		if !(a.Contradiction >= 0 && a.Entailment >= 0) {
			return nil, fmt.Errorf("the model answered %+v, which are not probabilities", a)
		}
		readings[i] = meaning.Reading{Contradiction: a.Contradiction, Support: a.Entailment}
	}
	return readings, nil
}
