package harness

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/lists"
)

// A checkRun is a check while it draws and judges its samples.
type checkRun struct {
	*check
	trial  *trial
	report gate.Report[reply]
	// followUps settles the gate's regressed steps, and unswept counts those of them that a
	// second sweep left out.
	followUps map[int]followUp
	unswept   int
	// limits are the policy's, with what this run measured.
	limits limits
}

// run draws all of the check's samples, and judges every step.
func (c *check) run(ctx context.Context, s *sampler) *result.Result {
	r := &checkRun{check: c, trial: newTrial(c.plan, s, c.options), limits: c.policy.limits}
	g := c.tune(r.trial.gate(ctx))
	if s.repeats() {
		g.Workers = 2 // one pair at a time, so that the sweep draws none past its end
	}
	var tokens meter
	if r.limits.Growth != nil {
		g.Draw = tokens.metering(g.Draw)
	}
	r.report = c.runGate(g)
	first := r.report.Sweep
	r.followUp(ctx)
	for _, n := range c.policy.quarantined {
		g.Changed[n] = false
	}
	r.sweepWithout(ctx, g, resweepStage, func(n int, f *gate.Finding[reply]) bool {
		return r.harmless(n) && slices.ContainsFunc(f.Novel, func(a gate.Answer[reply]) bool { return a.Missed&g.Swept != 0 })
	})
	r.sweepWithout(ctx, g, restStage, r.countedByShare)
	if r.limits.Growth != nil {
		r.limits.Growth = r.measureGrowth(ctx, &tokens, g.SweepOrder(c.policy.gating), first)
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
	r.plan.project.each(string(followStage), len(confirmed), func(i int) {
		var err error
		all[i], err = r.trial.followUp(ctx, confirmed[i], r.report.Findings[confirmed[i]])
		if err != nil {
			all[i] = followUp{verdict: verdict.On(err), evidence: "it could not be followed: " + err.Error()}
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
	return confirmed && up.verdict != result.Regressed
}

// countedByShare reports whether the allowed share counts a step. That would mean nothing if
// the sweep held the step against the corpus too.
func (r *checkRun) countedByShare(n int, f *gate.Finding[reply]) bool {
	return r.limits.Share != nil &&
		(f.Verdict == gate.Regressed || f.Verdict == gate.Shifted && r.policy.exit(r.plan.asked[n].trace, result.Shifted) != result.ExitPass)
}

// sweepWithout sweeps again without some steps, if the last sweep found harm. That one stopped
// at its proof, so it says little about the other steps.
func (r *checkRun) sweepWithout(ctx context.Context, g gate.Gate[reply], stage gate.Stage, leaveOut func(int, *gate.Finding[reply]) bool) {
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
	g.Draw = func(d gate.Draw) (gate.Answer[reply], error) {
		d.Stage = stage
		return r.trial.draw(ctx, d)
	}
	r.report.Sweep, r.unswept = g.Sweep(), left
}

func (r *checkRun) result(ctx context.Context) *result.Result {
	p, s := r.plan, r.trial.sampler
	res := &result.Result{
		Traces: r.judgeTraces(ctx), Seed: s.journal.Seed, NoControl: r.options.NoControl, Journal: s.path(), Base: p.options.Base.report(),
	}
	var retired string
	res.Models.Baseline, res.Models.Candidate, retired = s.models()
	var changed change.Parts
	for _, t := range p.traces {
		for _, model := range t.models {
			res.Models.Recorded = lists.Including(res.Models.Recorded, model)
		}
		for _, parts := range t.changed {
			changed |= parts
		}
	}
	res.Changed, res.Spent = changed.Names(), p.project.budget.Spent()
	if p.options.Shard.count > 0 {
		r.concludeShard(res)
		res.Summary = shardSummary(res, len(p.asked))
	} else {
		if len(p.asked) > 0 && !res.NoControl {
			res.Corpus = r.policy.corpusTerms(p, r.unswept).judge(r.report)
		}
		r.limits.judge(res)
		res.Summary = summarize(res, len(p.asked))
	}
	res.Notes = r.allNotes(p.project.budget.Unpriced())
	if !s.live() && res.Spent.Reused > 0 {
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
