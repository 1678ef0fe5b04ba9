package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/internal/redact"
)

// ReplayOptions are the settings of one Replay.
type ReplayOptions struct {
	// Config is the config file; the default is goldtape.yaml, if there is one.
	Config string
	// Trace is an id, or a folder or file that holds one trace.
	Trace string
	// NoAgent walks the recording without running agent.command.
	NoAgent bool
	// Until is the step at which to stop, or zero for the end.
	Until int
	// LiveWrites lets tools that are marked live run although they write.
	LiveWrites bool
	// Stdout takes the program's output, and may be nil.
	Stdout io.Writer
	// Each is told of one moment at a time, while the program waits. It must return once
	// its context ends. An error from it ends the replay.
	Each func(context.Context, result.Moment) error
}

// Replay goes through a recording with no model call. If the config names an agent, that
// is run against the recording, with its tools answered from the tape.
func Replay(ctx context.Context, o ReplayOptions) (*result.Replayed, error) {
	c, err := loadOptional(o.Config)
	if err != nil {
		return nil, err
	}
	t, err := o.trace()
	if err != nil {
		return nil, err
	}
	if o.Each == nil {
		o.Each = func(context.Context, result.Moment) error { return nil }
	}
	if o.NoAgent || len(c.Agent.Command) == 0 {
		return &result.Replayed{ID: t.ID, Verdict: result.Walked}, o.walk(ctx, t)
	}
	return o.reproduce(ctx, c, t)
}

func (o ReplayOptions) trace() (*corpus.Trace, error) {
	only, err := onlyTrace(o.Config, o.Trace)
	switch {
	case err != nil:
		return nil, err
	case len(only.Steps) == 0:
		return nil, fmt.Errorf("%s holds no step to replay; see `goldtape list` for the traces", o.Trace)
	case o.Until < 0 || o.Until > len(only.Steps):
		return nil, fmt.Errorf("trace %s has %s; give --until a number from 1 to %d", only.ID, plain.Count(len(only.Steps), "step"), len(only.Steps))
	}
	return only, nil
}

func (o ReplayOptions) walk(ctx context.Context, t *corpus.Trace) error {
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

func (o ReplayOptions) reproduce(ctx context.Context, c *config.Config, t *corpus.Trace) (*result.Replayed, error) {
	// Before any recorded argument reaches the agent.
	if err := checkSignatures(c); err != nil {
		return nil, err
	}
	comparer, err := newComparer(c, scoringEnv{offline: true})
	if err != nil {
		return nil, err
	}
	run := newExactRun(newRecordedRun(t, c, comparer, false), c, o)
	program := newObserver(c, redact.New(c, os.Environ()))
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
