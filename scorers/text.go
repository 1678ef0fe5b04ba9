package scorers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/goldtape/goldtape/scorers/internal/words"
)

// Strict matches texts that are equal but for line ends and outer white space.
func Strict() Text { return strict{} }

type strict struct{}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (strict) String() string { return "strict" }

func (strict) Compare(_ context.Context, p Pair) (Score, error) {
	golden := lineEnds.Replace(strings.TrimSpace(p.Golden))
	candidate := lineEnds.Replace(strings.TrimSpace(p.Candidate))
	if golden == candidate {
		return Score{Match: true, Score: 1, Reason: "the texts are equal"}, nil
	}
	return Score{Reason: words.FirstDifference(golden, candidate)}, nil
}

const defaultThreshold = 0.6

// Tolerance matches texts whose numbers, ids and negations agree and for which
//
//	2 × shared words / (golden's words + candidate's words) ≥ threshold
//
// The left side is the Score. Case, punctuation, white space and the order of words
// are forgiven. A threshold of 0 means 0.6.
func Tolerance(threshold float64) Text { return tolerance(cmp.Or(threshold, defaultThreshold)) }

type tolerance float64

func (t tolerance) String() string { return fmt.Sprintf("tolerance: %g", float64(t)) }

func (t tolerance) Compare(_ context.Context, p Pair) (Score, error) {
	if err := checkText(t); err != nil {
		return Score{}, err
	}
	golden, candidate := words.Read(p.Golden), words.Read(p.Candidate)
	score := Score{Score: words.Similarity(golden, candidate), Reason: words.Disagreement(golden, candidate)}
	if score.Reason != "" {
		return score, nil
	}
	// Rounding down keeps a near miss from reading as "0.60 is under 0.6".
	shown := math.Floor(score.Score*100+1e-9) / 100
	score.Match = score.Score >= float64(t)
	if score.Match {
		score.Reason = fmt.Sprintf("similarity is %.2f, and numbers, ids and negations agree", shown)
	} else {
		score.Reason = fmt.Sprintf("similarity is %.2f, under %g: %s", shown, float64(t), words.Unshared(golden, candidate))
	}
	return score, nil
}

// SameFacts reports whether two texts agree in their numbers, ids and negations, whatever their other words.
func SameFacts(a, b string) bool { return words.FactDisagreement(words.Read(a), words.Read(b)) == "" }

func checkText(text Text) error {
	switch t := text.(type) {
	case tolerance:
		return checkThreshold(float64(t))
	case *semantic:
		return t.check()
	case settle:
		if t.first == nil || t.second == nil {
			return errors.New("a text scorer to settle is nil; give Settle two")
		}
		return cmp.Or(checkText(t.first), checkText(t.second))
	}
	return nil
}

func checkThreshold(threshold float64) error {
	if threshold < 0 || threshold > 1 || math.IsNaN(threshold) {
		return fmt.Errorf("the threshold %g is out of range; use a number from 0 to 1", threshold)
	}
	return nil
}

func nameOf(text Text) string {
	if named, ok := text.(fmt.Stringer); ok {
		return named.String()
	}
	return fmt.Sprintf("%T", text)
}
