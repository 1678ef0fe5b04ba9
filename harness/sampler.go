package harness

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/prompt"
	"github.com/goldtape/goldtape/internal/provider"
	"github.com/goldtape/goldtape/internal/redact"
	"github.com/goldtape/goldtape/internal/wire"
)

const notSaved verdict.InconclusiveError = "the saved samples lack one that is needed; they may be of another request, or of other thresholds"

// A sampler gets samples from the journal or the provider, and keeps the accounts.
type sampler struct {
	journal  *journal.Journal
	redactor *redact.Redactor
	// clients is nil when only saved samples may be used.
	clients  map[gate.Side]*provider.Client
	placebo  string
	template prompt.Template
	// lined holds the system prompts that got a placebo last.
	lined  [128]atomic.Pointer[linedPrompt]
	budget budget
	// judge is the judge's model.
	judge string
	meter *meter
	// elsewhere is the candidate's provider, where that is part of the change.
	elsewhere string
	// resume is the flags that would go on with this run.
	resume string

	mu     sync.Mutex
	spent  result.Spent
	served map[gate.Side][]string
	// fatal, once set, is the answer to every call.
	fatal error
	// retired is the baseline's model, if the provider no longer has it.
	retired string
	// unpriced lists the models that were called and have no price.
	unpriced []string
	// lacking means that some sample could not be had.
	lacking bool
}

func newSampler(c *config.Config, j *journal.Journal, redactor *redact.Redactor, o CheckOptions) *sampler {
	s := &sampler{
		journal: j, redactor: redactor, placebo: c.Gate.Placebo, template: prompt.Parse(c.Gate.Placebo),
		budget: budget{c.Gate}, judge: c.Judge.Model, served: map[gate.Side][]string{}, resume: "--resume",
	}
	if o.Journal != "" {
		s.resume += " --journal " + o.Journal
	}
	if other := c.Candidate.Provider; other != nil && other.BaseURL != c.Provider.BaseURL {
		s.elsewhere = other.BaseURL
	}
	if o.Samples == "" {
		shared := provider.New(c.Provider, os.Getenv)
		s.clients = map[gate.Side]*provider.Client{gate.Baseline: shared, gate.Candidate: shared}
		if c.Candidate.Provider != nil {
			s.clients[gate.Candidate] = provider.New(*c.Candidate.Provider, os.Getenv)
		}
	}
	return s
}

func (s *sampler) sample(ctx context.Context, ref stepRef, d gate.Draw, request corpus.Request) (corpus.Response, error) {
	response, err := s.savedOrFresh(ctx, ref, d, request)
	if err != nil {
		s.account(func() { s.lacking = true })
	}
	s.meter.add(d, response.Usage)
	return response, err
}

func (s *sampler) savedOrFresh(ctx context.Context, ref stepRef, d gate.Draw, request corpus.Request) (corpus.Response, error) {
	key := journal.Key{
		Trace: ref.trace.id, Step: ref.index + 1, Side: string(d.Side), Stage: string(d.Stage), N: d.N,
		Request: s.digest(d.Side, request),
	}
	if response, ok := s.journal.Get(key); ok {
		s.account(func() {
			s.spent.Reused++
			s.served[d.Side] = lists.Including(s.served[d.Side], response.Model)
		})
		return response, nil
	}
	if err := s.reserve(ctx, request.Model); err != nil {
		return corpus.Response{}, err
	}
	response, err := s.clients[d.Side].Ask(ctx, s.withPlacebo(request, key, d.Alone))
	if err != nil {
		if ctx.Err() != nil {
			return response, s.interrupted()
		}
		if fatal, ok := errors.AsType[*provider.FatalError](err); ok {
			s.stop(fatal, d.Side, request.Model)
		}
		return response, err
	}
	response.Extra = nil // ids and timings, which no verdict needs
	response = s.redactor.Response(response)
	err = s.journal.Add(key, response)
	s.account(func() {
		s.fatal = cmp.Or(s.fatal, err)
		s.bill(&s.spent, request.Model, response.Usage)
		s.served[d.Side] = lists.Including(s.served[d.Side], response.Model)
	})
	return response, err
}

