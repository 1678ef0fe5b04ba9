package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/lists"
)

// approvable reports whether a step was shown to answer otherwise than its golden.
func approvable(s result.StepResult) bool {
	if s.Finding == nil || s.Finding.Sample == nil {
		return false
	}
	switch s.Verdict {
	case result.Regressed, result.Shifted, result.Changed:
		return true
	case result.Drift:
		return s.Exit != result.ExitPass || s.Waived != ""
	}
	return s.Verdict == result.Inconclusive && s.Finding.Followed != nil
}

// A stepKey is a trace's id and a step's number.
type stepKey struct {
	trace string
	step  int
}

func (c *offerer) offers(r *result.Result) (offers journal.Offers, _ error) {
	samples := map[stepKey][]savedSample{}
	for _, t := range r.Traces {
		for _, s := range t.Steps {
			if approvable(s) {
				samples[stepKey{t.ID, s.Step}] = nil
			}
		}
	}
	if len(samples) == 0 || c.plan.options.WholeRuns {
		return journal.Offers{WholeRuns: len(samples) > 0}, nil
	}
	saved, err := c.sampler.journal.Samples(func(k journal.Key) bool { _, ok := samples[stepKey{k.Trace, k.Step}]; return ok })
	if err != nil {
		return offers, err
	}
	// The file's order is that in which the calls ended.
	for _, k := range slices.SortedFunc(maps.Keys(saved), func(a, b journal.Key) int { return cmp.Or(cmp.Compare(a.Stage, b.Stage), a.N-b.N) }) {
		samples[stepKey{k.Trace, k.Step}] = append(samples[stepKey{k.Trace, k.Step}], savedSample{k, saved[k]})
	}
	for _, judged := range r.Traces {
		if !slices.ContainsFunc(judged.Steps, approvable) {
			continue
		}
		loaded, err := c.plan.load(c.plan.trace(judged.ID))
		if err != nil {
			return offers, err
		}
		offer, some := c.offerRequests(loaded, judged), false
		for i, s := range judged.Steps {
			// At a known failure only the rules judge, so no golden would help.
			at := step{loadedTrace: loaded, index: i}
			if !approvable(s) || at.failing() {
				continue
			}
			offer.Steps[i].Answer, err = c.offerAnswer(at, s, samples[stepKey{judged.ID, s.Step}])
			if err != nil {
				c.notes = append(c.notes, fmt.Sprintf("%s cannot be approved: %v.", stepName(judged.ID, i), err))
			}
			some = some || err == nil
		}
		if some {
			offers.Traces = append(offers.Traces, offer)
		}
	}
	return offers, nil
}

type savedSample struct {
	journal.Key
	response corpus.Response
}

// offerAnswer picks the typical one of a step's samples that missed.
func (c *offerer) offerAnswer(s step, res result.StepResult, samples []savedSample) (*journal.Answer, error) {
	ctx, side := context.Background(), gate.Side(res.Finding.SampleSide)
	request := s.request(side)
	digest := requestDigest(c.plan.project.config, side, request)
	var missed []corpus.Response
	var outputs []corpus.Output
	for _, sample := range samples {
		if sample.Side != string(side) || sample.Request != digest || strings.HasPrefix(sample.Stage, string(followStage)) {
			continue
		}
		// The gate has scored these, so a judge has its answers at hand. One that it cannot score is no miss.
		got := c.plan.grader.read(s, side, sample.response)
		if aspects, err := c.plan.grader.missed(ctx, s, got); err == nil && missesIn(aspects, res.Finding.Aspect) {
			missed, outputs = append(missed, sample.response), append(outputs, got.Output)
		}
	}
	if missed == nil {
		return nil, errors.New("the journal lacks its samples")
	}
	response := missed[typical(outputs)]
	got := c.plan.grader.read(s, side, response)
	misses, err := c.plan.grader.misses(ctx, s, c.plan.grader.goldenOutput(s), got)
	if err != nil {
		return nil, err
	}
	if response, err = c.asGolden(s, side, response); err != nil {
		return nil, err
	}
	answer := &journal.Answer{
		Verdict: string(res.Verdict), Difference: differenceOf(misses), Response: response,
		Detour: res.Verdict != result.Regressed && res.Finding.Followed != nil,
	}
	for k, call := range s.golden().Request.API.Output(response.Messages).Calls {
		if c.plan.grader.comparer.IsWrite(got.Calls[k].Name) {
			answer.Writes = lists.Including(answer.Writes, call.Name)
		}
	}
	for _, fault := range got.invalid {
		answer.Faults = append(answer.Faults, fault.Path+": "+fault.Reason)
	}
	return answer, nil
}

// An offerer picks, from a finished check's samples, the answers that could become goldens.
type offerer struct {
	plan    *plan
	sampler *sampler
	notes   []string
}

// offerApprovals saves all that Approve will need, once the sampler is closed, and returns what
// can be approved. A failure here changes no verdict. configFile is the --config flag, or "".
func offerApprovals(p *plan, s *sampler, r *result.Result, configFile string) (_ []result.Approval, notes []string) {
	c := &offerer{plan: p, sampler: s}
	offers, err := c.offers(r)
	if err == nil {
		err = c.save(offers)
	}
	if err != nil {
		return nil, append(c.notes, fmt.Sprintf("Nothing can be approved from this run: %v.", err))
	}
	if len(offers.Traces) > 0 && r.Base != nil && r.Base.Trusted {
		c.notes = append(c.notes, "With --trust-base an approval counts only once it is merged: approve with --also, and merge those goldens first.")
	}
	return approvalsOf(offers.Traces, configFile), c.notes
}

func (c *offerer) save(offers journal.Offers) error {
	folder, samples := c.plan.project.folder(), c.sampler.journal
	if c.sampler.live() {
		if err := samples.Offer(offers); err != nil {
			return err
		}
		if samples.Path == folder.Latest() {
			return folder.Forget()
		}
	}
	return folder.Remember(offers)
}
