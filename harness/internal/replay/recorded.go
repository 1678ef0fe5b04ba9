package replay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/harness/internal/tape"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/scorers"
)

// spareHookCalls is how many hooked calls and marks a run may make beyond twice the
// recording's. Model calls need no such cap, since each uses up a step.
const spareHookCalls = 1000

var (
	errUnrecorded = errors.New("the agent made a model call that the recording does not have")
	errOtherAPI   = errors.New("the agent now speaks another API than the recorded replies are in")
	errEndless    = errors.New("the agent goes on making hooked calls, far more than were recorded")
)

// A recordedRun is the Director that answers from a recording alone: replies from its
// steps, and hooked calls from its tape. Nothing is ever live. Other Directors embed it.
type recordedRun struct {
	trace  *corpus.Trace
	player *tape.Player
	// loose lets a request stand for a step although its prompt, tools or wording changed.
	loose     bool
	hookCalls atomic.Int64

	mu      sync.Mutex
	matcher *change.Matcher
}

func newRecordedRun(t *corpus.Trace, c *config.Config, comparer *scorers.Comparer, loose bool) *recordedRun {
	return &recordedRun{trace: t, player: tape.New(t, c, comparer).From(1), loose: loose, matcher: change.NewMatcher(t, c)}
}

// A pairedStep is the step that a request stands for.
type pairedStep struct {
	// index counts from 0.
	index int
	exact bool
}

// pair uses up the step that a request stands for, or returns errUnrecorded.
func (r *recordedRun) pair(request corpus.Request, agent string) (p pairedStep, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.index, p.exact = r.matcher.Exact(request, agent)
	found := p.exact
	if !found && r.loose {
		p.index, found = r.matcher.Similar(request)
	}
	if !found {
		return p, errUnrecorded
	}
	r.matcher.Use(p.index)
	return p, nil
}

// reply returns a step's recorded answer to a request, with tools under their present names.
func (r *recordedRun) reply(p pairedStep, request corpus.Request) (corpus.Response, error) {
	if request.API != r.trace.Steps[p.index].Request.API {
		return corpus.Response{}, errOtherAPI
	}
	return r.matcher.Reply(p.index), nil
}

func (r *recordedRun) Model(_ context.Context, request corpus.Request, agent string) (corpus.Response, error) {
	p, err := r.pair(request, agent)
	if err != nil {
		return corpus.Response{}, err
	}
	return r.reply(p, request)
}

func (r *recordedRun) Call(ctx context.Context, call play.Call) (play.Answer, error) {
	if err := r.countHookCall(call.Name); err != nil {
		return play.Answer{}, err
	}
	hit, err := r.player.Hooked(ctx, call)
	return play.Answer{Source: play.Tape, Result: hit.Result}, err
}

func (r *recordedRun) Ran(play.Call, play.Result) {}

func (r *recordedRun) Mark(_ context.Context, e corpus.Event) (jsontext.Value, error) {
	return nil, r.countHookCall(e.Name)
}

func (r *recordedRun) countHookCall(name string) error {
	if r.hookCalls.Add(1) > int64(2*len(r.trace.Events)+spareHookCalls) {
		return fmt.Errorf("%w, such as %s", errEndless, name)
	}
	return nil
}
