package check

import (
	"errors"
	"fmt"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/policy"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// shardState is all that the verdicts on a whole run need of one shard.
type shardState struct {
	Format int `json:"format"`
	// Config is the --config flag, for the commands that approve.
	Config string `json:"config,omitzero"`
	Asked  int    `json:"asked"`
	// Swept counts the steps that the sweep could draw, and SweepAlarm is the bound on false
	// alarms that it was given.
	Swept      int     `json:"swept"`
	SweepAlarm float64 `json:"sweep_alarm"`
	// Pairs has a digit for each of the sweep's: 1 if the candidate missed, plus 2 if the baseline did.
	Pairs    string             `json:"pairs"`
	SweepErr *savedError        `json:"sweep_error,omitzero"`
	Guarded  result.Tally       `json:"guarded"`
	GuardErr *savedError        `json:"guard_error,omitzero"`
	Corpus   policy.CorpusTerms `json:"corpus"`
	Limits   policy.Limits      `json:"limits"`
}

type savedError struct {
	Reason       string `json:"reason"`
	Inconclusive bool   `json:"shortfall,omitzero"`
}

func saveError(err error) *savedError {
	if err == nil {
		return nil
	}
	return &savedError{err.Error(), verdict.On(err) == result.Inconclusive}
}

func (e *savedError) restore() error {
	switch {
	case e == nil:
		return nil
	case e.Inconclusive:
		return verdict.InconclusiveError(e.Reason)
	}
	return errors.New(e.Reason)
}

// concludeShard gives a shard the verdict of its own steps, and keeps the rest for Merge.
func (c *checkRun) concludeShard(r *result.Result) {
	report, shard := c.report, c.Plan.Options.Shard
	state := shardState{
		Format: shardFormat, Config: c.options.Config, Asked: len(c.Plan.Asked), SweepAlarm: c.policy.GateAlarm(),
		SweepErr: saveError(report.Sweep.Err), Guarded: result.Tally(report.Guarded), GuardErr: saveError(report.GuardErr),
		Corpus: c.policy.CorpusTerms(c.Plan, c.unswept), Limits: c.limits,
	}
	for _, n := range c.policy.Gating {
		if c.Plan.Asked[n].Changed() != 0 {
			state.Swept++
		}
	}
	var digits []byte
	for _, pair := range report.Sweep.Pairs {
		// Merge cannot sweep again, so a shard leaves out at once the steps that a second sweep would.
		if f := report.Findings[pair.Step]; f != nil && (c.harmless(pair.Step) || c.countedByShare(pair.Step, f)) {
			state.Swept--
			state.Corpus.Unswept++
			continue
		}
		digit := byte('0')
		if pair.Candidate {
			digit++
		}
		if pair.Baseline {
			digit += 2
		}
		digits = append(digits, digit)
	}
	state.Pairs = string(digits)
	if share := c.limits.Share; share != nil {
		share.Waive(r.Traces, leftToMerge)
	}
	policy.Limits{}.Judge(r)
	r.Shard = &result.Shard{Index: shard.Index, Count: shard.Count, Run: c.runID, State: jsonx.Marshal(state)}
}

func (s shardState) sweep() gate.SweepReport {
	report := gate.SweepReport{Err: s.SweepErr.restore()}
	for _, digit := range s.Pairs {
		report.Pairs = append(report.Pairs, gate.Pair{Candidate: (digit-'0')&1 != 0, Baseline: (digit-'0')&2 != 0})
	}
	return report
}

func shardSummary(r *result.Result, asked int) string {
	summary := "It has no trace."
	if len(r.Traces) > 0 {
		summary = summarize(r, asked)
	}
	return fmt.Sprintf("Shard %d of %d: %s Only `goldtape merge` gives the run's verdict.", r.Shard.Index, r.Shard.Count, summary)
}

const (
	// shardFormat is the version of shardState.
	shardFormat = 1
	// leftToMerge waives, in a shard, what the allowed share may yet excuse.
	leftToMerge = "left to merge, which applies gate.max_regressed_share"
)
