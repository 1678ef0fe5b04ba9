package scorers

import (
	"context"
)

// Settle takes first's score, except that second decides the pairs that first is Unsure of.
func Settle(first, second Text) Text { return settle{first, second} }

type settle struct{ first, second Text }

func (s settle) String() string { return nameOf(s.first) + ", unsure: " + nameOf(s.second) }

func (s settle) Compare(ctx context.Context, p Pair) (Score, error) {
	score, err := s.first.Compare(ctx, p)
	if err != nil || !score.Unsure {
		return score, err
	}
	return s.second.Compare(ctx, p)
}
