package harness

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lists"
	"github.com/goldtape/goldtape/internal/provider"
)

// notSaved is the answer to every call that saved samples cannot give.
const notSaved verdict.InconclusiveError = "the saved samples lack one that is needed; they may be of another request, or of other thresholds"

// A sampler gets samples from the journal or the provider. It is safe for concurrent use.
type sampler struct {
	project *project
	journal *journal.Journal
	// clients is nil when only saved samples may be used.
	clients map[gate.Side]*provider.Client
	placebo *placebo
	// reuse is nil unless the samples are kept for later runs.
	reuse *reuse
	// notes are about how the journal was opened.
	notes []string

	mu     sync.Mutex
	served map[gate.Side][]string
	// fatal, once set, is the answer to every call.
	fatal error
	// retired is the baseline's model, if the provider no longer has it.
	retired string
	// lacking means that some sample could not be had.
	lacking bool
}

// sample returns the answer to a request, which a trace's step, from 1, and a draw name.
func (s *sampler) sample(ctx context.Context, trace string, step int, d gate.Draw, request corpus.Request) (corpus.Response, error) {
	key := s.key(trace, step, d, request)
	response, saved := s.journal.Get(key)
	var err error
	if saved {
		s.project.budget.Reuse()
	} else {
		response, err = s.ask(ctx, key, d, request)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.served[d.Side] = lists.Including(s.served[d.Side], response.Model)
	s.lacking = s.lacking || err != nil
	return response, err
}

// stop ends the run with an error that is not nil, and returns the first such error.
func (s *sampler) stop(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fatal = cmp.Or(s.fatal, err)
	return s.fatal
}

// scored passes on an error, and stops paying for samples if all of them would meet it.
func (s *sampler) scored(ctx context.Context, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return s.project.budget.Interrupted()
	case err != nil && stopsRun(err):
		_ = s.stop(err)
	}
	return err
}

func (s *sampler) ask(ctx context.Context, key journal.Key, d gate.Draw, request corpus.Request) (corpus.Response, error) {
	if s.clients == nil {
		return corpus.Response{}, notSaved
	}
	if err := s.stop(nil); err != nil {
		return corpus.Response{}, err
	}
	response, err := s.project.budget.Ask(ctx, s.clients[d.Side], s.placebo.apply(request, key, d.Alone))
	if fatal, ok := errors.AsType[*provider.FatalError](err); ok {
		s.noteRetired(fatal, d.Side, request.Model)
	}
	if err != nil {
		return corpus.Response{}, s.scored(ctx, err)
	}
	response.Extra = nil // ids and timings, which no verdict needs
	response = s.project.redactor.Response(response)
	err = s.journal.Add(key, response)
	_ = s.stop(err)
	return response, err
}

// noteRetired needs the error to name the model where one client serves both sides, since that
// gives either side the other's error.
func (s *sampler) noteRetired(fatal *provider.FatalError, side gate.Side, model string) {
	named := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(model) + `\.?($|[^\w.-])`).MatchString(fatal.Cause)
	if fatal.ModelGone && side == gate.Baseline && (named || s.clients[gate.Baseline] != s.clients[gate.Candidate]) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.retired = model
	}
}

// models returns the snapshots that each side was served, and the baseline's model if the
// provider no longer has it. It is for when all calls have returned.
func (s *sampler) models() (baseline, candidate []string, retired string) {
	return slices.Clone(s.served[gate.Baseline]), slices.Clone(s.served[gate.Candidate]), s.retired
}

// path returns the journal's file, or "" if it has none yet.
func (s *sampler) path() string {
	if !s.journal.Exists() {
		return ""
	}
	return s.journal.Path
}

// elsewhere returns the candidate's provider, where that is part of the change.
func elsewhere(c *config.Config) string {
	if other := c.Candidate.Provider; other != nil && other.BaseURL != c.Provider.BaseURL {
		return other.BaseURL
	}
	return ""
}

// requestDigest names a request as it is before its placebo, and the placebo's wording.
func requestDigest(c *config.Config, side gate.Side, r corpus.Request) string {
	h := sha256.New()
	if side == gate.Candidate {
		_, _ = io.WriteString(h, elsewhere(c))
	}
	for _, part := range []string{string(r.API), r.Model, c.Gate.Placebo} {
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

// followStage names the samples of followed turns, which the gate itself never sees.
const followStage gate.Stage = "follow"

// saved reports whether the journal held a sample when it was opened.
func (s *sampler) saved(trace string, step int, d gate.Draw, request corpus.Request) bool {
	_, saved := s.journal.Get(s.key(trace, step, d, request))
	return saved
}

func (s *sampler) key(trace string, step int, d gate.Draw, request corpus.Request) journal.Key {
	return journal.Key{
		Trace: trace, Step: step, Side: string(d.Side), Stage: string(d.Stage), N: d.N,
		Request: requestDigest(s.project.config, d.Side, request),
	}
}
