package result

import (
	"github.com/goldtape/goldtape/scorers"
)

// Accuracy holds a scorer's answers against the pairs' labels.
type Accuracy struct {
	Labelled, Right int
	// FalseMatches are labelled different, and FalseMisses the same.
	FalseMatches, FalseMisses int
	// BestThreshold, in hundredths, would get BestRight pairs right. It is zero if every
	// score is 0 or 1.
	BestThreshold float64
	BestRight     int
}

// AccuracyOf counts the labelled pairs.
func AccuracyOf(pairs []ScoredPair) (a Accuracy) {
	graded := false
	var labelled []ScoredPair
	for _, p := range pairs {
		switch {
		case p.Same == nil:
			continue
		case p.Match == *p.Same:
			a.Right++
		case p.Match:
			a.FalseMatches++
		default:
			a.FalseMisses++
		}
		labelled, graded = append(labelled, p), graded || 0 < p.Score && p.Score < 1
	}
	a.Labelled = len(labelled)
	if !graded {
		return a
	}
	var best []float64
	for hundredths := 1; hundredths <= 100; hundredths++ {
		threshold, right := float64(hundredths)/100, 0
		for _, p := range labelled {
			if *p.Same == (p.Score >= threshold && !p.Firm) {
				right++
			}
		}
		if right > a.BestRight {
			a.BestRight, best = right, nil
		}
		if right == a.BestRight {
			best = append(best, threshold)
		}
	}
	// The middle of a tie leaves the most room on both sides.
	a.BestThreshold = best[len(best)/2]
	return a
}

// A ScoredPair is the scorer's answer on one pair.
type ScoredPair struct {
	// Line is where the pair starts, from 1.
	Line   int           `json:"line"`
	Match  bool          `json:"match"`
	Score  float64       `json:"score"`
	Reason string        `json:"reason"`
	Fault  scorers.Fault `json:"fault,omitzero"`
	Unsure bool          `json:"unsure,omitzero"`
	// Same is the pair's label, or nil.
	Same *bool `json:"same,omitzero"`
	// Firm marks a labelled miss that no threshold would forgive, such as a changed number.
	Firm bool `json:"-"`
}
