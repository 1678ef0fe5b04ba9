package harness

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
)

const (
	// shardFormat is the version of shardState.
	shardFormat = 1
	// maxShards is four times the jobs that GitHub allows a matrix.
	maxShards = 1024
	// leftToMerge waives, in a shard, what the allowed share may yet excuse.
	leftToMerge = "left to merge, which applies gate.max_regressed_share"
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
	Pairs    string       `json:"pairs"`
	SweepErr *savedError  `json:"sweep_error,omitzero"`
	Guarded  result.Tally `json:"guarded"`
	GuardErr *savedError  `json:"guard_error,omitzero"`
	Corpus   corpusTerms  `json:"corpus"`
	Limits   limits       `json:"limits"`
}

type savedError struct {
	Reason    string `json:"reason"`
	Shortfall bool   `json:"shortfall,omitzero"`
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
	case e.Shortfall:
		return verdict.InconclusiveError(e.Reason)
	}
	return errors.New(e.Reason)
}

// A part is one of count shards, or, if zero, the whole run.
type part struct{ index, count int }

func parsePart(text string) (p part, _ error) {
	if text == "" {
		return p, nil
	}
	index, count, _ := strings.Cut(strings.TrimSpace(text), "/")
	p.index, _ = strconv.Atoi(index)
	p.count, _ = strconv.Atoi(count)
	if p.index < 1 || p.index > p.count || p.count > maxShards {
		return p, fmt.Errorf("--shard %s is not I/N with I from 1 to N, and N at most %d; the first of four is 1/4", text, maxShards)
	}
	return p, nil
}

// has deals the corpus's files out in turn, so that shards are of one size.
func (p part) has(file int) bool { return p.count == 0 || file%p.count == p.index-1 }

// concludeShard gives a shard the verdict of its own steps, and keeps the rest for Merge.
func (c *check) concludeShard(r *result.Result, report gate.Report[reply]) {
	state := shardState{
		Format: shardFormat, Config: c.options.Config, Asked: len(c.asked), SweepAlarm: c.gateAlarm(),
		SweepErr: saveError(report.Sweep.Err), Guarded: result.Tally(report.Guarded), GuardErr: saveError(report.GuardErr),
		Corpus: c.corpusTerms(), Limits: c.limits,
	}
	for _, n := range c.gating {
		if ref := c.asked[n]; ref.trace.changed[ref.index] != 0 {
			state.Swept++
		}
	}
	var digits []byte
	for _, pair := range report.Sweep.Pairs {
		if c.speaksForItself(pair.Step, report.Findings[pair.Step]) {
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
		share.waive(r.Traces, leftToMerge)
	}
	limits{}.judge(r)
	r.Shard = &result.Shard{Index: c.part.index, Count: c.part.count, Run: c.runID, State: jsonx.Marshal(state)}
}

// speaksForItself picks the steps that a whole run leaves out when it sweeps again. Merge
// cannot draw, so a shard leaves them out at once.
func (c *check) speaksForItself(n int, f *gate.Finding[reply]) bool {
	if f == nil {
		return false
	}
	sequel, followed := c.sequels[n]
	return followed && sequel.verdict != result.Regressed || c.limits.Share != nil && c.failsAlone(n, f)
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
