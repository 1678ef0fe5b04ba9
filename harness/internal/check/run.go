package check

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/policy"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/lists"
)

// A checkRun is a check while it draws and judges its samples.
type checkRun struct {
	*Check
	trial  *Trial
	report gate.Report[grade.Reply]
	// followUps settles the gate's regressed steps, and unswept counts those of them that a
	// second sweep left out.
	followUps map[int]followUp
	unswept   int
	// limits are the policy's, with what this run measured.
	limits policy.Limits
}

// Run draws all of the check's samples, and judges every step.
func (c *Check) Run(ctx context.Context, s *sample.Sampler) *result.Result {
	r := &checkRun{Check: c, trial: newTrial(c.Plan, s, c.options), limits: c.policy.Limits}
	g := c.tune(r.trial.Gate(ctx))
	if s.Repeats() {
		g.Workers = 2 // one pair at a time, so that the sweep draws none past its end
	}
	var tokens meter
	if r.limits.Growth != nil {
		g.Draw = tokens.metering(g.Draw)
	}
	r.report = c.runGate(g)
	first := r.report.Sweep
	r.followUp(ctx)
	for _, n := range c.policy.Quarantined {
		g.Changed[n] = false
	}
	r.sweepWithout(ctx, g, resweepStage, func(n int, f *gate.Finding[grade.Reply]) bool {
		return r.harmless(n) && slices.ContainsFunc(f.Novel, func(a gate.Answer[grade.Reply]) bool { return a.Missed&g.Swept != 0 })
	})
	r.sweepWithout(ctx, g, restStage, r.countedByShare)
	if r.limits.Growth != nil {
		r.limits.Growth = r.measureGrowth(ctx, &tokens, g.SweepOrder(c.policy.Gating), first)
	}
	return r.result(context.WithoutCancel(ctx))
}

// followUp settles each confirmed difference.
func (r *checkRun) followUp(ctx context.Context) {
	var confirmed []int
	for _, n := range slices.Sorted(maps.Keys(r.report.Findings)) {
		if r.report.Findings[n].Verdict == gate.Regressed {
			confirmed = append(confirmed, n)
		}
	}
	all := make([]followUp, len(confirmed))
	r.Plan.Project.Each(string(sample.FollowStage), len(confirmed), func(i int) {
		var err error
		all[i], err = r.trial.FollowUp(ctx, confirmed[i], r.report.Findings[confirmed[i]])
		if err != nil {
			all[i] = followUp{Verdict: verdict.On(err), evidence: "it could not be followed: " + err.Error()}
		}
	})
	r.followUps = map[int]followUp{}
	for i, n := range confirmed {
		r.followUps[n] = all[i]
	}
}

// harmless reports whether a step's confirmed difference was not shown to be harm.
func (r *checkRun) harmless(n int) bool {
	up, confirmed := r.followUps[n]
	return confirmed && up.Verdict != result.Regressed
}

// countedByShare reports whether the allowed share counts a step. That would mean nothing if
// the sweep held the step against the corpus too.
func (r *checkRun) countedByShare(n int, f *gate.Finding[grade.Reply]) bool {
	return r.limits.Share != nil &&
		(f.Verdict == gate.Regressed || f.Verdict == gate.Shifted && r.policy.Exit(r.Plan.Asked[n].Trace, result.Shifted) != result.ExitPass)
}

// sweepWithout sweeps again without some steps, if the last sweep found harm. That one stopped
// at its proof, so it says little about the other steps.
func (r *checkRun) sweepWithout(ctx context.Context, g gate.Gate[grade.Reply], stage gate.Stage, leaveOut func(int, *gate.Finding[grade.Reply]) bool) {
	g.Changed = slices.Clone(g.Changed)
	left := 0
	for n, f := range r.report.Findings {
		if g.Changed[n] && leaveOut(n, f) {
			g.Changed[n] = false
			left++
		}
	}
	if left == 0 || !r.report.Sweep.Proven {
		return
	}
	g.Draw = func(d gate.Draw) (gate.Answer[grade.Reply], error) {
		d.Stage = stage
		return r.trial.Draw(ctx, d)
	}
	r.report.Sweep, r.unswept = g.Sweep(), left
}

func (r *checkRun) result(ctx context.Context) *result.Result {
	p, s := r.Plan, r.trial.sampler
	res := &result.Result{
		Traces: r.judgeTraces(ctx), Seed: s.Journal.Seed, NoControl: r.options.NoControl, Journal: s.Path(), Base: p.Options.Base.Report(),
	}
	var retired string
	res.Models.Baseline, res.Models.Candidate, retired = s.Models()
	var changed change.Parts
	for _, t := range p.Traces {
		for _, model := range t.Models {
			res.Models.Recorded = lists.Including(res.Models.Recorded, model)
		}
		for _, parts := range t.Changed {
			changed |= parts
		}
	}
	res.Changed, res.Spent = changed.Names(), p.Project.Budget.Spent()
	if p.Options.Shard.Count > 0 {
		r.concludeShard(res)
		res.Summary = shardSummary(res, len(p.Asked))
	} else {
		if len(p.Asked) > 0 && !res.NoControl {
			res.Corpus = r.policy.CorpusTerms(p, r.unswept).Judge(r.report)
		}
		r.limits.Judge(res)
		res.Summary = summarize(res, len(p.Asked))
	}
	res.Notes = r.allNotes(p.Project.Budget.Unpriced())
	if !s.Live() && res.Spent.Reused > 0 {
		res.Notes = append(res.Notes, "Scored from saved samples; no model was called.")
	}
	if retired != "" && res.Exit == result.ExitError && changed&(change.Model|change.Provider) != 0 {
		res.Summary = fmt.Sprintf("The baseline's model %s is retired or unknown to the provider, so there is no control; pass --no-control to compare the candidate with the goldens alone.", retired)
	}
	return res
}

// The stages of a second sweep. One leaves out the steps whose difference was not shown to be harm,
// and the other those that the allowed share counts. Journals store the names.
const (
	resweepStage gate.Stage = "resweep"
	restStage    gate.Stage = "rest"
)
