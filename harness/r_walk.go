package harness

import (
	"context"
	"errors"
	"io"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/result"
)

// walk tells of a recording's steps and events, and runs nothing.
func (o replayOptions) walk(ctx context.Context, t *corpus.Trace) error {
	events := t.Events
	for step := 1; ; step++ {
		for ; len(events) > 0 && events[0].After < step; events = events[1:] {
			if err := o.Each(ctx, result.Moment{Trace: t, Event: events[0]}); err != nil {
				return err
			}
		}
		if step > len(t.Steps) {
			return nil
		}
		if err := o.Each(ctx, result.Moment{Trace: t, Step: step}); err != nil || step == o.Until {
			return err
		}
	}
}

// reproduce runs the project's program against a recording.
func (o replayOptions) reproduce(ctx context.Context, p *project, t *corpus.Trace) (*result.Replayed, error) {
	c, comparer := p.config, p.comparer
	// Before any recorded argument reaches the agent.
	if err := checkSignatures(c); err != nil {
		return nil, err
	}
	run := newExactRun(newRecordedRun(t, c, comparer, false), c, o)
	program := newObserver(c, p.redactor)
	opening, err := program.Open(ctx, t, run, agent.PlayOptions{Live: liveTools(c, comparer, o.LiveWrites), Stdout: o.Stdout}, 1)
	if err == nil {
		err = run.omission()
	}
	_, unhooked := errors.AsType[*agent.Unhooked](err)
	stopped := func(verdict result.ReplayVerdict, exit int, at *departed) (*result.Replayed, error) {
		return &result.Replayed{ID: t.ID, Verdict: verdict, Exit: exit, Departure: (*result.Departure)(at)}, nil
	}
	switch at, left := errors.AsType[*departed](err); {
	case err == nil || errors.Is(err, errReachedUntil):
		return &result.Replayed{ID: t.ID, Verdict: result.Reproduced}, nil
	case unhooked || errors.Is(err, agent.ErrNoHooks):
		return stopped(result.Refused, result.ExitInconclusive, run.depart(err.Error(), ""))
	case left:
		return stopped(result.Departed, result.ExitRegressed, at)
	case errors.Is(err, errEndless), agentFailed(err) && len(opening.Requests) > 0:
		return stopped(result.Departed, result.ExitRegressed, run.depart(err.Error(), ""))
	}
	return nil, err
}

// replayOptions are as in harness.ReplayOptions. Each is not nil.
type replayOptions struct {
	Until      int
	LiveWrites bool
	Stdout     io.Writer
	Each       func(context.Context, result.Moment) error
}
