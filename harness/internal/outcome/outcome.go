// Package outcome says what a run of steps came to, which is its successful writes and
// its last words, and where two runs differ in that and on the way there. The steps may
// be a whole trace or one turn. It imports corpus, scorers and internal/jsonx.
package outcome

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

// A Step is one model call with the results of the tools that it called.
type Step struct {
	// Request is the context in which a scorer reads the step's text.
	Request corpus.Request
	Output  corpus.Output
	// Accepted holds further answers that count as right.
	Accepted []corpus.Output
	// Results goes with Output.Calls. A call with no result may have run, so it counts
	// as one that succeeded.
	Results []*corpus.ToolResult
}

// A Call is a tool call and the step that made it, from 1 among the steps given.
type Call struct {
	Step int
	corpus.ToolCall
}

// An Outcome is what a run came to.
type Outcome struct {
	Writes []Call
	// Said is the last text of the last turn, and SaidAt its step. If that turn has no
	// text, SaidAt is the last step.
	Said   string
	SaidAt int

	// WritesOnly, on a good outcome, leaves the last words out of a comparison.
	WritesOnly bool
	// Words, on a good outcome, may stand in for the Comparer as the judge of other last words.
	Words func(ctx context.Context, said string) ([]scorers.Miss, error)
	steps []Step
	// replied means that the run ends in words, not in a call or in silence.
	replied bool
	// pending holds the last step's calls.
	pending  []corpus.ToolCall
	request  corpus.Request
	accepted []corpus.Output
}

// Rules say which calls wrote something, and which are the same.
type Rules struct {
	Comparer *scorers.Comparer
	// Errors matches the results of calls that failed. It may be nil.
	Errors *regexp.Regexp
}

// Failed reports whether a step's call, counted from 0, got an error.
func (r Rules) Failed(s Step, call int) bool {
	if call >= len(s.Results) || s.Results[call] == nil {
		return false
	}
	return s.Results[call].IsError || r.Errors != nil && r.Errors.MatchString(s.Results[call].Content)
}

// Of returns the outcome of some steps.
func (r Rules) Of(steps []Step) Outcome {
	o := Outcome{SaidAt: len(steps), steps: steps}
	for i, s := range steps {
		for k, call := range s.Output.Calls {
			if r.Comparer.IsWrite(call.Name) && !r.Failed(s, k) {
				o.Writes = append(o.Writes, Call{i + 1, call})
			}
		}
	}
	for i, s := range slices.Backward(steps) {
		if i < len(steps)-1 && len(s.Output.Calls) == 0 {
			break // the end of an earlier turn
		}
		if strings.TrimSpace(s.Output.Text) != "" {
			o.Said, o.SaidAt, o.replied = s.Output.Text, i+1, len(steps[len(steps)-1].Output.Calls) == 0
			break
		}
	}
	if len(steps) > 0 {
		o.request, o.accepted = steps[o.SaidAt-1].Request, steps[o.SaidAt-1].Accepted
		o.pending = steps[len(steps)-1].Output.Calls
	}
	return o
}

// A Difference is a miss and its step on each side, which is 0 where a side has none.
type Difference struct {
	Good, Bad int
	// Tool is empty for a difference in what was said.
	Tool string
	scorers.Miss
}

// Harmful reports whether the difference makes another outcome. Last words that only
// leave something out, or add to it, do not.
func (d Difference) Harmful() bool {
	return d.Aspect != scorers.Omission && d.Aspect != scorers.Addition
}

// Compare returns the differences between two outcomes: from the good one as recorded or, if
// they are fewer, with the accepted answers that the bad run gave. Writes are a multiset: their
// order is free and their number is not. If a scorer fails on the last words, the
// differences in the writes come with the error.
func (r Rules) Compare(ctx context.Context, good, bad Outcome) ([]Difference, error) {
	found, err := r.compare(ctx, good, bad)
	if err != nil || len(found) == 0 {
		return found, err
	}
	accepting, err := r.Accepting(ctx, good.steps, bad.steps)
	if accepting == nil {
		return found, err
	}
	accepted := r.Of(accepting)
	accepted.WritesOnly = good.WritesOnly
	if accepted.Said == good.Said {
		accepted.Words = good.Words
	}
	if other, err := r.compare(ctx, accepted, bad); len(other) < len(found) {
		return other, err
	}
	return found, nil
}

func (r Rules) compare(ctx context.Context, good, bad Outcome) ([]Difference, error) {
	found, err := r.differences(ctx, Unordered, good.Writes, bad.Writes, "successful write")
	if err != nil || good.WritesOnly {
		return found, err
	}
	misses, err := r.lastWords(ctx, good, bad)
	for _, m := range misses {
		found = append(found, Difference{Good: good.SaidAt, Bad: bad.SaidAt, Miss: m})
	}
	return found, err
}

// lastWords returns the misses against the right answer that bad's comes nearest to.
func (r Rules) lastWords(ctx context.Context, good, bad Outcome) (nearest []scorers.Miss, err error) {
	for i, want := range append([]corpus.Output{{Text: good.Said}}, good.accepted...) {
		if i > 0 && len(want.Calls) > 0 {
			continue // it goes on, so its text is not the last
		}
		var misses []scorers.Miss
		if i == 0 && good.Words != nil {
			misses, err = good.Words(ctx, bad.Said)
		} else {
			// Both get bad's last calls, so that only the text differs, and a wordless call is not silence.
			misses, err = r.Comparer.Compare(ctx, bad.request, corpus.Output{Text: want.Text, Calls: bad.pending}, corpus.Output{Text: bad.Said, Calls: bad.pending})
		}
		if err != nil || len(misses) == 0 {
			return nil, err
		}
		if i == 0 || !slices.ContainsFunc(misses, func(m scorers.Miss) bool { return m.Aspect != scorers.Omission }) {
			nearest = misses
		}
	}
	if good.replied && !bad.replied {
		for i, m := range nearest {
			nearest[i].Reason = "the bad run stops with no final reply"
			if m.Aspect == scorers.Omission {
				nearest[i].Aspect = scorers.Reply
			}
		}
	}
	return nearest, nil
}

func arguments(call corpus.ToolCall) string { return cmp.Or(strings.TrimSpace(call.Arguments), "{}") }
