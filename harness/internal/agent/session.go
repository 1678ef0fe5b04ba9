package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/internal/capture"
	"github.com/goldtape/goldtape/internal/redact"
)

// A session is goldtape's side of one run. Its context ends with the reason why the run
// did, and from then on nothing is answered.
type session struct {
	*Program
	director play.Director
	ctx      context.Context
	stop     context.CancelCauseFunc
	guard    *guard
	// redactor spells secrets as the trace does.
	redactor *redact.Redactor
	trace    *corpus.Trace
	confined bool
	// openers is how many first requests are kept.
	openers int
	// stirred has a token when the program has been heard from.
	stirred chan struct{}
	// handling is held for reading while the Director may be called.
	handling sync.RWMutex

	mu       sync.Mutex
	requests []corpus.Request
	// denied says why the program gets no reply, once that is known.
	denied error
	// directing counts the calls that wait for goldtape, which is no silence of the program's.
	directing int
	served    capture.Served
	agent     string
	// running holds the live calls by id.
	running map[int]play.Call
	lastID  int
}

// The ways in which a session ends that finish puts into words.
var (
	errEnded  = errors.New("the program ended")
	errSilent = errors.New("the program fell silent")
)

func newSession(ctx context.Context, p *Program, t *corpus.Trace, d play.Director, o PlayOptions, openers int, confined bool) *session {
	s := &session{Program: p, trace: t, confined: confined, director: d, openers: openers, stirred: make(chan struct{}, 1), running: map[int]play.Call{}}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.guard, s.redactor = newGuard(t, p, o.Live), p.Redactor.Beside(new(*t))
	s.guard.needless = confined && t.Run != nil && t.Run.HTTP && !o.NeedsHooks
	return s
}

// An answer is written to the program. A nil one leaves its call hanging.
type answer = func(http.ResponseWriter)

func (s *session) handle(r *http.Request, handler func(*http.Request) (answer, error)) answer {
	// Read first, so that a body which never ends cannot keep the session from ending.
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest))
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.handling.RLock()
	defer s.handling.RUnlock()
	if err != nil || s.ctx.Err() != nil {
		return nil
	}
	send, err := handler(r)
	if err != nil {
		s.stop(err)
	}
	if s.ctx.Err() != nil {
		return nil
	}
	return send
}

// direct stops the program's clock until done is called.
func (s *session) direct() (done func()) {
	s.locked(func() { s.directing++ })
	return func() {
		s.locked(func() {
			s.directing--
			select {
			case s.stirred <- struct{}{}:
			default:
			}
		})
	}
}

func (s *session) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// wait returns when the run is over, for whatever reason.
func (s *session) wait(ended <-chan struct{}) {
	for patience := s.Timeout; s.ctx.Err() == nil; {
		select {
		case <-s.stirred:
			s.locked(func() {
				if s.denied != nil {
					patience = linger
				}
			})
		case <-time.After(patience):
			s.locked(func() {
				if s.directing == 0 && len(s.stirred) == 0 {
					s.stop(errSilent)
				}
			})
		case <-ended:
			s.stop(errEnded)
		case <-s.ctx.Done():
		}
	}
}

// finish waits for the Director's last calls, and says how the run went.
func (s *session) finish(state *os.ProcessState) (*Opening, error) {
	s.handling.Lock()
	defer s.handling.Unlock()
	opening, err := &Opening{Requests: s.requests, Played: s.guard.needless || s.guard.hooked(), Confined: s.confined}, context.Cause(s.ctx)
	silent, ended, asked := errors.Is(err, errSilent), errors.Is(err, errEnded), len(s.requests) > 0
	switch {
	case s.denied != nil:
		err = s.denied
	case silent && !asked:
		err = &Failure{fmt.Sprintf("made no model call in %v; raise agent.timeout if it starts slowly", s.Timeout)}
	case silent:
		err = &Failure{fmt.Sprintf("neither called nor ended for %v; raise agent.timeout if it is slow", s.Timeout)}
	case ended && !asked:
		err = &Failure{fmt.Sprintf("ended (%s) with no model call through the SDKs' base-URL variables; if it needs a variable, list it under agent.env", state)}
	case ended && !state.Success():
		err = &Failure{fmt.Sprintf("ended with %s", state)}
	case ended:
		err = nil
	}
	return opening, err
}
