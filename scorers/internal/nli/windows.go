package nli

import (
	"cmp"
	"fmt"
	"slices"
)

// maxBytes bounds the time that one claim can take.
const maxBytes = 32 << 10

// A plan is how one claim is read: in one window or, if it is too long for the model, in several.
type plan struct {
	windows [][]int
	choose  func([]Entailment) Entailment
}

// plan never drops a token. A text that takes at most half a window is whole in every
// window; a longer one is cut into even pieces, and the nth pieces of two go together.
func (t *tokenizer) plan(c Claim, maxTokens int) (plan, error) {
	for _, text := range []string{c.Premise, c.Hypothesis} {
		if len(text) > maxBytes {
			return plan{}, fmt.Errorf("the text that starts %.40q has %d bytes in one passage, and the text model reads at most %d; compare it with `tolerance` or `judge`",
				text, len(text), maxBytes)
		}
	}
	premise, hypothesis := t.encode(c.Premise), t.encode(c.Hypothesis)
	room := maxTokens - markers
	p := plan{choose: leastEntailed}
	if len(hypothesis) <= room/2 {
		p.choose = leastNeutral
	}
	piece := func(tokens []int, i, n int) []int {
		if len(tokens) <= room/2 {
			return tokens
		}
		return tokens[len(tokens)*i/n : len(tokens)*(i+1)/n]
	}
	for n := 1; ; n++ {
		p.windows = p.windows[:0]
		for i := range n {
			a, b := piece(premise, i, n), piece(hypothesis, i, n)
			if len(a)+len(b) > room {
				break
			}
			p.windows = append(p.windows, t.join(a, b))
		}
		if len(p.windows) == n {
			return p, nil
		}
	}
}

// leastNeutral suits a whole hypothesis: the piece of the premise that bears on it decides.
func leastNeutral(answers []Entailment) Entailment {
	return slices.MinFunc(answers, func(a, b Entailment) int { return cmp.Compare(a.Neutral, b.Neutral) })
}

// leastEntailed suits a hypothesis in pieces, which holds only if each does. Of two
// pieces that do not follow, the contradicted one decides.
func leastEntailed(answers []Entailment) Entailment {
	return slices.MinFunc(answers, func(a, b Entailment) int {
		return cmp.Compare(a.Entailment-a.Contradiction, b.Entailment-b.Contradiction)
	})
}
