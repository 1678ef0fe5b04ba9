package harness

import (
	"context"
	"errors"
	"fmt"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/branch"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/harness/internal/tape"
)

// Forked is the result of a Fork.
type Forked struct {
	// Name is the what-if's, in a sweep.
	Name   string
	Parent *corpus.Trace
	// At is the first live step.
	At   int
	Runs []ForkRun
	// Outcomes lists what the finished runs came to, the commonest first.
	Outcomes []ForkOutcome
	// Ruled means that expect rules apply to the trace, and ParentBroken lists those that
	// the parent breaks.
	Ruled        bool
	ParentBroken []Breach
	Notes        []string
	// Spent has no Retries or Seconds.
	Spent Spent
	// Exit is 0 if every run finished, 2 if any failed, and otherwise 3.
	Exit int
}

// An Ending says how a run ended.
type Ending string

// The endings.
const (
	RunFinished Ending = "finished"
	RunOffTape  Ending = "off tape"
	RunCapped   Ending = "step cap"
	// RunStopped is out of budget, or interrupted.
	RunStopped Ending = "stopped"
	RunFailed  Ending = "error"
)

// A ForkRun is one sample of a fork.
type ForkRun struct {
	// Trace is the branch. It is Saved unless NoSave was set or it has no live step.
	Trace *corpus.Trace
	Saved bool
	// Agent means that the real program ran.
	Agent bool
	Ended Ending
	// Why is empty for a finished run, and Off is set for one that left the tape.
	Why string
	Off *Untaped
	// SameOutcome, Differences and Broken are set only if the run finished. The first two
	// are against the parent, as far as the run stands for it.
	SameOutcome bool
	Differences []Miss
	Broken      []Breach
	Calls       CallSources
}

// CallSources counts the calls from the cut on, by where their results came from.
type CallSources struct {
	Tape, Override, Live, OffTape int
	// Inexact is how many of Tape were matched under an argument rule.
	Inexact int
}

// A Breach is the first place where a run breaks one expect rule.
type Breach struct {
	// Rule counts from 0 among those that are for the trace.
	Rule   int    `json:"rule"`
	Step   int    `json:"step"`
	Reason string `json:"reason"`
}

// A ForkOutcome is what some runs came to.
type ForkOutcome struct {
	// Runs indexes Forked.Runs.
	Runs        []int
	SameOutcome bool
	// Answer holds the successful writes and the last words of the first of them.
	Answer

	outcome outcome.Outcome
}

// A ForkTally counts a fork's runs.
type ForkTally struct {
	Finished, SameOutcome, KeptRules int
	Calls                            CallSources
}

// Tally adds up the runs.
func (f *Forked) Tally() (t ForkTally) {
	for _, run := range f.Runs {
		c, sum := run.Calls, t.Calls
		t.Calls = CallSources{sum.Tape + c.Tape, sum.Override + c.Override, sum.Live + c.Live, sum.OffTape + c.OffTape, sum.Inexact + c.Inexact}
		if run.Ended != RunFinished {
			continue
		}
		t.Finished++
		if run.SameOutcome {
			t.SameOutcome++
		}
		if len(run.Broken) == 0 {
			t.KeptRules++
		}
	}
	return t
}

// end says how a run ended, and folds that into the exit status.
func (f *forker) end(run *ForkRun, err error) {
	if run.Ended = RunFinished; err == nil {
		return
	}
	run.Why = f.redactor.Text(err.Error())
	_, short := errors.AsType[shortfall](err)
	switch off, left := errors.AsType[*tape.Off](err); {
	case left:
		run.Ended, run.Off, run.Why = RunOffTape, new(Untaped(*off)), fmt.Sprintf("the tape has no result for %s %s", off.Name, off.Arguments)
	case errors.Is(err, branch.ErrStepCap):
		run.Ended = RunCapped
	case short:
		run.Ended = RunStopped
	case errors.Is(err, context.Canceled):
		run.Ended, run.Why = RunStopped, "the fork was interrupted"
	default:
		run.Ended, f.result.Exit = RunFailed, ExitError
	}
	if f.result.Exit == ExitPass {
		f.result.Exit = ExitInconclusive
	}
}

// judge adds a run to the result.
func (f *forker) judge(ctx context.Context, made *branch.Run, withAgent bool) {
	run := ForkRun{Trace: made.Trace, Agent: withAgent, Calls: CallSources{
		made.Sources[play.Tape], made.Sources[play.Override], made.Sources[play.Live], made.Sources[play.OffTape], made.Inexact,
	}}
	err := made.Err
	if err == nil {
		err = f.compare(ctx, &run, made)
	}
	f.end(&run, err)
	f.result.Runs = append(f.result.Runs, run)
}

func (f *forker) compare(ctx context.Context, run *ForkRun, made *branch.Run) error {
	came := f.runs.ofTrace(made.Trace)
	harm, err := f.runs.harm(ctx, f.runs.ofTrace(made.Counterpart), came)
	if err != nil {
		return err
	}
	for _, d := range harm {
		run.Differences = append(run.Differences, missOfRun(d.Miss, "the fork"))
	}
	run.SameOutcome, run.Broken = len(harm) == 0, f.breaches(made.Trace)
	for i, known := range f.result.Outcomes {
		if known.SameOutcome != run.SameOutcome {
			continue
		}
		if !run.SameOutcome {
			if harm, err = f.runs.harm(ctx, known.outcome, came); err != nil {
				return err
			}
		}
		if len(harm) == 0 {
			f.result.Outcomes[i].Runs = append(known.Runs, len(f.result.Runs))
			return nil
		}
	}
	f.result.Outcomes = append(f.result.Outcomes, ForkOutcome{[]int{len(f.result.Runs)}, run.SameOutcome, AnswerOf(answerOfOutcome(came)), came})
	return nil
}

// breaches holds a trace to the rules of the golden that it descends from.
func (f *forker) breaches(t *corpus.Trace) (all []Breach) {
	asGolden := *t
	asGolden.ID = f.branches.Golden
	for _, broken := range f.expect.broken(&asGolden) {
		all = append(all, Breach{broken.rule, broken.step, broken.miss.Reason})
	}
	return all
}
