package outcome

import (
	"context"
	"fmt"

	"github.com/goldtape/goldtape/scorers"
)

// A Trajectory is a way to hold one run's tool calls to another's. Reads and failed calls
// count, arguments are compared under their rules, and text is left aside.
type Trajectory string

// The trajectories, named as in LangChain's agentevals.
const (
	// Strict wants as many steps, each with the same calls.
	Strict Trajectory = "strict"
	// Unordered wants the same calls, in any order.
	Unordered Trajectory = "unordered"
	// Subset allows no call that the good run does not make.
	Subset Trajectory = "subset"
	// Superset wants every call of the good run, and allows more.
	Superset Trajectory = "superset"
)

// Departures returns where bad's calls do not keep to good's, or to the accepted answers that bad
// gave. For Strict that is only the first such step, since it shifts all the others.
func (r Rules) Departures(ctx context.Context, mode Trajectory, good, bad []Step) ([]Difference, error) {
	accepting, err := r.Accepting(ctx, good, bad)
	if err != nil {
		return nil, err
	}
	if accepting != nil {
		good = accepting
	}
	if mode != Strict {
		return r.differences(ctx, mode, callsOf(good, 1), callsOf(bad, 1), "call")
	}
	shared := min(len(good), len(bad))
	for i := range shared {
		if found, err := r.differences(ctx, mode, callsOf(good[i:i+1], i+1), callsOf(bad[i:i+1], i+1), "call"); err != nil || len(found) > 0 {
			return found, err
		}
	}
	if len(good) == len(bad) {
		return nil, nil
	}
	d := Difference{Miss: scorers.Miss{Path: "steps", Golden: fmt.Sprint(len(good)), Candidate: fmt.Sprint(len(bad)), Reason: "the runs differ in length"}}
	if len(good) > shared {
		d.Good = shared + 1
	} else {
		d.Bad = shared + 1
	}
	return []Difference{d}, nil
}

func callsOf(steps []Step, first int) (calls []Call) {
	for i, s := range steps {
		for _, call := range s.Output.Calls {
			calls = append(calls, Call{first + i, call})
		}
	}
	return calls
}
