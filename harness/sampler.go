package harness

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/prompt"
	"github.com/goldtape/goldtape/internal/provider"
	"github.com/goldtape/goldtape/internal/redact"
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
	budget *budget.Budget
	meter  *meter
	// elsewhere is the candidate's provider, where that is part of the change.
	elsewhere string

	mu     sync.Mutex
	served map[gate.Side][]string
	// fatal, once set, is the answer to every call.
	fatal error
	// retired is the baseline's model, if the provider no longer has it.
	retired string
	// lacking means that some sample could not be had.
	lacking bool
}

func newSampler(c *config.Config, j *journal.Journal, redactor *redact.Redactor, b *budget.Budget, o CheckOptions) *sampler {
	s := &sampler{
		journal: j, redactor: redactor, placebo: c.Gate.Placebo, template: prompt.Parse(c.Gate.Placebo),
		budget: b, served: map[gate.Side][]string{},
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
		s.budget.Reuse()
		s.account(func() {
			s.served[d.Side] = lists.Including(s.served[d.Side], response.Model)
		})
		return response, nil
	}
	if err := s.mayAsk(); err != nil {
		return corpus.Response{}, err
	}
	response, err := s.budget.Ask(ctx, s.clients[d.Side], s.withPlacebo(request, key, d.Alone))
	if err != nil {
		if ctx.Err() != nil {
			return response, s.budget.Interrupted()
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

func (s *sampler) account(update func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	update()
}

// scored passes on a scorer's error, and stops paying for samples that could not be scored.
func (s *sampler) scored(ctx context.Context, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return s.budget.Interrupted()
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

// mayAsk says why no call may be made, or is nil.
func (s *sampler) mayAsk() error {
	if s.clients == nil {
		return notSaved
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fatal
}