// stop ends the run. A client that serves both sides gives either the other's error, so
// there the error must name the model.
func (s *sampler) stop(fatal *provider.FatalError, side gate.Side, model string) {
	named := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(model) + `\.?($|[^\w.-])`).MatchString(fatal.Cause)
	s.account(func() {
		s.fatal = cmp.Or[error](s.fatal, fatal)
		if fatal.ModelGone && side == gate.Baseline && (named || s.clients[gate.Baseline] != s.clients[gate.Candidate]) {
			s.retired = model
		}
	})
}

func (s *sampler) interrupted() error {
	return verdict.InconclusiveError("the run was interrupted; go on with " + s.resume)
}

func (s *sampler) account(update func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	update()
}

// reserve counts a call against the budget, or says why none may be made.
func (s *sampler) reserve(ctx context.Context, model string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.clients == nil:
		return notSaved
	case s.fatal != nil:
		return s.fatal
	case ctx.Err() != nil:
		return s.interrupted()
	}
	if err := cmp.Or(s.budget.allows(model), s.outOfBudget()); err != nil {
		return err
	}
	s.spent.Calls++
	return nil
}

// outOfBudget returns nil while there is room for another call.
func (s *sampler) outOfBudget() error {
	limit, key := s.budget.reached(s.spent)
	if limit == "" {
		return nil
	}
	return verdict.InconclusiveError(fmt.Sprintf("the budget of %s ran out; go on with %s, or raise %s", limit, s.resume, key))
}

// bill adds a call's tokens and cost. A budget that cannot be kept ends the run.
func (s *sampler) bill(spent *result.Spent, model string, usage wire.Usage) {
	if !s.budget.charge(spent, model, usage) {
		s.unpriced = lists.Including(s.unpriced, model)
	}
	if usage == (wire.Usage{}) && (s.budget.MaxTokens > 0 || s.budget.MaxCost > 0) {
		s.fatal = cmp.Or(s.fatal, errNoUsage)
	}
}

// judged counts a judge's call among the run's.
func (s *sampler) judged(usage wire.Usage) (err error) {
	s.account(func() {
		err = cmp.Or(s.budget.allows(s.judge), s.outOfBudget())
		s.spent.Calls++
		s.bill(&s.spent, s.judge, usage)
	})
	return err
}

// scored passes on a scorer's error, and stops paying for samples that could not be scored.
func (s *sampler) scored(ctx context.Context, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return s.interrupted()
	case err != nil && stopsRun(err):
		s.account(func() { s.fatal = cmp.Or(s.fatal, err) })
	}
	return err
}

// digest names a request as it is before its placebo, and the placebo's wording.
func (s *sampler) digest(side gate.Side, r corpus.Request) string {
	h := sha256.New()
	if side == gate.Candidate {
		_, _ = io.WriteString(h, s.elsewhere)
	}
	for _, part := range []string{string(r.API), r.Model, s.placebo} {
		_, _ = io.WriteString(h, part+"\n")
	}
	for _, part := range [][]byte{r.System, r.Tools, r.Params} {
		h.Write(part)
		h.Write([]byte{'\n'})
	}
	for _, message := range r.Messages {
		h.Write(message)
	}
	h.Write(r.Transport)
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// total is for when all calls have returned.
func (s *sampler) total() result.Spent {
	spent := s.spent
	spent.Cost = rounded(spent.Cost)
	if baseline, candidate := s.clients[gate.Baseline], s.clients[gate.Candidate]; baseline != nil {
		spent.Retries = baseline.Retries()
		if candidate != baseline {
			spent.Retries += candidate.Retries()
		}
	}
	return spent
}
