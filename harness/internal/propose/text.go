package propose

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/scorers"
)

// leastThreshold is the similarity below which shared words say nothing of meaning.
const leastThreshold = 0.3

// reworded leaves out a reply in place of a call, which no scorer should forgive.
func reworded(m scorers.Miss) bool { return m.Path == "text" && m.Golden != "" && m.Candidate != "" }

func missedReplies(steps ...Step) (misses field) {
	for i, s := range steps {
		for j, sample := range s.Samples {
			if at := slices.IndexFunc(sample.Misses, reworded); at >= 0 {
				m := sample.Misses[at]
				misses.changes = append(misses.changes, change{golden: m.Golden, got: m.Candidate, step: i, sample: j, times: sample.Times})
			}
		}
	}
	return misses
}

// text tries ever looser scorers, and returns the first of those that miss least.
func (t Trial) text(steps []Step) (best Proposal) {
	missed := missedReplies(steps...)
	least := missed.samples()
	if least == 0 {
		return nil
	}
	evidence := fmt.Sprintf("Replies that missed under %s: %d", t.Config.Text.Scorer, least)
	if t.Config.Text.Scorer == semantic {
		return Proposal{{
			Rule: config.Rule{Text: config.Text{Scorer: "judge"}}, Evidence: evidence + ". Seen: " + missed.seen(),
			Held: "They differ in facts or meaning, which a looser threshold would hide. If they are right, accept them, or set up a judge, which costs model calls.",
		}}
	}
	for _, text := range t.looser(missed) {
		p := Proposal{{Rule: config.Rule{Text: text}, Evidence: evidence}}
		after, err := t.Score(p.Apply(t.Config), func(s Step) bool { return missedReplies(s).samples() > 0 })
		if err != nil && best == nil {
			p[0].Held = untried(err)
			return p
		}
		if left := missedReplies(after...).samples(); err == nil && left < least {
			p[0].Evidence += fmt.Sprintf("; with this: %d. Seen: %s", left, missed.seen())
			if best, least = p, left; left == 0 {
				break
			}
		}
	}
	return best
}

func (t Trial) looser(missed field) (ladder []config.Text) {
	switch t.Config.Text.Scorer {
	case "strict":
		ladder = append(ladder, config.Text{Scorer: "tolerance"})
	case "tolerance":
	default:
		return nil
	}
	lowest := 1.0
	for _, c := range missed.changes {
		score, err := scorers.Tolerance(leastThreshold).Compare(context.Background(), scorers.Pair{Golden: textOf(c.golden), Candidate: textOf(c.got)})
		if err == nil && score.Match {
			lowest = min(lowest, score.Score)
		}
	}
	if lowest < 1 {
		ladder = append(ladder, config.Text{Scorer: "tolerance", Threshold: math.Floor(lowest*20) / 20})
	}
	return append(ladder, config.Text{Scorer: semantic})
}
