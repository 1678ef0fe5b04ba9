package harness

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lists"
)

// A check is one run of the gate.
type check struct {
	*plan
	config  *config.Config
	sampler *sampler
	notes   []string
	// sequels settles the gate's regressed steps, and unswept counts those of them that a
	// second sweep left out.
	sequels map[int]sequel
	unswept int

	// quarantine holds the entries in force. They divide the gate's steps in two.
	quarantine          []config.Quarantine
	gating, quarantined []int
	limits              limits
	// reuse is nil unless the samples are kept for later runs.
	reuse *reuse
	// runID is a shard's name for the run that it is part of.
	runID    string
	unpriced []string
}

// Check replays the corpus against the candidate and judges every step. No tool runs.
//
// An error means that the run could not start; it is a *corpus.TamperError if a golden
// was edited. Once calls have begun there is always a Result, in which a failing
// provider shows as Error and a cancelled ctx as Inconclusive.
func Check(ctx context.Context, o CheckOptions) (*result.Result, error) {
	started := time.Now()
	cfg, err := o.loadWithBase(ctx)
	if err != nil {
		return nil, err
	}
	defer o.base.close()
	c, err := planCheck(ctx, cfg, o)
	if err != nil {
		return nil, err
	}
	folder := journal.FolderOf(cfg.Dir)
	if c.sampler.journal, err = c.openReused(folder); err != nil {
		return nil, err
	}
	report := c.run(ctx)
	c.closeJournal(folder)
	c.keepForReuse()
	res := c.result(context.WithoutCancel(ctx), report)
	res.Base = o.base.report()
	offers := c.offerApprovals(res)
	res.Spent.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	if o.Explain != "" && res.Exit == result.ExitRegressed {
		res.Explanation = explain(ctx, o, c.budget, res)
		if err := c.keepExplained(offers); err != nil {
			res.Notes = append(res.Notes, fmt.Sprintf("The journal may be incomplete: %v.", err))
		}
	}
	return res, nil
}

// planCheck does all that comes before a call. Its sampler has no journal yet.
func planCheck(ctx context.Context, cfg *config.Config, o CheckOptions) (c *check, err error) {
	o.WholeRuns = o.WholeRuns || cfg.Gate.Preset == config.Migration
	c = &check{config: cfg}
	if c.plan, err = newPlan(ctx, cfg, o); err != nil {
		return nil, err
	}
	c.sampler = newSampler(cfg, nil, c.redactor, c.budget, o)
	o.base.redirect(c.sampler)
	if o.WholeRuns {
		if err := c.askWholeRuns(); err != nil {
			return nil, err
		}
	}
	c.readQuarantine(time.Now())
	if err := c.checkPrices(); err != nil {
		return nil, err
	}
	if c.part.count > 0 {
		if c.runID, err = c.runDigest(ctx); err != nil {
			return nil, fmt.Errorf("--shard cannot tell what this run depends on: %w", err)
		}
	}
	return c, c.readPolicy(ctx)
}

// run draws all of the check's samples.
func (c *check) run(ctx context.Context) gate.Report[reply] {
	g := c.gate(ctx)
	if c.reuse != nil && c.reuse.finished {
		g.Workers = 2 // one pair at a time, so that the sweep draws none past its end
	}
	c.meterTokens(&g)
	report := c.runGate(&g)
	first := report.Sweep
	if c.whole != nil {
		c.settleRuns(report.Findings)
	} else {
		c.follow(ctx, g, &report)
	}
	c.sweepRest(ctx, g, &report)
	c.measureGrowth(ctx, g, first)
	return report
}

func (c *check) openJournal(folder journal.Folder) (*journal.Journal, error) {
	o := c.options
	saved := o.Samples
	if o.Resume {
		saved = cmp.Or(o.Journal, folder.Latest())
		if info, err := os.Stat(saved); os.IsNotExist(err) || err == nil && info.Size() == 0 {
			saved = ""
			c.notes = append(c.notes, "There was no run to resume, so this one started afresh.")
		}
	}
	if saved == "" {
		return journal.New(cmp.Or(o.Journal, folder.NewPath()), cmp.Or(o.Seed, 1+rand.Uint64N(1<<32)))
	}
	j, err := journal.Read(saved)
	if err == nil && o.Seed != 0 && o.Seed != j.Seed {
		return nil, fmt.Errorf("%s was drawn with the seed %d; leave out --seed", saved, j.Seed)
	}
	return j, err
}

func (c *check) closeJournal(folder journal.Folder) {
	if err := c.sampler.journal.Close(); err != nil {
		c.note("The journal may be incomplete: %v.", err)
	}
	if c.options.Samples == "" {
		folder.Tidy()
	}
}

// note says a thing once.
func (c *check) note(format string, args ...any) {
	c.notes = lists.Union(c.notes, []string{fmt.Sprintf(format, args...)})
}
