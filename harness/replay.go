package harness

import (
	"context"
	"fmt"
	"io"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/replay"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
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
	p, err := project.Flags{Config: o.Config, Optional: true}.Open(project.Env{Offline: true})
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
	how := replay.Options{Until: o.Until, LiveWrites: o.LiveWrites, Stdout: o.Stdout, Each: o.Each}
	if o.NoAgent || len(p.Config.Agent.Command) == 0 {
		return &result.Replayed{ID: t.ID, Verdict: result.Walked}, how.Walk(ctx, t)
	}
	return how.Reproduce(ctx, p, t)
}

func (o ReplayOptions) trace() (*corpus.Trace, error) {
	only, err := project.OnlyTrace(o.Config, o.Trace)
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
