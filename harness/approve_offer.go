package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/lists"
)

// offerApprovals fills in the result's Approvals, and saves all that Approve will need.
// A failure here changes no verdict.
func (c *check) offerApprovals(r *result.Result) journal.Offers {
	offers, err := c.offers(r)
	if err == nil {
		err = c.saveOffers(offers)
	}
	if err != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("Nothing can be approved from this run: %v.", err))
		return journal.Offers{}
	}
	if r.Approvals = approvalsOf(offers.Traces, c.options.Config); len(r.Approvals) > 0 && r.Base != nil && r.Base.Trusted {
		r.Notes = append(r.Notes, "With --trust-base an approval counts only once it is merged: approve with --also, and merge those goldens first.")
	}
	return offers
}

func (c *check) saveOffers(offers journal.Offers) error {
	folder, samples := journal.FolderOf(c.config.Dir), c.sampler.journal
	if c.options.Samples == "" {
		if err := samples.Offer(offers); err != nil {
			return err
		}
		if samples.Path == folder.Latest() {
			return folder.Forget()
		}
	}
	return folder.Remember(offers)
}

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

func (c *check) offers(r *result.Result) (offers journal.Offers, _ error) {
	samples := map[stepKey][]savedSample{}
	for _, t := range r.Traces {
		for _, s := range t.Steps {
			if approvable(s) {
				samples[stepKey{t.ID, s.Step}] = nil
			}
		}
	}
	if len(samples) == 0 || c.whole != nil {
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
	for _, result := range r.Traces {
		if !slices.ContainsFunc(result.Steps, approvable) {
			continue
		}
		at, _ := slices.BinarySearchFunc(c.traces, result.ID, func(t *plannedTrace, id string) int { return cmp.Compare(t.id, id) })
		loaded, err := c.traceOf(stepRef{c.traces[at], 0})
		if err != nil {
			return offers, err
		}
		offer, some := c.offerRequests(loaded, result), false
		for i, s := range result.Steps {
			// At a known failure only the rules judge, so no golden would help.
			if !approvable(s) || loaded.step(i).failing {
				continue
			}
			if offer.Steps[i].Answer, err = c.offerAnswer(loaded.step(i), s, samples[stepKey{result.ID, s.Step}]); err != nil {
				r.Notes = append(r.Notes, fmt.Sprintf("%s cannot be approved: %v.", stepName(result.ID, i), err))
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
func (c *check) offerAnswer(s step, res result.StepResult, samples []savedSample) (*journal.Answer, error) {
	ctx, side := context.Background(), gate.Side(res.Finding.SampleSide)
	request := s.request(side)
	digest := c.sampler.digest(side, request)
	var missed []corpus.Response
	var outputs []corpus.Output
	for _, sample := range samples {
		if sample.Side != string(side) || sample.Request != digest || sample.Stage == string(followStage) {
			continue
		}
		// The gate has scored these, so a judge has its answers at hand. One that it cannot score is no miss.
		got := c.read(s, side, sample.response)
		if aspects, err := c.missed(ctx, s, got); err == nil && missesIn(aspects, res.Finding.Aspect) {
			missed, outputs = append(missed, sample.response), append(outputs, got.Output)
		}
	}
	if missed == nil {
		return nil, errors.New("the journal lacks its samples")
	}
	response := missed[typical(outputs)]
	got := c.read(s, side, response)
	misses, err := c.misses(ctx, s, c.goldenOutput(s), got)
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
	for k, call := range s.golden.Request.API.Output(response.Messages).Calls {
		if c.comparer.IsWrite(got.Calls[k].Name) {
			answer.Writes = lists.Including(answer.Writes, call.Name)
		}
	}
	for _, fault := range got.invalid {
		answer.Faults = append(answer.Faults, fault.Path+": "+fault.Reason)
	}
	return answer, nil
}

// missesIn reports whether a set holds the aspect that a verdict is about.
func missesIn(set gate.Aspects, aspect string) bool {
	for ; set != 0; set &= set - 1 {
		if aspect == "" || string(aspectOf(set&-set)) == aspect {
			return true
		}
	}
	return false
}
