package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/translate"
	"github.com/goldtape/goldtape/internal/wire"
)

// offerApprovals fills in the result's Approvals, and saves all that Approve will need.
// A failure here changes no verdict.
func (c *check) offerApprovals(r *Result) {
	offers, err := c.offers(r)
	if err == nil {
		err = c.saveOffers(offers)
	}
	if err != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("Nothing can be approved from this run: %v.", err))
		return
	}
	r.Approvals = approvalsOf(offers.Traces, c.options.Config)
}

func (c *check) saveOffers(offers journal.Offers) error {
	folder, samples := journal.FolderOf(c.config.Dir), c.sampler.journal
	if c.options.Samples == "" {
		if err := samples.Offer(offers); err != nil || !samples.Exists() {
			return err
		}
		if samples.Path == folder.Latest() {
			return folder.Forget()
		}
	}
	return folder.Remember(offers)
}

// approvable reports whether a step was shown to answer otherwise than its golden.
func approvable(s StepResult) bool {
	if s.Finding == nil || s.Finding.Sample == nil {
		return false
	}
	switch s.Verdict {
	case Regressed, Shifted, Changed:
		return true
	case Drift:
		return s.Exit != ExitPass || s.Waived != ""
	}
	return s.Verdict == Inconclusive && s.Finding.Followed != nil
}

// A stepKey is a trace's id and a step's number.
type stepKey struct {
	trace string
	step  int
}

func (c *check) offers(r *Result) (offers journal.Offers, _ error) {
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
func (c *check) offerAnswer(s step, result StepResult, samples []savedSample) (*journal.Answer, error) {
	ctx, side := context.Background(), gate.Side(result.Finding.SampleSide)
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
		if aspects, err := c.missed(ctx, s, got); err == nil && missesIn(aspects, result.Finding.Aspect) {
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
	if response.Messages, err = inAPI(s.golden.Request.API, request, response.Messages); err != nil {
		return nil, err
	}
	if api := s.golden.Request.API; api != request.API {
		response.Finish = s.golden.Response.Finish
	}
	if names := c.recordedNames(s); side == gate.Candidate && len(names) > 0 {
		response.Messages = renamedIn(s.golden.Request.API, response.Messages, names)
	}
	answer := &journal.Answer{
		Verdict: string(result.Verdict), Difference: differenceOf(misses), Response: response,
		Detour: result.Verdict != Regressed && result.Finding.Followed != nil,
	}
	for k, call := range s.golden.Request.API.Output(response.Messages).Calls {
		if c.comparer.IsWrite(got.Calls[k].Name) {
			answer.Writes = including(answer.Writes, call.Name)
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

// recordedNames maps the new names of a step's renamed tools back to the golden's own.
func (c *check) recordedNames(s step) map[string]string {
	names, renames := map[string]string{}, c.config.Renames()
	for _, tool := range s.golden.Request.Functions() {
		if now, renamed := renames[tool.Name]; renamed {
			names[now] = tool.Name
		}
	}
	return names
}

func renamedIn(api wire.API, messages []jsontext.Value, names map[string]string) []jsontext.Value {
	messages = slices.Clone(messages)
	for i, message := range messages {
		messages[i] = api.RenameTools(message, names)
	}
	return messages
}

// inAPI returns the answer to a request as another API would have written it.
func inAPI(api wire.API, request corpus.Request, answer []jsontext.Value) ([]jsontext.Value, error) {
	if api == request.API {
		return answer, nil
	}
	want := request.API.Output(answer)
	results := make([]corpus.ToolResult, len(want.Calls))
	for k, call := range want.Calls {
		results[k] = corpus.ToolResult{CallID: call.ID, Name: call.Name, Content: "ok"}
	}
	// Only whole conversations can be translated. The answer is the last that the model says in one.
	translated, _, err := translate.Request(continued(request, corpus.Response{Messages: answer}, results), api)
	var messages []jsontext.Value
	for _, message := range slices.Backward(translated.Messages) {
		if api.Read(message).Role == wire.RoleAssistant {
			messages = slices.Insert(messages, 0, message)
		} else if messages != nil {
			break
		}
	}
	if got := api.Output(messages); err != nil || messages == nil || got.Text != want.Text || !sameCalls(got.Calls, want.Calls) {
		return nil, fmt.Errorf("its answer in %s cannot be written in %s; record the trace again", request.API, api)
	}
	return messages, nil
}

func sameCall(a, b corpus.ToolCall) bool {
	return a.Name == b.Name && (a.Arguments == b.Arguments || jsonx.Equal(jsontext.Value(a.Arguments), jsontext.Value(b.Arguments)))
}

func sameCalls(a, b []corpus.ToolCall) bool { return slices.EqualFunc(a, b, sameCall) }
