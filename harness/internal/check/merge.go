package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/approve"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/policy"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/plain"
)

func mergeCorpus(shards []savedShard) *result.CorpusResult {
	first := shards[0].state
	terms := first.Corpus
	terms.Unswept, terms.Quarantined = 0, 0
	var report gate.Report[grade.Reply]
	var sweeps []gate.SweepReport
	var sizes []int
	for _, s := range shards {
		sweeps, sizes = append(sweeps, s.state.sweep()), append(sizes, s.state.Swept)
		report.Guarded.Samples += s.state.Guarded.Samples
		report.Guarded.Misses += s.state.Guarded.Misses
		report.GuardErr = cmp.Or(report.GuardErr, s.state.GuardErr.restore())
		terms.Unswept += s.state.Corpus.Unswept
		terms.Quarantined += s.state.Corpus.Quarantined
	}
	report.Sweep = gate.MergeSweeps(gate.Settings{FalseAlarm: first.SweepAlarm, ThinHarm: terms.ThinHarm}, sweeps, sizes)
	return terms.Judge(report)
}

// absorb adds a shard's traces, accounts and notes.
func absorb(r, s *result.Result) {
	for _, t := range s.Traces {
		for i, step := range t.Steps {
			if step.Waived == leftToMerge {
				t.Steps[i].Waived, t.Steps[i].Exit = "", result.ExitRegressed
			}
		}
		verdict.Conclude(&t)
		r.Traces = append(r.Traces, t)
	}
	r.Approvals = append(r.Approvals, s.Approvals...)
	r.Changed, r.Notes = lists.Union(r.Changed, s.Changed), lists.Union(r.Notes, s.Notes)
	r.Models = result.Models{
		Recorded: lists.Union(r.Models.Recorded, s.Models.Recorded), Baseline: lists.Union(r.Models.Baseline, s.Models.Baseline),
		Candidate: lists.Union(r.Models.Candidate, s.Models.Candidate),
	}
	addSpent(&r.Spent, s.Spent)
	if s.Explanation == nil {
		return
	}
	e := cmp.Or(r.Explanation, &result.Explanation{Since: s.Explanation.Since})
	for _, hunk := range s.Explanation.Hunks {
		if !slices.ContainsFunc(e.Hunks, func(h result.Hunk) bool {
			return h.File == hunk.File && h.Removed == hunk.Removed && h.Added == hunk.Added
		}) {
			e.Hunks = append(e.Hunks, hunk)
		}
	}
	e.Steps, e.Notes = append(e.Steps, s.Explanation.Steps...), lists.Union(e.Notes, s.Explanation.Notes)
	addSpent(&e.Spent, s.Explanation.Spent)
	r.Explanation = e
}

// addSpent keeps the longest time, since shards run side by side.
func addSpent(s *result.Spent, other result.Spent) {
	s.Calls += other.Calls
	s.Retries += other.Retries
	s.Reused += other.Reused
	s.InputTokens += other.InputTokens
	s.OutputTokens += other.OutputTokens
	s.Cost, s.Seconds = budget.Rounded(s.Cost+other.Cost), max(s.Seconds, other.Seconds)
}

// Merge is harness.Merge.
func Merge(paths []string) (*result.Result, error) {
	shards, err := readShards(paths)
	if err != nil {
		return nil, err
	}
	first := shards[0]
	r := &result.Result{Base: first.Base, Changed: []string{}, NoControl: first.NoControl, Seed: first.Seed}
	var asked int
	var all policy.Limits
	for _, s := range shards {
		absorb(r, &s.Result)
		all.Absorb(s.state.Limits)
		asked += s.state.Asked
	}
	slices.SortFunc(r.Traces, func(a, b result.TraceResult) int { return cmp.Compare(a.ID, b.ID) })
	r.Approvals = approve.Group(r.Approvals, first.state.Config)
	for _, approval := range r.Approvals {
		slices.Sort(approval.Steps)
	}
	if asked > 0 && !r.NoControl {
		r.Corpus = mergeCorpus(shards)
	}
	all.Judge(r)
	r.Summary = summarize(r, asked)
	r.Notes = append(r.Notes, fmt.Sprintf("Merged from %s.", plain.Count(len(shards), "shard")))
	return r, nil
}
